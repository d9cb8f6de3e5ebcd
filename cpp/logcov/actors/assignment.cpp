#include "logcov/actors/assignment.hpp"

#include <optional>

namespace logcov::actors {
namespace {

// The costs are judgements, in units of a move by about one body length. A missing actor costs
// more than any leap, so it is found again wherever there is a body to spare.
constexpr float kMissing = 4, kLongestLeap = 3, kFirstSight = 2.1f, kReturn = 0.5f;
constexpr float kUnexplained = 2.5f;  // For an actor's worth of area that nobody accounts for.
constexpr float kHidden = 1.5f;       // For an actor's worth of area that is not to be seen.
constexpr float kBarred = 100;
// Judgements: how much smaller or larger than usual an actor may look, nearby and after a leap.
constexpr float kLeastNear = 0.1f, kLeastFar = 0.35f, kMost = 4;
// A judgement: a body this much larger than its actors has room for one who was missing.
constexpr float kRoom = 0.6f;
// In lengths of an actor: where a leap comes to cost half of kLongestLeap.
constexpr float kAfar = 3.2f;

struct Option {
  int body;
  float cost;
  bool near;  // The actor was just here, so it may be hidden behind another.
};

float girth(const Body& body) {
  return body.box.right - body.box.left + body.box.bottom - body.box.top;
}

/// Returns nothing if the actor cannot be in this body. `total` is the area of all the actors.
std::optional<Option> option_of(const Actor& actor, const Body& body, int index, float total) {
  if (body.area > std::max(kMost * actor.looks.area, 1.5f * total)) return std::nullopt;  // A hand.
  const float length = actor.length();
  float distance = (body.centre - actor.centre).norm();
  bool near = false;
  if (actor.met && distance < length + girth(body)) {
    // In a body that is larger than itself, an actor need not be at the centre.
    const float nearest = body.distance(actor.centre);
    const float own = std::min(actor.looks.area / body.area, 1.0f);
    distance = nearest + own * own * (distance - nearest);
    near = actor.present() && nearest < length / 2;
  }
  const bool likely = body.strength >= kStrong && body.area >= kLeastFar * actor.looks.area;
  if (near ? body.area < kLeastNear * actor.looks.area : !likely) return std::nullopt;
  // It rises ever more slowly, so that even among long leaps the shorter is chosen.
  const float moved = std::log1p(2 * distance / length);
  const float cost = actor.met ? kLongestLeap * moved / (2 + moved) : kFirstSight;
  return Option{index, cost + (actor.present() ? 0 : kReturn), near};
}

/// Each actor's options, from kNowhere on in the order of the bodies. One who has a body nearby
/// does not leap from afar into a body that another fills, which spares a crowd most of its pairs.
std::vector<std::vector<Option>> options_of(const std::vector<Actor>& actors,
                                            const std::vector<Body>& bodies) {
  float total = 0;
  for (const Actor& actor : actors) total += actor.looks.area;
  std::vector<std::vector<Option>> all(actors.size(), {{kNowhere, kMissing, true}});
  std::vector<char> housed(actors.size()), filled(bodies.size());
  for (const bool afar : {false, true}) {
    for (std::size_t a = 0; a < actors.size(); ++a) {
      const Actor& actor = actors[a];
      const float reach = kAfar * actor.length();
      for (int b = 0; b < static_cast<int>(bodies.size()); ++b) {
        if (afar && housed[a] && filled[b]) continue;
        const float limit = reach + girth(bodies[b]);
        if (afar != ((bodies[b].centre - actor.centre).squaredNorm() > limit * limit)) continue;
        const std::optional<Option> option = option_of(actor, bodies[b], b, total);
        if (option) all[a].push_back(*option);
        if (!option || !option->near) continue;
        housed[a] = true;
        filled[b] |= bodies[b].area < (1 + kRoom) * actor.looks.area;
      }
    }
  }
  for (std::vector<Option>& options : all)
    std::sort(options.begin(), options.end(), [](auto& a, auto& b) { return a.body < b.body; });
  return all;
}

class Search {
 public:
  Search(const std::vector<Actor>& actors, const std::vector<Body>& bodies)
      : actors_(actors),
        bodies_(bodies),
        options_(options_of(actors, bodies)),
        loads_(bodies.size()) {
    for (const Actor& actor : actors) unit_ = std::min(unit_, actor.looks.area);
    for (const auto& options : options_) chosen_.push_back(&options[0]);
  }

  /// Starts each actor in the nearest body, then moves one or two at a time while that helps.
  std::vector<int> run() {
    const int count = static_cast<int>(actors_.size());
    for (int a = 0; a < count; ++a) {
      for (const Option& option : options_[a]) {
        if (option.near && option.cost < chosen_[a]->cost) move(a, &option);
      }
    }
    for (int round = 0; round < 4 * count && improve(); ++round) continue;
    std::vector<int> homes;
    for (const Option* option : chosen_) homes.push_back(option->body);
    return homes;
  }

 private:
  struct Load {
    double area = 0, squares = 0, newcomers = 0;  // Sums over the areas of the actors in a body.
    int actors = 0;
  };

  float cost_of(int b) const {
    const Load& load = loads_[b];
    const Body& body = bodies_[b];
    const auto area = static_cast<float>(load.area);
    if (load.actors == 0) {
      return kUnexplained * std::min(body.area / unit_, 1.0f) * std::min(body.strength, 1.0f);
    }
    // The unit leans to the larger actors, whose own changes of area would hide a small one.
    const auto spare = static_cast<float>((body.area - area) * area / load.squares);
    if (load.newcomers > 0.5 && load.actors > 1) {
      const double others = area - load.newcomers, room = body.area - others;
      if (room < kRoom * std::max(load.newcomers, others / (load.actors - 1))) return kBarred;
    }
    return spare > 0 ? kUnexplained * std::min(spare, 1.0f + spare / 8) : -kHidden * spare;
  }

  /// Returns the change in the total cost.
  double move(int a, const Option* to) {
    double change = to->cost - chosen_[a]->cost;
    for (const auto& [option, sign] : {std::pair{chosen_[a], -1}, std::pair{to, 1}}) {
      if (option->body == kNowhere) continue;
      change -= cost_of(option->body);
      Load& load = loads_[option->body];
      const double area = actors_[a].looks.area;
      load.area += sign * area;
      load.squares += sign * area * area;
      load.newcomers += option->near ? 0 : sign * area;
      load.actors += sign;
      change += cost_of(option->body);
    }
    chosen_[a] = to;
    return change;
  }

  bool improve() {
    constexpr double kGain = -1e-3;
    bool improved = false;
    for (int a = 0; a < static_cast<int>(actors_.size()); ++a) {
      for (const Option& option : options_[a]) {
        const Option* before = chosen_[a];
        if (&option == before) continue;
        const double change = move(a, &option);
        if (change < kGain || displace(a, *before, kGain - change)) {
          improved = true;
        } else {
          move(a, before);
        }
      }
    }
    return improved;
  }

  /// Moves another actor out of the body that `a` has entered, if that costs less than `limit`.
  bool displace(int a, const Option& left, double limit) {
    const int body = chosen_[a]->body;
    if (body == kNowhere) return false;
    // An actor who is alone and where it was expected gains nothing by leaping.
    if (!chosen_[a]->near && left.body != kNowhere && left.near && loads_[left.body].actors == 0 &&
        chosen_[a]->cost > kLongestLeap / 2) {
      return false;
    }
    for (int other = 0; other < static_cast<int>(actors_.size()); ++other) {
      const Option* before = chosen_[other];
      if (other == a || before->body != body) continue;
      for (const Option& option : options_[other]) {
        if (&option == before) continue;
        if (move(other, &option) < limit) return true;
        move(other, before);
      }
    }
    return false;
  }

  const std::vector<Actor>& actors_;
  const std::vector<Body>& bodies_;
  std::vector<std::vector<Option>> options_;
  std::vector<const Option*> chosen_;
  std::vector<Load> loads_;
  float unit_ = INFINITY;  // The smallest actor.
};

}  // namespace

std::vector<int> assign(const std::vector<Actor>& actors, const std::vector<Body>& bodies) {
  return Search(actors, bodies).run();
}

}  // namespace logcov::actors
