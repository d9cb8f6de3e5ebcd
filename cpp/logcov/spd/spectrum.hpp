// The general path: Eigen's dense algorithms, for a symmetric matrix of any size.
#pragma once

#include "logcov/rows.hpp"

namespace logcov::spd {

/// The decomposition V diag(values) V', by SelfAdjointEigenSolver.
struct Spectrum {
  explicit Spectrum(const Rows& symmetric);

  /// V diag(replacements) V', exactly symmetric.
  Rows with_values(const Eigen::VectorXd& replacements) const;

  Eigen::VectorXd values;  ///< Ascending. NaN if the solver failed.
  Rows vectors;            ///< In columns.
};

/// Out of line, because Eigen's matrix product is slow to compile.
Rows product(const Rows& left, const Rows& right);

}  // namespace logcov::spd
