#include "logcov/sparse/descent.hpp"

#include <algorithm>
#include <cmath>

#include "logcov/error.hpp"
#include "logcov/simd/product_kernels.hpp"

namespace logcov::sparse {
namespace {

// Judgements, which the tests of ties and of near-duplicates hold to account.
constexpr double kFinestRounding = 1e-12, kCoarsestRounding = 1e-6;
constexpr double kLeastPenalty = 1e-100;  // As a share of |query|. No atom is shorter than 1e-60.
constexpr double kReached = 1e-9;         // As a share of |query|.
constexpr double kPolishBelow = 0.01;
/// Once the candidates' excess has fallen this far, atoms off the list are likelier to help.
constexpr double kExhausted = 1e-3;

int capacity(const Dictionary& dictionary) {
  return static_cast<int>(std::min(dictionary.count(), dictionary.length()));
}

}  // namespace

Descent::Descent(const Dictionary& dictionary, double epsilon)
    : dictionary_(dictionary),
      epsilon_(epsilon),
      length_(static_cast<int>(dictionary.length())),
      active_(length_, capacity(dictionary)),
      residual_(1, length_),
      sizes_(capacity(dictionary)),
      target_(capacity(dictionary)),
      rate_(capacity(dictionary)) {}

void Descent::start(const double* query) {
  query_ = query;
  rounding_ = kFinestRounding;
  restart();
}

void Descent::restart() {
  active_.reset(query_);
  residual_.set(0, query_, length_);
  query_norm_ = rest_norm_ = rest_peak_ = active_.rest_norm();
  penalty_ = query_norm_ > epsilon_ ? kLeastPenalty * query_norm_ : INFINITY;
  steps_left_ = 100 * (sizes_.size() + 20);  // A sound descent takes a few for each dimension.
}

bool Descent::improve(std::vector<Index>& candidates, int steps) {
  double least = 0;
  for (int step = 0; step < steps; ++step) {
    const Entrant entrant = choose(candidates);
    if (entrant.excess <= least) return step > 0;
    if (step == 0) least = kExhausted * entrant.excess;
    const Index atom = candidates[entrant.place];
    candidates.erase(candidates.begin() + entrant.place);
    if (!enter(atom, entrant.sign, candidates) || --steps_left_ == 0) {
      // Very rarely, atoms that differ by little more than rounding contradict each other, or take
      // turns without end. Under a coarser idea of rounding they are duplicates.
      rounding_ *= 10;
      require(rounding_ < 2 * kCoarsestRounding,
              "the atoms are too close to dependent for a sparse code");
      restart();
      break;
    }
  }
  return true;
}

Descent::Entrant Descent::choose(const std::vector<Index>& candidates) {
  const double limit = 1 + 100 * rounding_, slope_noise = active_.slope_norm() * rounding_ / 100;
  Entrant best = most_correlated(candidates, residual_.data(), penalty_ * limit,
                                 penalty_ * slope_noise + rounding_ * rest_peak_);
  if (best.place < 0 && rest_norm_ > 0 && rest_norm_ >= epsilon_ && active_.size() > 0) {
    // None can shorten the residual, but one may shorten the code. Rounding in `rest` hid that.
    best = most_correlated(candidates, active_.slope(), limit, slope_noise);
    best.excess *= penalty_;
  }
  return best;
}

/// Of equals, the first. A product is in doubt by `noise` times the atom's length.
Descent::Entrant Descent::most_correlated(const std::vector<Index>& candidates,
                                          const double* vector, double limit, double noise) {
  const Index count = static_cast<Index>(candidates.size());
  products_.resize(count);
  simd::product_kernels().one_row_products(vector, 1, dictionary_.atoms().data(), candidates.data(),
                                           count, residual_.stride(), products_.data());
  Entrant best;
  for (Index i = 0; i < count; ++i) {
    const double excess =
        std::abs(products_[i]) - limit - noise * dictionary_.norms()[candidates[i]];
    best.place = excess > best.excess ? i : best.place;
    best.excess = std::max(best.excess, excess);
  }
  if (best.place >= 0) best.sign = std::copysign(1.0, products_[best.place]);
  return best;
}

/// Returns false if the atom, which should help, finds no place.
bool Descent::enter(Index atom, double sign, std::vector<Index>& candidates) {
  const double *entries = dictionary_.atoms()[atom].data(), length = dictionary_.norms()[atom];
  // An atom within the span of the others takes the place of one, as in the simplex method.
  double size = 0;
  while (active_.consider(entries) <= rounding_ * length || active_.size() == length_) {
    active_.combination(rate_.data());
    int leaving = -1;
    for (int i = 0; i < active_.size(); ++i) {
      rate_[i] *= sign * active_.sign(i);
      if (rate_[i] * norm(i) <= 1000 * rounding_ * length) continue;
      if (leaving < 0 || sizes_[i] / rate_[i] < sizes_[leaving] / rate_[leaving]) leaving = i;
    }
    if (leaving < 0) return false;
    const double growth = sizes_[leaving] / rate_[leaving];
    for (int i = 0; i < active_.size(); ++i)
      sizes_[i] = std::max(0.0, sizes_[i] - growth * rate_[i]);
    size += growth;
    leave(leaving, candidates);
  }
  sizes_[active_.size()] = size;
  active_.add(atom, sign);
  for (bool first = true; !find_target(); first = false) {
    const int leaving = move_towards_target();
    if (first && active_.index(leaving) == atom) return false;
    leave(leaving, candidates);
  }
  sizes_.swap(target_);
  active_.write_residual(penalty_, residual_[0]);
  return true;
}

/// Finds the active atoms' best code. Returns whether its coefficients have the right signs.
bool Descent::find_target() {
  rest_norm_ = active_.rest_norm();
  rest_peak_ = std::max(rest_peak_, rest_norm_);
  if (rest_norm_ < kPolishBelow * rest_peak_) {
    active_.polish();
    rest_norm_ = rest_peak_ = active_.rest_norm();
  }
  if (rest_norm_ <= rounding_ * query_norm_) {
    active_.drop_rest();
    rest_norm_ = rest_peak_ = 0;
  }
  // The residual's two parts are orthogonal.
  const double room = epsilon_ * epsilon_ - rest_norm_ * rest_norm_;
  penalty_ =
      std::max(kLeastPenalty * query_norm_, room > 0 ? std::sqrt(room) / active_.slope_norm() : 0);
  active_.coefficients(target_.data(), rate_.data());
  bool is_allowed = true;
  for (int i = 0; i < active_.size(); ++i) {
    const double base = is_significant(i, target_[i]) ? target_[i] : 0;
    target_[i] = active_.sign(i) * (base - penalty_ * rate_[i]);
    is_allowed &= !(target_[i] < 0);
  }
  return is_allowed;
}

/// Stops where the first coefficient reaches zero, and returns its position.
int Descent::move_towards_target() {
  // The way left over the way gone, which stays accurate at both ends.
  double odds = -1;
  int leaving = 0;
  for (int i = 0; i < active_.size(); ++i) {
    if (target_[i] < 0 && -target_[i] / std::abs(sizes_[i]) > odds) {
      odds = -target_[i] / std::abs(sizes_[i]);
      leaving = i;
    }
  }
  const double gone = 1 / (1 + odds), left = 1 / (1 + 1 / odds);
  for (int i = 0; i < active_.size(); ++i)
    sizes_[i] = std::max(0.0, left * sizes_[i] + gone * target_[i]);
  return leaving;
}

/// The atom becomes a candidate again, in order, so that a later duplicate cannot take its place.
void Descent::leave(int position, std::vector<Index>& candidates) {
  const Index atom = active_.index(position);
  candidates.insert(std::lower_bound(candidates.begin(), candidates.end(), atom), atom);
  std::copy(sizes_.data() + position + 1, sizes_.data() + active_.size(), sizes_.data() + position);
  active_.remove(position);
}

bool Descent::is_significant(int position, double coefficient) const {
  return std::abs(coefficient) * norm(position) > rounding_ / 10 * query_norm_;
}

Code Descent::code() const {
  Code code;
  code.reached = rest_norm_ <= epsilon_ + kReached * query_norm_;
  code.atoms.reserve(active_.size());
  code.coefficients.reserve(active_.size());
  for (int i = 0; i < active_.size(); ++i) {
    if (!is_significant(i, sizes_[i])) continue;
    code.atoms.push_back(active_.index(i));
    code.coefficients.push_back(active_.sign(i) * sizes_[i]);
  }
  return code;
}

}  // namespace logcov::sparse
