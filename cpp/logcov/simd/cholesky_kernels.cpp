#include "logcov/simd/matrix_lanes.hpp"

namespace logcov::simd::LOGCOV_ISA {
namespace {

using namespace matrix;

void factorise_in_place(Doubles* packed, int d, Doubles* reciprocals) {
  for (int j = 0; j < d; ++j) {
    pause_if_large(d);
    Doubles* column = packed + column_start(j, d);
    in_blocks<8>(j, d, [&](int i, auto rows) {
      Doubles sums[decltype(rows)::value] = {};
      for (int k = 0; k < j; ++k) {
        const Doubles* earlier = packed + column_start(k, d);
        add_multiple(sums, earlier + i, earlier[j]);
      }
      for (int r = 0; r < rows; ++r) column[i + r] -= sums[r];
    });
    column[j] = root(column[j]);
    const Doubles reciprocal = reciprocals[j] = 1 / column[j];
    for (int i = j + 1; i < d; ++i) column[i] *= reciprocal;
  }
}

/// Entry (j, j) of the inverse is the squared norm of the solution of L x = e_j.
Doubles inverse_diagonal(const Doubles* factor, const Doubles* reciprocals, int d, int j,
                         Doubles* x) {
  x[j] = reciprocals[j];
  Doubles total = x[j] * x[j];
  in_blocks<8>(j + 1, d, [&](int i, auto rows) {
    constexpr int kRows = decltype(rows)::value;
    Doubles sums[kRows] = {};
    for (int k = j; k < i; ++k) add_multiple(sums, factor + column_start(k, d) + i, x[k]);
#pragma GCC unroll 8
    for (int k = 0; k < kRows; ++k) {
      const Doubles* column = factor + column_start(i + k, d) + i;
      const Doubles solved = x[i + k] = sums[k] * -reciprocals[i + k];
      for (int r = k + 1; r < kRows; ++r) sums[r] += column[r] * solved;
      total += solved * solved;
    }
  });
  return total;
}

void factorise(const MatrixBatch& batch, double* conditions) {
  const int d = batch.size;
  Doubles* packed = reinterpret_cast<Doubles*>(batch.workspace);
  Doubles *variances = packed + packed_length(d), *reciprocals = variances + d;
  for (int first = 0; first < batch.count; first += kWidth) {
    gather(batch, first, packed);
    for (int j = 0; j < d; ++j) variances[j] = packed[column_start(j, d) + j];
    factorise_in_place(packed, d, reciprocals);
    Doubles condition{};
    for (int j = 0; j < d; ++j) {
      condition += variances[j] * inverse_diagonal(packed, reciprocals, d, j, reciprocals + d);
    }
    scatter(batch, first, packed, packed_length(d));
    for (int i = first; i < min(first + kWidth, batch.count); ++i)
      conditions[i] = condition[i - first];
  }
}

}  // namespace

const CholeskyKernels cholesky_kernels{factorise};

}  // namespace logcov::simd::LOGCOV_ISA
