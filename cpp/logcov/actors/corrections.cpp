#include "logcov/actors/corrections.hpp"

#include <utility>

#include "logcov/actors/assignment.hpp"

namespace logcov::actors {
namespace {

// Judgements: names are reviewed for this many seconds after a contact, and are swapped on this
// much evidence, in squared standard deviations, of which one frame gives at most half.
constexpr double kReviewSeconds = 0.5;
constexpr float kAmpleEvidence = 16;
// A judgement: one frame's evidence up to this much is chance, even if every frame gives it.
constexpr float kChance = 3;
// A judgement: one who acts in place stirs more often than this.
constexpr float kIdleSeconds = 3;

}  // namespace

void Partings::note_contact(int a, int b, double time) {
  const auto same = std::find_if(pairs_.begin(), pairs_.end(),
                                 [&](const Pair& pair) { return pair.a == a && pair.b == b; });
  (same == pairs_.end() ? pairs_.emplace_back() : *same) = {a, b, time, 0};
}

bool Partings::concerns(int a) const {
  return std::any_of(pairs_.begin(), pairs_.end(),
                     [&](const Pair& pair) { return pair.a == a || pair.b == a; });
}

void Partings::review(std::vector<Actor>& actors, double time) {
  const auto is_over = [&](const Pair& pair) { return time - pair.touched > kReviewSeconds; };
  pairs_.erase(std::remove_if(pairs_.begin(), pairs_.end(), is_over), pairs_.end());
  for (Pair& pair : pairs_) {
    Actor &a = actors[pair.a], &b = actors[pair.b];
    if (a.state != State::kSeen || b.state != State::kSeen) continue;
    if (a.looks.seconds == 0 || b.looks.seconds == 0) continue;
    const float kept = a.looks.surprise(a.last) + b.looks.surprise(b.last);
    const float swapped = a.looks.surprise(b.last) + b.looks.surprise(a.last);
    pair.evidence += std::min(kept - 1.5f * swapped - kChance, kAmpleEvidence / 2);
    pair.evidence = std::max(pair.evidence, 0.0f);
    if (pair.evidence < kAmpleEvidence) continue;
    std::swap(a, b);
    std::swap(a.looks, b.looks);
    std::swap(a.extent, b.extent);
    a.state = b.state = State::kDoubtful;
    pair.evidence = 0;
  }
}

void Stray::review(std::vector<Actor>& actors, const std::vector<Body>& bodies,
                   std::vector<int>& homes) {
  const auto idle = std::find_if(actors.begin(), actors.end(), [](const Actor& actor) {
    return actor.state == State::kSeen && !actor.travelled && actor.still > kIdleSeconds;
  });
  int largest = kNowhere;
  for (int b = 0; idle != actors.end() && b < static_cast<int>(bodies.size()); ++b) {
    const float size = bodies[b].area / idle->looks.area;
    if (bodies[b].strength < kStrong || size < 0.5f || size > 4) continue;
    if (std::count(homes.begin(), homes.end(), b)) continue;
    if (largest == kNowhere || bodies[b].area > bodies[largest].area) largest = b;
  }
  const bool was_watching = std::exchange(watching_, largest != kNowhere);
  if (!watching_) return;
  const Point place = bodies[largest].centre;
  if (!was_watching || (place - place_).norm() > idle->length()) start_ = place;
  place_ = place;
  if ((place - start_).norm() < idle->length()) return;
  homes[idle - actors.begin()] = largest;
  idle->state = State::kLost;
  watching_ = false;
}

}  // namespace logcov::actors
