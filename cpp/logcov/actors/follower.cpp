#include "logcov/actors/follower.hpp"

#include "logcov/actors/assignment.hpp"
#include "logcov/actors/sharing.hpp"
#include "logcov/error.hpp"
#include "logcov/shrink/shrink.hpp"

namespace logcov::actors {
namespace {

// Judgements, in seconds: how often the scene is updated, and a pause that loses every actor.
constexpr double kAdaptSeconds = 0.5, kLongestPause = 2.5;
// Judgements: an actor is lost once it has added under this share of itself to a body for so long.
constexpr float kBuriedShare = 0.15f, kBuriedSeconds = 3;
// A judgement: pieces under this share of the smallest actor are specks.
constexpr float kSpeck = 0.02f;
// How far a box's centre may lie from its actor's, over the root of the area. A judgement: it
// keeps the centre on the trunk of a mouse whose tail is stretched out.
constexpr float kOffCentre = 0.25f;

// A judgement: while a body of this share of an actor is nobody's, no actor is known to be away.
constexpr float kSuspect = 0.15f;

bool is_cut(const Box& box, const Comparison& view) {
  return box.left == 0 || box.top == 0 || box.right == view.width || box.bottom == view.height;
}

}  // namespace

Follower::Follower(Scene scene, const Cast& cast) : scene_(std::move(scene)), cast_(cast) {
  require(!cast.areas.empty() && cast.factor >= 1, "a cast needs an actor and a factor");
  for (const float area : cast.areas) {
    require(area > 0 && std::isfinite(area), "an actor's area must be positive");
    actors_.emplace_back().looks.area = area;
    actors_.back().spread *= area / 12;
  }
}

std::vector<Place> Follower::follow(const Frame& frame, bool limited) {
  require(std::isfinite(frame.time) && (!time_ || frame.time > *time_), "times must increase");
  const bool visible = look(frame.image, limited);
  const auto seconds = std::max(static_cast<float>(frame.time - time_.value_or(frame.time)), 1e-6f);
  if (!time_) adapted_ = frame.time;
  time_ = frame.time;
  blind_ = visible ? 0 : blind_ + seconds;
  for (Actor& actor : actors_) {
    if (actor.present() && (!visible || seconds > kLongestPause)) actor.state = State::kLost;
    actor.advance(seconds);
  }
  std::vector<Place> places(actors_.size(), {{NAN, NAN, NAN, NAN}, State::kLost});
  if (!visible) return places;

  const Comparison view = scene_.comparison();
  const float smallest = *std::min_element(cast_.areas.begin(), cast_.areas.end());
  const auto pieces = find_pieces(view, std::max(2, static_cast<int>(kSpeck * smallest)));
  const auto bodies = find_bodies(pieces, view.contrast);
  std::vector<int> homes = assign(actors_, bodies);
  stray_.review(actors_, bodies, homes);

  std::vector<std::vector<int>> tenants(bodies.size());
  std::vector<int> missing;
  for (int a = 0; a < static_cast<int>(actors_.size()); ++a) {
    if (actors_[a].met && !actors_[a].present()) missing.push_back(a);
    homes[a] == kNowhere ? miss(actors_[a]) : tenants[homes[a]].push_back(a);
  }
  bool unexplained = false;
  for (std::size_t b = 0; b < bodies.size(); ++b) {
    if (!tenants[b].empty()) see(bodies[b], tenants[b], seconds);
    const float share_of_actor = bodies[b].area / smallest;
    const bool suspect = share_of_actor > (bodies[b].strength < kStrong ? 1 : kSuspect);
    unexplained = unexplained || (tenants[b].empty() && suspect && !is_cut(bodies[b].box, view));
  }
  partings_.review(actors_, frame.time);
  for (const int a : missing) {  // With two to choose from, one who comes back may be either.
    if (missing.size() > 1 && actors_[a].present()) actors_[a].state = State::kDoubtful;
  }
  for (std::size_t a = 0; a < actors_.size(); ++a) {
    if (actors_[a].present()) places[a] = place_of(actors_[a]);
    if (actors_[a].state == State::kAway && !unexplained) places[a].state = State::kAway;
  }
  if (frame.time - adapted_ >= kAdaptSeconds) adapt(bodies, homes, frame.time);
  return places;
}

bool Follower::look(const ImageView& image, bool limited) {
  if (cast_.factor == 1 && !limited) return scene_.look(image);
  const int width = image.width / cast_.factor, height = image.height / cast_.factor;
  shrunk_.resize(static_cast<std::size_t>(width) * height);
  shrink(image, 1, cast_.factor, limited, shrunk_.data());
  return scene_.look({shrunk_.data(), width, height, width});
}

void Follower::see(const Body& body, const std::vector<int>& tenants, float seconds) {
  const Comparison view = scene_.comparison();
  std::vector<Actor*> members;
  float load = 0;
  for (const int a : tenants) members.push_back(&actors_[a]), load += actors_[a].looks.area;
  const std::vector<Sighting> sightings = share(body, members, view);
  const bool cut = is_cut(body.box, view);
  // While an actor is missing, a body of twice the size may hold it too.
  const bool complete = std::all_of(actors_.begin(), actors_.end(),
                                    [](const Actor& each) { return each.state != State::kLost; });
  for (std::size_t i = 0; i < tenants.size(); ++i) {
    Actor& actor = *members[i];
    const Sighting& seen = sightings[i];
    const bool adds_nothing = body.area < load - (1 - kBuriedShare) * actor.looks.area;
    actor.buried = seen.touching && adds_nothing ? actor.buried + seconds : 0;
    if (seen.area == 0 || actor.buried > kBuriedSeconds) {
      for (Actor* member : members) member->buried = 0;
      miss(actor);
      continue;
    }
    for (std::size_t j = 0; j < i; ++j) {
      if (seen.touching && sightings[j].touching)
        partings_.note_contact(tenants[j], tenants[i], *time_);
    }
    const bool whole = !seen.touching && !cut && !partings_.concerns(tenants[i]);
    if (whole && (complete || seen.area < 1.5f * actor.looks.area))
      actor.looks.learn(seen, seconds);
    actor.remember(seen, seconds);
  }
}

/// An actor who vanishes at the edge of the view has left it. Anywhere else it is lost.
void Follower::miss(Actor& actor) const {
  if (!actor.met) actor.state = cast_.arriving ? State::kAway : State::kLost;
  if (!actor.present()) return;
  const Comparison view = scene_.comparison();
  const Box& box = actor.last.box;
  const Point step = actor.centre - actor.last.centre;
  const Point before = Point(box.left, box.top) + step.cwiseMin(0);
  const Point beyond = Point(view.width - box.right, view.height - box.bottom) - step.cwiseMax(0);
  actor.state = std::min(before.minCoeff(), beyond.minCoeff()) <= 1 ? State::kAway : State::kLost;
}

/// The box holds every pixel, and is widened where a tail would pull its centre off the body.
Place Follower::place_of(const Actor& actor) const {
  const Comparison view = scene_.comparison();
  const Box& box = actor.last.box;
  const Point low(box.left, box.top), high(box.right, box.bottom), twice = 2 * actor.last.centre;
  const Point slack = Point::Constant(2 * kOffCentre * std::sqrt(actor.looks.area));
  const Point from = low.cwiseMin(twice - high + slack).cwiseMax(0);
  const Point to = high.cwiseMax(twice - low - slack).cwiseMin(Point(view.width, view.height));
  const Point corner = from * cast_.factor, size = (to - from) * cast_.factor;
  return {{corner.x(), corner.y(), size.x(), size.y()}, actor.state};
}

void Follower::adapt(const std::vector<Body>& bodies, const std::vector<int>& homes, double time) {
  std::vector<const Piece*> taken, strays;
  for (int b = 0; b < static_cast<int>(bodies.size()); ++b) {
    const bool is_taken = std::count(homes.begin(), homes.end(), b) > 0;
    if (!is_taken && bodies[b].strength < kStrong) continue;  // It is only light or shade.
    auto& pieces = is_taken ? taken : strays;
    pieces.insert(pieces.end(), bodies[b].pieces.begin(), bodies[b].pieces.end());
  }
  const bool all_found = std::none_of(actors_.begin(), actors_.end(),
                                      [](const Actor& each) { return each.state == State::kLost; });
  scene_.adapt(taken, strays, all_found, static_cast<float>(std::min(time - adapted_, 2.0)));
  adapted_ = time;
}

}  // namespace logcov::actors
