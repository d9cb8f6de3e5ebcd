#include "logcov/spd/regularise.hpp"

#include <algorithm>
#include <cmath>

#include "logcov/error.hpp"
#include "logcov/spd/solver.hpp"
#include "logcov/spd/spectrum.hpp"

namespace logcov::spd {
namespace {

constexpr double kRounding = 1e-5;  // How negative single precision can leave an eigenvalue.
constexpr const char* kNotCovariance = "is not a covariance: it has a negative eigenvalue";

/// For a matrix far larger than the typical ones, the floor rises to stay above its rounding.
double floor_for(double trace) { return std::max(kVarianceFloor, 1e-12 * trace); }

class Regulariser {
 public:
  explicit Regulariser(const Eigen::VectorXd& variances)
      : size_(static_cast<int>(variances.size())),
        variances_(variances),
        spreads_(variances.cwiseSqrt()),
        units_((variances.array() > 0).select(spreads_.cwiseInverse(), 0)) {}

  /// Takes the idle features out of the matrix, and the floor off the diagonal of its packed copy,
  /// which then has a Cholesky factor only if the matrix needs no change.
  void prepare(double* matrix, double* packed) const {
    double trace = 0;
    for (int i = 0; i < size_; ++i) trace += matrix[i * size_ + i] * units_[i] * units_[i];
    for (int i = 0; i < size_; ++i) {
      for (int j = i; j < size_; ++j) {
        if (units_[i] > 0 && units_[j] > 0) continue;
        matrix[i * size_ + j] = matrix[j * size_ + i] = packed[j - i] = i == j;
      }
      packed[0] -= floor_for(trace) * variances_[i];
      packed += size_ - i;
    }
  }

  /// Returns false if an eigenvalue is too negative to be rounding.
  bool raise(Eigen::Map<Rows> matrix) const {
    const Rows standard = units_.asDiagonal() * matrix * units_.asDiagonal();
    const Spectrum spectrum(standard);
    if (!(spectrum.values[0] >= -kRounding * std::max(1.0, standard.trace()))) return false;
    const Rows raised = spectrum.with_values(spectrum.values.cwiseMax(floor_for(standard.trace())));
    for (int i = 0; i < size_; ++i) {
      for (int j = 0; j < size_; ++j) {
        const double scale = spreads_[i] * spreads_[j];
        if (scale > 0) matrix(i, j) = scale * raised(i, j);
      }
    }
    return true;
  }

 private:
  int size_;
  Eigen::VectorXd variances_, spreads_, units_;
};

}  // namespace

Eigen::VectorXd typical_variances(const Matrices& training, const Execution& execution) {
  require(training.count() > 0, "there are no training matrices");
  const int size = training.size();
  Rows diagonals(training.count(), size);
  parallel_for(training.count(), 16 * grain_for(size), execution, [&](Index begin, Index end) {
    Eigen::VectorXd packed(packed_length(size));
    for (Index i = begin; i < end; ++i) {
      training.pack(i, packed.data());
      diagonals.row(i) = training[i].diagonal().cwiseAbs();
    }
  });
  Eigen::VectorXd variances = Eigen::VectorXd::Zero(size);
  for (const auto diagonal : diagonals.rowwise()) variances += diagonal;
  variances /= static_cast<double>(training.count());
  return (variances.array() > 1e-40 * variances.maxCoeff()).select(variances, 0);
}

Rows regularise(const Matrices& matrices, const Eigen::VectorXd& variances,
                const Execution& execution) {
  const int size = matrices.size();
  require(variances.size() == size, "the matrices differ in size from the training ones");
  require(variances.allFinite() && variances.minCoeff() >= 0, "a variance is negative or NaN");
  const Regulariser regulariser(variances);
  Rows result = large_rows(matrices.count(), size * size);
  parallel_for(matrices.count(), grain_for(size), execution, [&](Index begin, Index end) {
    Rows lowered(end - begin, packed_length(size));
    for (Index i = begin; i < end; ++i) {
      double* packed = lowered.row(i - begin).data();
      matrices.pack(i, packed);
      unpack_symmetric(packed, size, result.row(i).data());
      regulariser.prepare(result.row(i).data(), packed);
    }
    Eigen::VectorXd conditions(end - begin);
    Solver(size).factorise(lowered.data(), end - begin, lowered.data(), conditions.data());
    for (Index i = begin; i < end; ++i) {
      if (std::isfinite(conditions[i - begin])) continue;
      if (!regulariser.raise({result.row(i).data(), size, size}))
        matrices.refuse(i, kNotCovariance);
    }
  });
  return result;
}

}  // namespace logcov::spd
