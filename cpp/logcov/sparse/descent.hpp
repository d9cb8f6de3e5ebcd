// An active-set method for the sparse code, after Lawson and Hanson's for non-negative least
// squares.
//
// The active atoms have a best code, at the penalty λ that leaves a residual of ε. It is best for
// the whole dictionary unless some atom's correlation with the residual exceeds λ. Such an atom
// enters, the code moves straight towards the new best one, and an atom whose coefficient reaches
// zero on the way leaves. Each step shortens the residual or, once that is ε, the code. So none is
// ever retaken.
//
// While ε is out of reach, λ is vanishingly small: it only breaks ties, in favour of a short code.
#pragma once

#include "logcov/sparse/active_set.hpp"
#include "logcov/sparse/dictionary.hpp"

namespace logcov::sparse {

class Descent {
 public:
  Descent(const Dictionary& dictionary, double epsilon);

  void start(const double* query);
  /// Lets up to `steps` of the candidates enter, the most correlated first. They must be in order,
  /// and not active, and are kept so. Returns false if none of them exceeds the penalty.
  bool improve(std::vector<Index>& candidates, int steps);

  const ActiveSet& active() const { return active_; }
  auto residual() const { return residual_[0].head(length_); }
  double penalty() const { return penalty_; }
  Code code() const;

 private:
  struct Entrant {
    Index place = -1;  ///< Among the candidates.
    double sign = 0;
    double excess = 0;  ///< Of its correlation over the penalty.
  };

  Entrant choose(const std::vector<Index>& candidates);
  Entrant most_correlated(const std::vector<Index>& candidates, const double* vector, double limit,
                          double noise);
  void restart();
  bool enter(Index atom, double sign, std::vector<Index>& candidates);
  bool find_target();
  int move_towards_target();
  void leave(int position, std::vector<Index>& candidates);
  double norm(int position) const { return dictionary_.norms()[active_.index(position)]; }
  bool is_significant(int position, double coefficient) const;

  const Dictionary& dictionary_;
  const double epsilon_;
  const int length_;
  const double* query_ = nullptr;
  ActiveSet active_;
  AlignedRows residual_;
  double query_norm_ = 0, rest_norm_ = 0, penalty_ = 0;
  double rest_peak_ = 0;  ///< The longest since it was last polished, which sets its rounding.
  double rounding_ = 0;   ///< A smaller share of the lengths involved counts as none.
  Index steps_left_ = 0;
  /// For each active atom. `sizes_` and `target_` are coefficients times their signs.
  Eigen::VectorXd sizes_, target_, rate_;
  std::vector<double> products_;
};

}  // namespace logcov::sparse
