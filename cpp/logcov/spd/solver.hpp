// Logarithms and distances, solved from Cholesky factors. With C = L L' and a whitener W, the
// matrix W C W' is G G' for G = W L, and G keeps the small eigenvalues that the product would round
// away.
//
// The kernels solve one matrix in each vector lane, through a tridiagonal form. Its error is
// relative to the largest eigenvalue, so where the eigenvalues span too much, Jacobi rotations take
// over.
#pragma once

#include <memory>

#include "logcov/parallel.hpp"
#include "logcov/simd/matrix_kernels.hpp"
#include "logcov/spd/matrices.hpp"

namespace logcov::spd {

/// W, which maps C to W C W'. The default is the identity.
struct Whitener {
  Eigen::MatrixXd matrix;
  bool is_lower = false;
};

/// The inverse of a packed factor, which whitens the factor's own matrix to the identity.
Whitener invert_factor(const double* factor, int size);

/// Holds the scratch memory of one thread. Matrices, factors and logarithms are packed.
class Solver {
 public:
  explicit Solver(int size);

  /// Factorises consecutive matrices. A condition is the trace of the inverse correlation matrix,
  /// and is not finite where there is no factor.
  void factorise(const double* matrices, Index count, double* factors, double* conditions);
  /// Factorises the matrices from `begin` up to `end`. Refuses one that is not positive definite.
  /// Given `orders`, it puts each one's features in order of variance, and writes that order there.
  /// Small eigenvalues are then more accurate, and Jacobi needs a third fewer sweeps.
  void factorise(const Matrices& matrices, Index begin, Index end, double* factors,
                 int* orders = nullptr);
  /// C^-1/2, which whitens C as its inverted factor does, but is symmetric.
  Whitener inverse_root(const double* factor);
  /// Writes log(W C W') for consecutive factors.
  void logarithms(const double* factors, Index count, const Whitener& whitener, double* logs);
  /// Writes log(C), unpacked, for the matrices from `begin` up to `end`.
  void logarithms(const Matrices& matrices, Index begin, Index end, double* logs);
  /// Writes the affine-invariant distance (eq. 3.2) from the matrix whose inverted factor is
  /// `origin` to each of the `chosen` rows of `factors`.
  void distances(const Whitener& origin, const Rows& factors, const Index* chosen, Index count,
                 double* distances);

 private:
  struct alignas(64) CacheLine {
    double values[8];
  };

  /// Calls `work(batch)` on the `chosen` matrices, or on consecutive ones if that is null.
  template <class Work>
  void in_batches(const double* matrices, const Index* chosen, Index count, double* results,
                  int result_length, Work work);

  int size_;
  std::unique_ptr<CacheLine[]> workspace_;
};

/// The packed Cholesky factor of each matrix. Refuses the first that is not positive definite.
Rows factorise(const Matrices& matrices, const Execution& execution);

}  // namespace logcov::spd
