#include "logcov/spd/solver.hpp"

#include <algorithm>
#include <cmath>

#include "logcov/spd/spectrum.hpp"

namespace logcov::spd {
namespace {

/// Past this condition, the smallest eigenvalue is no larger than the rounding of the entries.
constexpr double kSingular = 1e14;

/// No units make one variance this much smaller than another, and products would underflow.
bool has_vanishing_variance(RowsView matrix) {
  return matrix.diagonal().minCoeff() < 1e-60 * matrix.diagonal().maxCoeff();
}

simd::WhitenerView view(const Whitener& whitener) {
  if (whitener.matrix.size() == 0) return {nullptr, true};
  return {whitener.matrix.data(), whitener.is_lower};
}

/// The matrices whose bits are set in `chosen`.
simd::MatrixBatch subset(simd::MatrixBatch batch, std::uint32_t chosen) {
  for (int i = batch.count = 0; chosen >> i; ++i) {
    batch.matrices[batch.count] = batch.matrices[i];
    batch.results[batch.count] = batch.results[i];
    batch.count += chosen >> i & 1;
  }
  return batch;
}

}  // namespace

Whitener invert_factor(const double* factor, int size) {
  Rows inverse = Rows::Identity(size, size);
  for (int j = 0; j < size; ++j) {
    inverse.row(j).head(j + 1) /= *factor++;
    for (int i = j + 1; i < size; ++i) {
      inverse.row(i).head(j + 1) -= *factor++ * inverse.row(j).head(j + 1);
    }
  }
  return {inverse, true};
}

Solver::Solver(int size)
    : size_(size), workspace_(new CacheLine[simd::workspace_length(size) / 8 + 1]) {}

template <class Work>
void Solver::in_batches(const double* matrices, const Index* chosen, Index count, double* results,
                        int result_length, Work work) {
  simd::MatrixBatch batch{{}, {}, 0, size_, reinterpret_cast<double*>(workspace_.get())};
  for (Index first = 0; first < count; first += batch.count) {
    batch.count = static_cast<int>(std::min<Index>(count - first, simd::batch_limit(size_)));
    for (int i = 0; i < batch.count; ++i) {
      batch.matrices[i] =
          matrices + (chosen ? chosen[first + i] : first + i) * packed_length(size_);
      batch.results[i] = results + (first + i) * result_length;
    }
    work(batch);
  }
}

void Solver::factorise(const double* matrices, Index count, double* factors, double* conditions) {
  in_batches(matrices, nullptr, count, factors, packed_length(size_), [&](const auto& batch) {
    simd::cholesky_kernels().factorise(batch, conditions);
    conditions += batch.count;
  });
}

void Solver::factorise(const Matrices& matrices, Index begin, Index end, double* factors,
                       int* orders) {
  for (Index i = 0; i < end - begin; ++i) {
    int* order = orders ? orders + i * size_ : nullptr;
    if (order) matrices.order_by_variance(begin + i, order);
    matrices.pack(begin + i, factors + i * packed_length(size_), order);
  }
  Eigen::VectorXd conditions(end - begin);
  factorise(factors, end - begin, factors, conditions.data());
  for (Index i = begin; i < end; ++i) {
    if (!(conditions[i - begin] < kSingular) || has_vanishing_variance(matrices[i])) {
      matrices.refuse(i, "is singular or not positive definite");
    }
  }
}

Whitener Solver::inverse_root(const double* factor) {
  Eigen::VectorXd packed(packed_length(size_));
  Whitener root{Rows::Identity(size_, size_)};
  // In extreme units, rounding in the root's entries is magnified. The second round whitens that.
  for (int round = 0; round < 2; ++round) {
    in_batches(factor, nullptr, 1, packed.data(), 0,
               [&](const auto& batch) { simd::jacobi_kernels().inverse_roots(batch, view(root)); });
    root.matrix = product(unpack_symmetric(packed.data(), size_), root.matrix);
  }
  return root;
}

void Solver::logarithms(const double* factors, Index count, const Whitener& whitener,
                        double* logs) {
  in_batches(factors, nullptr, count, logs, packed_length(size_), [&](const auto& batch) {
    const std::uint32_t left = simd::tridiagonal_kernels().logarithms(batch, view(whitener));
    if (left) simd::jacobi_kernels().logarithms(subset(batch, left), view(whitener));
  });
}

void Solver::logarithms(const Matrices& matrices, Index begin, Index end, double* logs) {
  Eigen::MatrixXi orders(size_, end - begin);
  Rows packed(end - begin, packed_length(size_));
  factorise(matrices, begin, end, packed.data(), orders.data());
  logarithms(packed.data(), end - begin, {}, packed.data());
  for (Index i = 0; i < end - begin; ++i) {
    unpack_symmetric(packed.row(i).data(), size_, logs + i * size_ * size_, &orders(0, i));
  }
}

void Solver::distances(const Whitener& origin, const Rows& factors, const Index* chosen,
                       Index count, double* distances) {
  checkpoint();
  in_batches(factors.data(), chosen, count, distances, 1, [&](const auto& batch) {
    const std::uint32_t left = simd::tridiagonal_kernels().log_norms(batch, view(origin));
    if (left) simd::jacobi_kernels().log_norms(subset(batch, left), view(origin));
  });
}

Rows factorise(const Matrices& matrices, const Execution& execution) {
  const int size = matrices.size();
  Rows factors = large_rows(matrices.count(), packed_length(size));
  parallel_for(matrices.count(), grain_for(size), execution, [&](Index begin, Index end) {
    Solver(size).factorise(matrices, begin, end, factors.row(begin).data());
  });
  return factors;
}

}  // namespace logcov::spd
