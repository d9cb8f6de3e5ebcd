// Sparse linear approximation (eq. 3.9): minimise |α|_1 subject to |α' atoms - query|_2 <= ε.
// Where no α comes within ε, the answer is the least-squares point of least |α|_1.
#pragma once

#include <vector>

#include "logcov/parallel.hpp"
#include "logcov/screen.hpp"
#include "logcov/sparse/aligned_rows.hpp"

namespace logcov::sparse {

/// The coefficients that are not zero.
struct Code {
  std::vector<Index> atoms;
  std::vector<double> coefficients;
  bool reached = true;  ///< Whether the residual came down to ε.
};

/// Immutable, so several threads may solve at once.
class Dictionary {
 public:
  /// One atom in each row. Nothing is scaled.
  explicit Dictionary(RowsView atoms);
  explicit Dictionary(const Rows& atoms) : Dictionary(view(atoms)) {}

  std::vector<Code> solve(RowsView queries, double epsilon, const Execution& execution = {}) const;
  /// Entry (i, c) is what is left of query i when only the atoms of class c keep their
  /// coefficients (eq. 3.10).
  Rows class_residuals(RowsView queries, const std::vector<Index>& classes, double epsilon,
                       const Execution& execution = {}) const;

  Index count() const { return norms_.size(); }
  Index length() const { return length_; }
  const AlignedRows& atoms() const { return atoms_; }
  const Eigen::VectorXd& norms() const { return norms_; }
  /// The atoms, divided by the length of the longest.
  const Screen& screen() const { return screen_; }
  double radius() const { return radius_; }

 private:
  Index length_;
  Eigen::VectorXd norms_;
  AlignedRows atoms_;
  double radius_;
  Screen screen_;
};

}  // namespace logcov::sparse
