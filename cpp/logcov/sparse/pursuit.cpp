#include "logcov/sparse/pursuit.hpp"

#include <algorithm>
#include <cmath>

namespace logcov::sparse {
namespace {

constexpr int kRun = 16;  // The screen's stride is a multiple of it.

/// The dearer a screening, the longer the shortlist and the more steps between two screenings.
/// The numbers were timed on Weizmann's 1,100 to 100,000 atoms, and the time is flat around them.
int grown(double usual, double power, const Dictionary& dictionary) {
  return static_cast<int>(usual * std::pow(std::max(1.0, dictionary.count() / 1e3), power));
}

}  // namespace

Pursuit::Pursuit(const Dictionary& dictionary, double epsilon)
    : dictionary_(dictionary),
      steps_per_screening_(grown(5, 0.27, dictionary)),
      descent_(dictionary, epsilon),
      bins_(grown(32, 0.55, dictionary) / kRun * kRun) {}

void Pursuit::write_direction(double* direction) {
  auto dual = Eigen::VectorXd::Map(direction, dictionary_.length());
  dual = descent_.residual() * (1 / descent_.penalty());
  dual_norm_ = dual.norm();
}

bool Pursuit::advance(float* correlations) {
  if (dual_norm_ == 0) return true;  // The query is no longer than ε.
  Eigen::Map<Eigen::ArrayXf> scores(correlations, dictionary_.screen().stride());
  const ActiveSet& active = descent_.active();
  for (int i = 0; i < active.size(); ++i) scores[active.index(i)] = 0;
  bins_.setZero();
  for (Index first = 0, bin = 0; first < scores.size(); first += kRun) {
    scores.segment<kRun>(first) = scores.segment<kRun>(first).abs();
    bins_.segment<kRun>(bin) = bins_.segment<kRun>(bin).cwiseMax(scores.segment<kRun>(first));
    bin = bin + kRun < bins_.size() ? bin + kRun : 0;
  }
  for (int i = 0; i < active.size(); ++i) scores[active.index(i)] = -1;
  const double limit = std::min(2.0, 1 / (dual_norm_ * dictionary_.radius()));
  const float doubt = static_cast<float>(limit) - dictionary_.screen().tolerance();
  if (bins_.maxCoeff() <= doubt) return true;
  // The mean of the bins' highest scores is passed by about half as many atoms as there are bins.
  // It needs no sorting, and the choice affects only the speed.
  return !improve_by_those_above(bins_.mean(), correlations) &&
         !improve_by_those_above(doubt, correlations);
}

bool Pursuit::improve_by_those_above(float threshold, const float* scores) {
  shortlist_.clear();
  for (Index first = 0, count = dictionary_.count(); first < count; first += kRun) {
    if (Eigen::Array<float, kRun, 1>::Map(scores + first).maxCoeff() <= threshold) continue;
    Index found[kRun], *end = found;
    for (Index atom = first; atom < std::min(count, first + kRun); ++atom) {
      *end = atom;
      end += scores[atom] > threshold;
    }
    shortlist_.insert(shortlist_.end(), found, end);
  }
  return descent_.improve(shortlist_, steps_per_screening_);
}

}  // namespace logcov::sparse
