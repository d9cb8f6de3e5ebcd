#include "logcov/figure/finder.hpp"

#include <cmath>
#include <utility>

#include "logcov/figure/absence.hpp"
#include "logcov/figure/ghosts.hpp"
#include "logcov/figure/reduced.hpp"
#include "logcov/figure/standout.hpp"

namespace logcov::figure {
namespace {

/// In a box of the tracks there is little else, so fainter pixels count: the lab flies' wings.
constexpr float kFainterInABox = 0.5f;

// The rest are judgements.
/// With less than these shares of its area or contrast, what is left is not the actor.
constexpr float kRemnantArea = 0.15f, kRemnantContrast = 0.4f;
/// What turns up with these shares of them, and of its outline in the picture, is the actor again.
constexpr float kLikeArea = 0.3f, kLikeContrast = 0.6f, kLikeOutline = 0.35f;
/// Anything else must move by so many pixels, in so many pictures in a row.
constexpr int kLeastMoving = 4, kStirsToArrive = 2, kStirsToReplace = 4;
/// A piece with this share of its outline in the picture holds no ghost.
constexpr float kClearOutline = 0.6f;
constexpr float kMemorySeconds = 2;

}  // namespace

Finder::Finder(const std::vector<ImageView>& others) {
  for (const ImageView& other : others) others_.push_back(Reduced({other, 0}).picture);
}

std::optional<Sighting> Finder::find(const Frame& frame, float seconds) {
  const auto [fresh, window, factor] = Reduced(frame);
  factor_ = factor;
  std::optional<Point> shift = take(fresh, window);
  window_ = window;

  const Picture &picture = backdrop_->picture(), &scene = backdrop_->scene();
  const int threshold =
      threshold_for(actor_.contrast * (window.actor ? kFainterInABox : 1), backdrop_->noise());
  signs_ = signs_of(picture, scene, threshold);
  if (window.actor) signs_ = actors_signs(signs_, window);
  const float contrast = std::max(actor_.contrast, 2.f * threshold);
  const std::vector<actors::Piece> pieces = pieces_of(picture, scene, signs_, contrast);
  const std::vector<actors::Body> bodies = actors::find_bodies(pieces, contrast);

  bool same = actor_.box.has_value();
  Bodies own;
  if (window.actor) {
    for (const actors::Body& body : bodies) own.push_back(&body);
  } else {
    own = choose(bodies, threshold, same);
  }
  std::optional<Sighting> seen;
  std::vector<Bounds> kept;
  if (own.empty()) {
    actor_.box.reset();
    actor_.contrast *= std::exp(-seconds / (4 * kMemorySeconds));
  } else {
    Figure figure = trace(own, threshold, seconds);
    const Bounds box = *actor_.box;
    const bool cut = reaches_edge(box, scene);
    seen = Sighting{std::move(figure), same ? shift : std::nullopt, cut, nearest_rival(window)};
    kept.push_back(padded(box, 2, scene));
  }
  if (window.actor) kept.push_back(bounds_of(*window.actor, scene));
  for (const Box& rival : window.rivals) kept.push_back(bounds_of(rival, scene));
  clear_ghosts(pieces, threshold);
  backdrop_->learn(kept, threshold, seconds);
  return seen;
}

void Finder::clear_ghosts(const std::vector<actors::Piece>& pieces, int threshold) {
  const Picture &picture = backdrop_->picture(), &scene = backdrop_->scene();
  // An actor may have been a part of the scene, until it is clear of where it was first seen.
  if (actor_.box && !origin_) origin_ = actor_.box;
  has_left_ |= actor_.box && gap_between(*actor_.box, *origin_) > actor_.length / 2;
  for (const actors::Piece& piece : pieces) {
    if (piece.ghost) {
      backdrop_->take_in(piece.runs, threshold);
    } else if (!has_left_ && actor_.has_moved) {
      Outline outline;
      outline.add(piece, picture, scene, signs_);
      if (outline.is_real(kClearOutline)) continue;
      backdrop_->take_in(ghosts_in(piece, picture, scene, signs_), threshold / 2);
    }
  }
}

/// Returns how far the scene has shifted, unless it had to be learnt anew.
std::optional<Point> Finder::take(const Picture& picture, const Window& window) {
  const auto move_actor = [&](float zoom, const Point& by) {
    const auto to = [&](int at, int axis) { return int(std::lround(zoom * at + by[axis])); };
    for (std::optional<Bounds>* each : {&actor_.box, &origin_}) {
      if (!*each) continue;
      const auto [left, top, right, bottom] = **each;
      *each = padded({to(left, 0), to(top, 1), to(right, 0), to(bottom, 1)}, 0, picture);
    }
  };
  const bool rescaled = backdrop_ && window.scale != window_.scale;
  const float zoom = rescaled && window.scale > 0 ? window_.scale / window.scale : 1;
  move_actor(zoom, zoom * Point(window_.x, window_.y) - Point(window.x, window.y));
  bool steady = true;
  if (backdrop_ && !rescaled) {
    const Eigen::Vector2i moved(window.x - window_.x, window.y - window_.y);
    const Bounds actor =
        window.actor ? bounds_of(*window.actor, picture) : actor_.box.value_or(Bounds{});
    if (const auto shift = backdrop_->look(picture, moved, actor)) {
      move_actor(1, *shift + moved.cast<float>());
      // Tracks may leap to an actor that is a part of the scene as it was learnt.
      if (upsets_ < 2 && (!window.actor || actor_.box)) return upsets_ = 0, shift;
    } else {
      steady = false;
    }
  }
  upsets_ = steady ? 0 : std::min(upsets_ + 1, 2);
  if (!rescaled || !actor_.has_moved) actor_.box.reset();
  start(picture, window);
  return std::nullopt;
}

void Finder::start(const Picture& picture, const Window& window) {
  std::optional<Standout> found;
  if (window.actor) {
    found = paint_out(picture, bounds_of(*window.actor, picture));
    for (const Box& rival : window.rivals) {
      found->scene = paint_out(found->scene, bounds_of(rival, picture)).scene;
    }
  } else if (actor_.box) {
    found = paint_out(picture, padded(*actor_.box, length_of(*actor_.box) / 4, picture));
  } else if (upsets_ < 2) {  // Otherwise the search waits until the camera has come to rest.
    found = find_first(picture, std::exchange(others_, {}));
  }
  backdrop_.emplace(picture, found ? found->scene : picture);
  actor_ = found ? Actor{found->box, 0, 0, found->contrast, actor_.box.has_value()} : Actor{};
  stirs_ = 0, origin_.reset(), has_left_ = false;
}

/// Returns the actor's parts, and clears `same` if it is not the one of the last picture.
Finder::Bodies Finder::choose(const std::vector<actors::Body>& bodies, int threshold, bool& same) {
  const Picture &picture = backdrop_->picture(), &previous = backdrop_->previous();
  const auto parts_of = [&](const actors::Body* main) {
    Bodies parts;
    for (const actors::Body& body : bodies) {
      if (main && is_part_of(body, *main, actor_.length)) parts.push_back(&body);
    }
    return parts;
  };
  const actors::Body* main = nullptr;
  for (const actors::Body& body : bodies) {
    if (!actor_.box || gap_between(body.box, *actor_.box) > actor_.length / 4) continue;
    if (body.area < kRemnantArea * actor_.area || body.strength < kRemnantContrast) continue;
    if (!main || body.area > main->area) main = &body;
  }
  const Bodies own = parts_of(main);

  const actors::Body* other = nullptr;
  int own_moving = 0, most = kLeastMoving - 1;
  for (const actors::Body& body : bodies) {
    int moving = 0;
    each_pixel(body, [&](int x, int y) {
      moving += difference(picture(y, x), previous(y, x)) > threshold;
    });
    if (std::count(own.begin(), own.end(), &body)) {
      own_moving += moving;
    } else if (moving > most) {
      other = &body, most = moving;
    }
  }
  actor_.has_moved |= own_moving >= kLeastMoving;
  if (!other || most < 2 * own_moving) return stirs_ = 0, own;
  stirs_ = gap_between(other->box, stir_) <= length_of(other->box) ? stirs_ + 1 : 1;
  stir_ = other->box;
  const bool holds_on = main && actor_.has_moved;
  const bool replaces = holds_on
                            ? stirs_ >= kStirsToReplace && other->area >= kLikeArea * actor_.area
                            : stirs_ >= kStirsToArrive || is_an_arrival(*other, most);
  if (!replaces) return own;
  if (!actor_.has_moved) {  // What only stood out was not the actor, but a part of the scene.
    origin_.reset();
    for (const actors::Body* body : own) {
      for (const actors::Piece* piece : body->pieces) backdrop_->take_in(piece->runs, threshold);
    }
  }
  same = false, stirs_ = 0;
  actor_.has_moved = true, actor_.area = 0;
  return parts_of(other);
}

/// Whether something that has only just turned up is an actor, as after a cut.
bool Finder::is_an_arrival(const actors::Body& body, float moving) const {
  const bool alike =
      actor_.area > 0 && body.area >= kLikeArea * actor_.area && body.strength >= kLikeContrast;
  if (alike &&
      outline_of(body, backdrop_->picture(), backdrop_->scene(), signs_).is_real(kLikeOutline))
    return true;
  if (2 * moving < body.area || body.area < kLeastArea) return false;
  const std::optional<Standout> found = find_standout(backdrop_->picture());
  return found && gap_between(found->box, body.box) < 0;
}

Figure Finder::trace(const Bodies& bodies, int threshold, float seconds) {
  const Picture &picture = backdrop_->picture(), &scene = backdrop_->scene();
  std::vector<Dot> dots;
  dots.reserve(actor_.area);
  Histogram differences;
  Bounds box;
  for (const actors::Body* body : bodies) {
    box.add(body->box);
    each_pixel(*body, [&](int x, int y) {
      const int change = difference(picture(y, x), scene(y, x));
      differences.add(change);
      dots.push_back({x, y, std::min(float(change - threshold) / threshold, 1.f), float(change)});
    });
  }
  const float contrast = differences.quantile(kContrastQuantile);
  for (Dot& dot : dots) dot.shade = std::min(dot.shade / contrast, 1.f);

  const float rate = actor_.area > 0 ? 1 - std::exp(-seconds / kMemorySeconds) : 1;
  const auto remember = [&](float& known, float now) {
    known = std::max(now, known + rate * (now - known));
  };
  remember(actor_.length, length_of(box));
  remember(actor_.area, dots.size());
  remember(actor_.contrast, contrast);
  actor_.box = box;
  return Figure(std::move(dots));
}

}  // namespace logcov::figure
