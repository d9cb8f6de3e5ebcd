// Kernels for symmetric matrices. Each vector lane holds a different matrix, and no lane's
// arithmetic depends on another's, so a result is the same in any batch.
//
// A packed matrix is the lower triangle of a d x d one, column after column.
#pragma once

#include <cstddef>
#include <cstdint>

#include "logcov/simd/kernel_table.hpp"

namespace logcov::simd {

constexpr int kMatrixBatch = 16;

/// The most matrices of this size in one batch. A judgement: about what the first cache holds.
constexpr int batch_limit(int d) { return d <= 20 ? kMatrixBatch : d <= 32 ? 8 : 4; }

/// From 1 to `batch_limit(size)` packed matrices. A result may overwrite its own matrix.
struct MatrixBatch {
  const double* matrices[kMatrixBatch];
  double* results[kMatrixBatch];
  int count;
  int size;
  double* workspace;  ///< `workspace_length(size)` doubles, aligned to 64 bytes.
};

/// The first term is what each matrix keeps, and the others are scratch for one group of lanes.
constexpr int workspace_length(int d) {
  return batch_limit(d) * (d + 4) * (d + 4) + 4 * d * (d + 16);
}

/// W, which turns the Cholesky factor L of C into the factor G = W L of W C W'.
struct WhitenerView {
  const double* columns;  ///< Null for the identity.
  bool is_lower;          ///< True of the identity too.
};

struct CholeskyKernels {
  /// Gives each matrix's packed factor, and writes the trace of its inverse correlation matrix: a
  /// condition number that ignores units. It is NaN or infinite where there is no factor.
  void (*factorise)(const MatrixBatch& matrices, double* conditions);
};

/// One-sided Jacobi on G. Small eigenvalues of G G' are as accurate as large ones.
struct JacobiKernels {
  /// Gives the packed log(G G') of each factor.
  void (*logarithms)(const MatrixBatch& factors, WhitenerView whitener);
  /// Gives the norm of log(G G') of each factor.
  void (*log_norms)(const MatrixBatch& factors, WhitenerView whitener);
  /// Gives the packed, symmetric inverse square root of G G' of each factor.
  void (*inverse_roots)(const MatrixBatch& factors, WhitenerView whitener);
};

/// The same results from a tridiagonal form of G G', many times as fast. The error grows with the
/// spread of the eigenvalues, so a result that would be inaccurate is left unwritten. The return
/// value has a bit set for each of those.
struct TridiagonalKernels {
  std::uint32_t (*logarithms)(const MatrixBatch& factors, WhitenerView whitener);
  std::uint32_t (*log_norms)(const MatrixBatch& factors, WhitenerView whitener);
};

LOGCOV_DECLARE_KERNELS(CholeskyKernels, cholesky_kernels)
LOGCOV_DECLARE_KERNELS(JacobiKernels, jacobi_kernels)
LOGCOV_DECLARE_KERNELS(TridiagonalKernels, tridiagonal_kernels)

}  // namespace logcov::simd
