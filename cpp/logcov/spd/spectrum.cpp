#include "logcov/spd/spectrum.hpp"

#include <Eigen/Eigenvalues>
#include <cmath>

namespace logcov::spd {

Spectrum::Spectrum(const Rows& symmetric) {
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(symmetric);
  values = solver.eigenvalues();
  if (solver.info() != Eigen::Success) values.setConstant(NAN);
  vectors = solver.eigenvectors();
}

Rows Spectrum::with_values(const Eigen::VectorXd& replacements) const {
  const Rows matrix = product(vectors * replacements.asDiagonal(), vectors.transpose());
  return (matrix + matrix.transpose()) / 2;
}

Rows product(const Rows& left, const Rows& right) { return left * right; }

}  // namespace logcov::spd
