#include "logcov/sparse/dictionary.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <string>
#include <utility>

#include "logcov/classes.hpp"
#include "logcov/error.hpp"
#include "logcov/sparse/pursuit.hpp"

namespace logcov::sparse {
namespace {

constexpr Index kMaxLength = 1 << 18;  // Above the vector of the largest matrix.
constexpr Index kGrain = 32;

Index checked_length(RowsView atoms) {
  require(atoms.rows() >= 1, "there are no atoms");
  require(atoms.cols() >= 1 && atoms.cols() <= kMaxLength,
          "atoms must have from 1 to 262,144 entries");
  return atoms.cols();
}

/// The range keeps the product of any four norms finite and above zero.
Eigen::VectorXd checked_norms(RowsView vectors, const std::string& name) {
  Eigen::VectorXd norms = vectors.rowwise().norm();
  for (Index i = 0; i < norms.size(); ++i) {
    if ((norms[i] > 1e-60 && norms[i] < 1e60) || (vectors.row(i).array() == 0).all()) continue;
    throw Error(name + " " + std::to_string(i) +
                (vectors.row(i).allFinite() ? " has a length outside 1e-60 to 1e60"
                                            : " holds NaN or infinity"));
  }
  return norms;
}

/// Solves for several queries side by side, with one pass over the screen for all of them.
void solve_together(const Dictionary& dictionary, const double* queries, Index count,
                    double epsilon, Code* codes) {
  const Index length = dictionary.length();
  // Each solver reserves up to the square of the length.
  const Index width = std::min<Index>(count, length <= 1024 ? 8 : 2);
  std::deque<Pursuit> solvers;
  std::vector<std::pair<Pursuit*, Index>> running;
  Index next = 0;
  for (; next < width; ++next) {
    running.emplace_back(&solvers.emplace_back(dictionary, epsilon), next);
    solvers.back().start(queries + next * length);
  }
  Eigen::MatrixXd directions(length, width);
  Eigen::MatrixXf products(dictionary.screen().stride(), width);
  while (!running.empty()) {
    const int active = static_cast<int>(running.size());
    for (int i = 0; i < active; ++i) running[i].first->write_direction(&directions(0, i));
    dictionary.screen().multiply(directions.data(), active, products.data());
    for (int i = active - 1; i >= 0; --i) {
      checkpoint();
      auto& [solver, query] = running[i];
      if (!solver->advance(&products(0, i))) continue;
      codes[query] = solver->code();
      if (next < count) {
        query = next++;
        solver->start(queries + query * length);
      } else {
        running.erase(running.begin() + i);
      }
    }
  }
}

}  // namespace

Dictionary::Dictionary(RowsView atoms)
    : length_(checked_length(atoms)),
      norms_(checked_norms(atoms, "atom")),
      atoms_(atoms.rows(), length_),
      radius_(norms_.maxCoeff() > 0 ? norms_.maxCoeff() : 1),
      screen_(atoms, radius_) {
  for (Index i = 0; i < count(); ++i) atoms_.set(i, atoms.row(i).data(), length_);
}

std::vector<Code> Dictionary::solve(RowsView queries, double epsilon,
                                    const Execution& execution) const {
  require(queries.cols() == length_, "the queries and the atoms differ in length");
  require(epsilon >= 0 && std::isfinite(epsilon), "epsilon must be a finite number, 0 or more");
  checked_norms(queries, "query");
  std::vector<Code> codes(queries.rows());
  parallel_for(queries.rows(), kGrain, execution, [&](Index begin, Index end) {
    solve_together(*this, queries.row(begin).data(), end - begin, epsilon, &codes[begin]);
  });
  return codes;
}

Rows Dictionary::class_residuals(RowsView queries, const std::vector<Index>& classes,
                                 double epsilon, const Execution& execution) const {
  Rows residuals(queries.rows(), count_classes(classes, count()));
  const std::vector<Code> codes = solve(queries, epsilon, execution);
  parallel_for(queries.rows(), 8 * kGrain, execution, [&](Index begin, Index end) {
    Eigen::RowVectorXd rest(queries.cols());
    for (Index i = begin; i < end; ++i) {
      const Code& code = codes[i];
      residuals.row(i).setConstant(queries.row(i).norm());
      for (const Index member : code.atoms) {
        rest = queries.row(i);
        for (std::size_t j = 0; j < code.atoms.size(); ++j) {
          if (classes[code.atoms[j]] != classes[member]) continue;
          rest -= code.coefficients[j] * atoms_[code.atoms[j]].head(length_).transpose();
        }
        residuals(i, classes[member]) = rest.norm();
      }
    }
  });
  return residuals;
}

}  // namespace logcov::sparse
