#include "logcov/actors/follower.hpp"

#include "logcov/actors/assignment.hpp"
#include "logcov/actors/sharing.hpp"
#include "logcov/error.hpp"
#include "logcov/shrink/shrink.hpp"

namespace logcov::actors {
namespace {

// Judgements, in seconds: how quickly each thing that is remembered follows what is seen.
constexpr float kVelocitySeconds = 0.1f, kContactSeconds = 0.5f, kLookSeconds = 2, kAreaSeconds = 4;
constexpr double kAdaptSeconds = 0.5;
// A judgement: nobody keeps a course for longer than this, so a longer pause loses every actor.
constexpr float kLongestPause = 2.5f;
// Judgements: an actor is lost once it has added under this share of itself to a body for so long.
constexpr float kBuriedShare = 0.15f, kBuriedSeconds = 2;
// A judgement: pieces under this share of the smallest actor are specks.
constexpr float kSpeck = 0.02f;
// A judgement: how far a box's centre may lie from its actor's, over the root of the area.
constexpr float kOffCentre = 0.25f;

constexpr Place nowhere(State state) { return {{NAN, NAN, NAN, NAN}, state}; }

float rate(float seconds, float constant) { return 1 - std::exp(-seconds / constant); }

/// Takes a sighting into what is remembered. `whole` says that nothing hides or joins the actor.
void remember(Actor& actor, const Sighting& seen, bool whole, float seconds) {
  const Point surprise = seen.centre - actor.centre;
  if (!actor.present() || surprise.norm() > 2 * actor.length()) {
    actor.velocity.setZero();
  } else if (seconds > 0) {
    const float trust = seen.touching ? seen.clear * seen.clear * rate(seconds, kContactSeconds)
                                      : rate(seconds, kVelocitySeconds);
    actor.velocity += trust * surprise / seconds;
  }
  actor.centre += surprise * (seen.touching && actor.present() ? 0.3f + 0.7f * seen.clear : 1);
  actor.spread = seen.spread;
  const float pace = actor.met ? rate(seconds, kLookSeconds) : 1;
  if (!seen.touching) {
    const Eigen::Array4f sides(seen.box.left, seen.box.top, seen.box.right, seen.box.bottom);
    const Eigen::Array4f extent = sides - seen.centre.replicate<2, 1>().array();
    actor.extent = (extent.abs() > actor.extent.abs())
                       .select(extent, actor.extent + pace * (extent - actor.extent));
    for (int s = 0; s < kShades; ++s) actor.shades[s] += pace * (seen.shades[s] - actor.shades[s]);
  }
  if (whole) actor.area *= std::pow(seen.area / actor.area, rate(seconds, kAreaSeconds));
  actor.met = true;
}

/// Puts an actor who has just joined others at the end of their body that is furthest from them.
void seat(Actor& actor, const Body& body, const std::vector<const Actor*>& others) {
  float furthest = -1;
  for (const Piece* piece : body.pieces) {
    for (const Run& run : piece->runs) {
      const Point place((run.left + run.right) / 2.0f, run.y + 0.5f);
      float nearest = others.empty() ? (place - body.centre).norm() : INFINITY;
      for (const Actor* other : others) nearest = std::min(nearest, (place - other->centre).norm());
      if (nearest > furthest) furthest = nearest, actor.centre = place;
    }
  }
}

}  // namespace

Follower::Follower(Scene scene, const Cast& cast)
    : scene_(std::move(scene)), cast_(cast), last_boxes_(cast.areas.size()) {
  require(!cast.areas.empty() && cast.factor >= 1, "a cast needs an actor and a factor");
  for (const float area : cast.areas) {
    require(area > 0 && std::isfinite(area), "an actor's area must be positive");
    actors_.emplace_back().area = area;
    actors_.back().spread *= area / 12;
  }
}

std::vector<Place> Follower::follow(const Frame& frame) {
  require(std::isfinite(frame.time) && (!time_ || frame.time > *time_), "times must increase");
  const auto seconds = static_cast<float>(frame.time - time_.value_or(frame.time));
  if (!time_) adapted_ = frame.time;
  time_ = frame.time;

  const int width = frame.image.width / cast_.factor, height = frame.image.height / cast_.factor;
  shrunk_.resize(static_cast<std::size_t>(width) * height);
  shrink(frame.image, 1, cast_.factor, false, shrunk_.data());
  const bool visible = scene_.look({shrunk_.data(), width, height, width});
  blind_ = visible ? 0 : blind_ + seconds;
  for (Actor& actor : actors_) {
    if (actor.present() && (!visible || seconds > kLongestPause)) actor.state = State::kLost;
    if (actor.present()) actor.centre += seconds * actor.velocity;
    actor.unseen += seconds;
  }
  std::vector<Place> places(actors_.size(), nowhere(State::kLost));
  if (!visible) return places;

  const Comparison view = scene_.comparison();
  const float smallest = *std::min_element(cast_.areas.begin(), cast_.areas.end());
  const std::vector<Piece> pieces =
      find_pieces(view, std::max(2, static_cast<int>(kSpeck * smallest)));
  const std::vector<Body> bodies = find_bodies(pieces, view.contrast);
  const std::vector<int> homes = assign(actors_, bodies);

  // With two to choose from, an actor who comes back may be either.
  const auto missing = std::count_if(actors_.begin(), actors_.end(), [](const Actor& actor) {
    return actor.met && !actor.present();
  });
  std::vector<std::vector<int>> tenants(bodies.size());
  std::vector<bool> unsure(actors_.size());
  for (int a = 0; a < static_cast<int>(actors_.size()); ++a) {
    if (homes[a] != kNowhere) tenants[homes[a]].push_back(a);
    unsure[a] = missing > 1 && !actors_[a].present();
  }
  bool empty_view = true;
  for (std::size_t b = 0; b < bodies.size(); ++b) {
    if (!tenants[b].empty()) see(bodies[b], tenants[b], seconds, places);
    if (tenants[b].empty() && bodies[b].area > smallest) empty_view = false;
  }
  for (std::size_t a = 0; a < actors_.size(); ++a) {
    Actor& actor = actors_[a];
    if (places[a].state == State::kLost) {
      miss(actor, empty_view);
      places[a].state = actor.state == State::kAway && !empty_view ? State::kLost : actor.state;
    } else if (unsure[a]) {
      places[a].state = State::kDoubtful;
    }
  }
  if (frame.time - adapted_ >= kAdaptSeconds) adapt(bodies, homes, frame.time);
  return places;
}

void Follower::see(const Body& body, const std::vector<int>& tenants, float seconds,
                   std::vector<Place>& places) {
  const Comparison view = scene_.comparison();
  std::vector<const Actor*> members, seated;
  const auto is_here = [&](const Actor& actor) {
    return actor.present() && body.distance(actor.centre) < actor.length();
  };
  float load = 0;
  for (const int a : tenants) {
    members.push_back(&actors_[a]), load += actors_[a].area;
    if (tenants.size() > 1 && is_here(actors_[a])) seated.push_back(&actors_[a]);
  }
  for (const int a : tenants) {
    if (tenants.size() == 1 || is_here(actors_[a])) continue;
    actors_[a].state = State::kLost;
    seat(actors_[a], body, seated);
    seated.push_back(&actors_[a]);
  }
  const std::vector<Sighting> sightings = share(body, members, view);
  const auto faintest = std::min_element(sightings.begin(), sightings.end(), [](auto& a, auto& b) {
    return a.clear * a.area < b.clear * b.area;
  });
  for (std::size_t i = 0; i < tenants.size(); ++i) {
    Actor& actor = actors_[tenants[i]];
    const Sighting& seen = sightings[i];
    const bool adds_nothing = seen.touching && body.area < load - (1 - kBuriedShare) * actor.area;
    actor.buried = adds_nothing ? actor.buried + seconds : 0;
    if (seen.area == 0 || (actor.buried > kBuriedSeconds && &seen == &*faintest)) {
      for (const int a : tenants) actors_[a].buried = 0;
      continue;
    }
    const Box& box = last_boxes_[tenants[i]] = seen.box;
    const bool cut =
        box.left == 0 || box.top == 0 || box.right == view.width || box.bottom == view.height;
    const bool plausible = seen.area > actor.area / 2 && seen.area < actor.area * 1.5f;
    const bool complete =
        std::all_of(actors_.begin(), actors_.end(), [](auto& each) { return each.present(); });
    remember(actor, seen, !seen.touching && !cut && (plausible || complete), seconds);
    actor.state = seen.touching ? State::kDoubtful : State::kSeen;
    actor.unseen = 0;
    places[tenants[i]] = place_of(seen, actor);
  }
}

/// An actor who vanishes at the edge of the view has left it. Anywhere else it is lost.
void Follower::miss(Actor& actor, bool) const {
  if (!actor.met) actor.state = cast_.arriving ? State::kAway : State::kLost;
  if (!actor.present()) return;
  const Comparison view = scene_.comparison();
  const Box& box = last_boxes_[&actor - actors_.data()];
  const Point half = Point(box.right - box.left, box.bottom - box.top) / 2;
  const Point low = actor.centre - half, high = actor.centre + half;
  const bool at_edge = std::min<float>(box.left, low.x()) <= 1 ||
                       std::min<float>(box.top, low.y()) <= 1 ||
                       std::max<float>(box.right, high.x()) >= view.width - 1 ||
                       std::max<float>(box.bottom, high.y()) >= view.height - 1;
  actor.state = at_edge ? State::kAway : State::kLost;
}

/// The box holds every pixel, and is widened where a tail would pull its centre off the body.
Place Follower::place_of(const Sighting& seen, const Actor& actor) const {
  const Comparison view = scene_.comparison();
  const Point low(seen.box.left, seen.box.top), high(seen.box.right, seen.box.bottom);
  const Point slack = Point::Constant(2 * kOffCentre * std::sqrt(actor.area));
  const Point from = low.cwiseMin(2 * seen.centre - high + slack).cwiseMax(0) * cast_.factor;
  const Point to =
      high.cwiseMax(2 * seen.centre - low - slack).cwiseMin(Point(view.width, view.height)) *
      cast_.factor;
  return {{from.x(), from.y(), to.x() - from.x(), to.y() - from.y()}, actor.state};
}

void Follower::adapt(const std::vector<Body>& bodies, const std::vector<int>& homes, double time) {
  std::vector<const Piece*> taken, strays;
  for (int b = 0; b < static_cast<int>(bodies.size()); ++b) {
    const bool is_taken = std::count(homes.begin(), homes.end(), b) > 0;
    if (!is_taken && bodies[b].strength < kStrong) continue;  // It is only light or shade.
    auto& pieces = is_taken ? taken : strays;
    pieces.insert(pieces.end(), bodies[b].pieces.begin(), bodies[b].pieces.end());
  }
  const bool all_found = std::none_of(actors_.begin(), actors_.end(), [](const Actor& actor) {
    return actor.state == State::kLost;
  });
  scene_.adapt(taken, strays, all_found, static_cast<float>(std::min(time - adapted_, 2.0)));
  adapted_ = time;
}

}  // namespace logcov::actors
