#include "logcov/windows/framer.hpp"

#include <algorithm>

#include "logcov/error.hpp"
#include "logcov/image.hpp"
#include "logcov/shrink/shrink.hpp"

namespace logcov {
namespace {

/// The length to which a larger actor is shrunk: about that of the people in Weizmann and KTH.
constexpr double kActorPixels = 100;
// Judgements. A window's side, in lengths of the actor: most of it must be scene, from which the
// noise is measured. It is made anew when the actor has grown or shrunk by more than the slack.
constexpr double kRoom = 2.6, kSlack = 1.4, kSmallestSide = 64;
/// Seconds. A judgement: an actor that folds its arms, or curls up, keeps its window for a while.
constexpr double kHalfLife = 3;
// Judgements: another actor that covers this share of the box spoils the view, and one that stays
// for longer than this many seconds is no passer-by, but a part of what is going on.
constexpr double kSpoilingShare = 0.1, kPassingSeconds = 2;
// The numbers of `actors::State`.
constexpr std::uint8_t kSeen = 0, kAway = 2, kLost = 3;

/// The area that two boxes share. An absent actor shares none.
double overlap(const Extents& a, const Extents& b) {
  if (std::isnan(a[0] + a[1] + a[2] + a[3] + b[0] + b[1] + b[2] + b[3])) return 0;
  const auto side = [&](int i) {
    return std::max(std::min(a[i] + a[i + 2], b[i] + b[i + 2]) - std::max(a[i], b[i]), 0.0);
  };
  return side(0) * side(1);
}

Extents extents(int x, int y, int width, int height) {
  return {double(x), double(y), double(width), double(height)};
}

}  // namespace

Cut Cut::aimed(const Extents& box, const std::array<int, 2>& size) const {
  require(factor >= 1 && std::isfinite(box[0] + box[1] + box[2] + box[3]), "expected a finite box");
  const double reach = Window::kReach * std::max(box[2], box[3]) / factor;
  Cut centred = *this;
  bool holds = true;
  for (const int axis : {0, 1}) {
    const double low = box[axis] / factor, length = box[axis + 2] / factor;
    const int limit = std::max(size[axis] / factor, 1), side = std::min(sides[axis], limit);
    const int first = corner[axis], last = first + side;
    holds = holds && side == sides[axis] && first >= 0 && first <= std::max(low - reach, 0.0) &&
            last <= limit && last >= std::min<double>(low + length + reach, limit);
    const double middle = std::nearbyint(low + (length - side) / 2);
    centred.corner[axis] = static_cast<int>(std::clamp<double>(middle, 0, limit - side));
    centred.sides[axis] = side;
  }
  return holds ? *this : centred;
}

double Length::update(const Extents& box, double seconds) {
  return pixels_ = std::max({box[2], box[3], pixels_ * std::exp2(-seconds / kHalfLife)});
}

int Length::factor() const {
  return int(std::clamp<double>(std::nearbyint(pixels_ / kActorPixels), 1, kMaxShrinkFactor));
}

Framer::Framer(int own, const std::array<int, 4>& region, const std::array<int, 2>& view,
               bool shrinks)
    : own_(own), region_(region), view_(view), shrinks_(shrinks) {}

std::vector<Framer::Stay> Framer::push(const Whereabouts& seen) {
  require(own_ >= 0 && own_ < seen.actors, "there is no such actor");
  const auto [left, top, width, height] = region_;
  std::vector<Stay> stays;
  std::vector<Extents> boxes(seen.actors);
  const float* given = seen.boxes;
  for (int frame = 0; frame < seen.frames; ++frame) {
    for (Extents& box : boxes)
      box = {given[0] - left, given[1] - top, given[2], given[3]}, given += 4;
    const Extents& box = boxes[own_];
    const std::ptrdiff_t own = std::ptrdiff_t{frame} * seen.actors + own_;
    std::uint8_t state = seen.states[own] < kAway ? kSeen : seen.states[own];
    // Tracks that leave the picture say nothing of it, but an actor may well leave a crop.
    if (!(overlap(box, extents(0, 0, width, height)) > 0)) {
      const bool in_view = overlap(box, extents(-left, -top, view_[0], view_[1])) > 0;
      state = std::max(state, in_view || std::isnan(box[0]) ? kAway : kLost);
    }
    note_cover(boxes, seen.times[frame]);
    if (state == kSeen) follow(box, seen.times[frame]);
    const Stay* last = stays.empty() ? nullptr : &stays.back();
    if (!last || last->state != state || last->cut.corner != cut_.corner ||
        last->cut.sides != cut_.sides || last->cut.factor != cut_.factor) {
      stays.push_back({0, state, cut_, {}});
    }
    stays.back().stop = frame + 1;
    if (state == kSeen) stays.back().places.push_back(places(boxes, seen.headings[own]));
  }
  return stays;
}

double Framer::hidden(double start, double end) {
  while (!covers_.empty() && covers_.front().first < start) covers_.pop_front();
  double most = 0;
  for (auto cover = covers_.begin(); cover != covers_.end() && cover->first <= end; ++cover) {
    most = std::max(most, cover->second);
  }
  return most;
}

void Framer::follow(const Extents& box, double time) {
  const double length = length_.update(box, time - std::exchange(time_, time));
  if (length < made_for_ / kSlack || length > made_for_ * kSlack) {
    const int factor = shrinks_ ? std::min({length_.factor(), region_[2], region_[3]}) : 1;
    const double room = std::ceil(kRoom * length / factor);
    const int side = static_cast<int>(std::clamp<double>(room, kSmallestSide, kMaxFrameSide));
    cut_ = {{-1, -1}, {side, side}, factor}, made_for_ = length;
  }
  cut_ = cut_.aimed(box, {region_[2], region_[3]});
}

void Framer::note_cover(const std::vector<Extents>& boxes, double time) {
  const Extents& own = boxes[own_];
  double area = 0;
  for (const Extents& box : boxes) area += &box == &own ? 0 : overlap(box, own);
  if (area == 0 || clear_at_ == -INFINITY) clear_at_ = time;
  if (area > 0 && time - clear_at_ <= kPassingSeconds) {
    covers_.emplace_back(time, std::min(area / (own[2] * own[3]) / kSpoilingShare, 1.0));
  }
}

std::vector<std::array<float, 4>> Framer::places(const std::vector<Extents>& boxes,
                                                 float heading) const {
  const int factor = cut_.factor, x = cut_.corner[0] * factor, y = cut_.corner[1] * factor;
  const Extents window = extents(x, y, cut_.sides[0] * factor, cut_.sides[1] * factor);
  const Extents &own = boxes[own_], *nearest = nullptr;
  double least = INFINITY;
  for (const Extents& box : boxes) {
    const double across = box[0] - own[0] + (box[2] - own[2]) / 2;
    const double down = box[1] - own[1] + (box[3] - own[3]) / 2;
    const double apart = across * across + down * down;
    if (&box != &own && apart < least) least = apart, nearest = &box;
  }
  std::vector<std::array<float, 4>> rows{
      {float(cut_.corner[0]), float(cut_.corner[1]), float(factor), heading}};
  const auto add = [&](const Extents& box) {
    rows.push_back({float((box[0] - x) / factor), float((box[1] - y) / factor),
                    float(box[2] / factor), float(box[3] / factor)});
  };
  add(own);
  for (const Extents& box : boxes) {
    if (&box != &own && (&box == nearest || overlap(box, window) > 0)) add(box);
  }
  return rows;
}

}  // namespace logcov
