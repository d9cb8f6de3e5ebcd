// Descends over a whole dictionary while most steps look at a shortlist alone.
//
// Every few steps all atoms are screened roughly, and the most correlated become the
// shortlist. The code is final when no atom that the screen leaves in doubt exceeds the penalty.
#pragma once

#include "logcov/sparse/descent.hpp"

namespace logcov::sparse {

/// Solves for one query at a time. The caller does the screening, so that several queries can share
/// one reading of the dictionary from memory.
class Pursuit {
 public:
  Pursuit(const Dictionary& dictionary, double epsilon);

  void start(const double* query) { descent_.start(query); }
  /// Writes the vector to screen next.
  void write_direction(double* direction);
  /// Takes the screen's products with that vector, and overwrites them. Returns true at the end.
  bool advance(float* correlations);
  Code code() const { return descent_.code(); }

 private:
  bool improve_by_those_above(float threshold, const float* scores);

  const Dictionary& dictionary_;
  const int steps_per_screening_;
  Descent descent_;
  std::vector<Index> shortlist_;
  double dual_norm_ = 0;  ///< Of the residual over the penalty.
  Eigen::ArrayXf bins_;
};

}  // namespace logcov::sparse
