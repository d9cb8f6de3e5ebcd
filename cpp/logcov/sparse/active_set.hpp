// The atoms in use, with their coefficients' signs, and the best code that they can make.
//
// With the atoms as the columns of A = Q R, R is the Cholesky factor of their Gram matrix. It is
// updated through Q, because the Gram matrix would square the condition of near-duplicate atoms.
// For the query y and the signs s, the code that minimises |residual|^2 / 2 + λ s'code has
//     coefficients = R^-1 (Q'y - λ z), with z = R^-T s
//     residual     = rest + λ slope,   with rest = y - Q Q'y and slope = Q z
// Nothing is carried from step to step but the factors, so errors do not pile up.
#pragma once

#include <vector>

#include "logcov/sparse/aligned_rows.hpp"

namespace logcov::sparse {

class ActiveSet {
 public:
  /// Reserves all the memory that it will need.
  ActiveSet(int length, int capacity);

  void reset(const double* query);
  /// Makes a padded atom the candidate, and returns its distance from the span of the active ones.
  double consider(const double* atom);
  /// Writes the combination of active atoms that is closest to the candidate.
  void combination(double* weights) const;
  /// Adds the candidate, which must lie outside the span.
  void add(Index index, double sign);
  void remove(int position);
  /// Moves what rounding left of `rest` in the atoms' span into the coefficients.
  void polish();
  void drop_rest() { parts_[0].setZero(); }
  /// Writes the residual at this penalty, with its padding.
  void write_residual(double penalty, Eigen::Map<Eigen::VectorXd> residual);
  /// Writes the coefficients as `base` - λ `rate`.
  void coefficients(double* base, double* rate) const;

  int size() const { return static_cast<int>(indices_.size()); }
  Index index(int position) const { return indices_[position]; }
  double sign(int position) const { return signs_[position]; }
  double rest_norm() const { return parts_[0].norm(); }
  /// As `write_residual` left it.
  const double* slope() const { return parts_[1].data(); }
  double slope_norm() const { return z_.head(size()).norm(); }

 private:
  static std::size_t column_start(std::size_t j) { return j * (j + 1) / 2; }
  void project_out(double* vector, double* parts);
  void solve_z(int first);
  template <int N>
  void back_substitute(double* const (&vectors)[N]) const;

  int length_;
  std::vector<Index> indices_;
  std::vector<double> signs_;
  AlignedRows q_;          ///< Column after column, and then the candidate's.
  std::vector<double> r_;  ///< The same, of its upper triangle.
  Eigen::VectorXd qy_, z_, scratch_;
  AlignedRows parts_;  ///< `rest` and `slope`.
  int in_slope_ = 0;   ///< How many columns of Q the slope has taken in.
};

}  // namespace logcov::sparse
