#pragma once

#include <memory>

#include "logcov/rows.hpp"
#include "logcov/simd/product_kernels.hpp"

namespace logcov::sparse {

/// Rows that are padded to whole vector registers, and aligned to them, which halves the time that
/// a product takes. The entries start undefined, so unused rows take no memory.
class AlignedRows {
 public:
  AlignedRows(Index count, Index length)
      : stride_(static_cast<int>((length + simd::kRowStep - 1) / simd::kRowStep * simd::kRowStep)),
        steps_(new Step[count * stride_ / simd::kRowStep]) {}

  int stride() const { return stride_; }
  double* data() const { return reinterpret_cast<double*>(steps_.get()); }
  /// With its padding.
  Eigen::Map<Eigen::VectorXd> operator[](Index i) const { return {data() + i * stride_, stride_}; }
  void set(Index i, const double* entries, Index length) {
    (*this)[i].tail<simd::kRowStep>().setZero();
    (*this)[i].head(length) = Eigen::VectorXd::Map(entries, length);
  }

 private:
  struct alignas(simd::kRowStep * sizeof(double)) Step {
    double values[simd::kRowStep];
  };

  int stride_;
  std::unique_ptr<Step[]> steps_;
};

}  // namespace logcov::sparse
