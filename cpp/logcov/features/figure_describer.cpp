#include "logcov/features/figure_describer.hpp"

#include <cmath>
#include <utility>

#include "logcov/features/posture.hpp"

namespace logcov {
namespace {

/// A judgement: a runner's step lasts about four looks.
constexpr int kTicksALook = 2;
/// In microseconds: a frame at 30 a second, less a container's rounding.
constexpr std::int64_t kOneMoreFrame = 30000;

Segment segment_of(std::int64_t start, const Covariance& sums, double pixels) {
  return {start, pixels, 0, sums.mean(), sums.scatter() / sums.count()};
}

}  // namespace

FigureDescriber::FigureDescriber(SegmentGrid grid, Options options,
                                 const std::vector<ImageView>& others)
    : grid_(grid), options_(options), finder_(others), meter_(options.top) {
  grid.validate();
}

FigureDescriber::Segments FigureDescriber::push(const std::vector<Frame>& frames) {
  Segments segments;
  for (const Frame& frame : frames) {
    if (!origin_) origin_ = to_microseconds(frame.time);
    const std::int64_t time = to_microseconds(frame.time) - *origin_;
    require(time > latest_, "the frames' times must increase");
    latest_ = time;
    if (!looks_.empty() && time - looks_.back().time >= kOneMoreFrame) {
      for (; next_start_ + grid_.length <= tick_of(looks_.back().time); next_start_ += grid_.step) {
        while (tick_of(looks_.front().time) < next_start_) looks_.pop_front();
        merge(next_start_, segments);
      }
    }
    if (looks_.empty() || tick_of(time) / kTicksALook > tick_of(looks_.back().time) / kTicksALook)
      look(frame, time);
  }
  return segments;
}

void FigureDescriber::look(const Frame& frame, std::int64_t time) {
  const std::int64_t since = looks_.empty() ? time : looks_.back().time;
  const float seconds = (time - since) / 1e6f;
  const std::optional<figure::Sighting> seen = finder_.find(frame, seconds);
  Look& it = looks_.emplace_back(Look{since, time});
  if (!seen) return;
  it.area = seen->figure.area * finder_.factor() * finder_.factor();
  const Eigen::Matrix2f axes =
      options_.top ? own_axes(*seen, frame.window, seconds) : Eigen::Matrix2f::Identity();
  // A posture changes slowly, so in a segment of the usual length every second look is enough.
  const int every = grid_.length >= 4 * kTicksALook ? 2 * kTicksALook : 1;
  const bool due = !seen->shift || tick_of(time) / every > tick_of(since) / every;
  if (options_.posture && due) it.posture = sum_posture(seen->figure, axes);
  if (!options_.travel) return;
  it.travel = meter_.measure(*seen, finder_.backdrop(), axes, seconds);
  const Eigen::Vector2d way = axes.transpose().cast<double>() * it.travel->mean().head<2>();
  if (!way.isZero(0)) it.way = way * std::sinh(way.norm()) / way.norm();
}

Eigen::Matrix2f FigureDescriber::own_axes(const figure::Sighting& seen, const Window& window,
                                          float seconds) {
  if (window.heading) return compass_.obey(*window.heading);
  const figure::Figure& figure = seen.figure;
  const figure::Point step = figure.trunk_centre - std::exchange(centre_, figure.trunk_centre);
  figure::Point pace = figure::Point::Zero();
  if (seen.shift) pace = (step - *seen.shift) / (figure.length * seconds);
  return compass_.turn(
      figure.trunk_elongation, [&](const figure::Point& axis) { return figure.skew(axis); }, pace,
      seconds * 1e6f / kMicrosecondsPerTick);
}

void FigureDescriber::merge(std::int64_t start, Segments& segments) const {
  Covariance posture(kPostureFeatures), travel(kTravelFeatures);
  double looks = 0, seen = 0, area = 0, weights = 0;
  Eigen::Vector2d way = Eigen::Vector2d::Zero();
  // In slow video a segment can fall between two looks. It then has the later one.
  for (const Look& look : looks_) {
    if (tick_of(look.since) >= start + grid_.length) break;
    ++looks, seen += look.area > 0, area += look.area;
    // Times count from each look in turn, which spares a copy of its sums.
    posture.shift(kPostureTime, double(look.since - look.time) / kMicrosecondsPerTick);
    if (look.posture) posture.merge(*look.posture);
    if (!look.travel || tick_of(look.time) <= start) continue;
    travel.merge(*look.travel);
    const double weight = look.travel->count() * (look.time - look.since);
    way += weight * look.way, weights += weight;
  }
  if (2 * seen <= looks) return;
  // Counts are the frame's own pixels in all of the segment's ticks, as the other blocks' are.
  const double pixels = area / looks * grid_.length;
  if (posture.count() > 0) {
    posture.shift(kPostureTime, -posture.mean()[kPostureTime]);
    segments.posture.push_back(segment_of(start, posture, pixels));
  }
  if (travel.count() > 0) {
    // Rocking to and fro gets an actor nowhere, so the mean speed is that of the mean velocity.
    travel.shift(kTravelSpeed, std::asinh(way.norm() / weights) - travel.mean()[kTravelSpeed]);
    segments.travel.push_back(segment_of(start, travel, pixels));
  }
}

}  // namespace logcov
