#include "logcov/features/flow_describer.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "logcov/features/flow_features.hpp"
#include "logcov/flow/persistence.hpp"

namespace logcov {
namespace {

constexpr int kFramesPerThread = 8;

double to_ticks(std::int64_t time) { return static_cast<double>(time) / kMicrosecondsPerTick; }

/// The nearest tick: a container may round a frame's time down.
std::int64_t tick_of(std::int64_t time) {
  return (time + kMicrosecondsPerTick / 2 - 1) / kMicrosecondsPerTick;
}

}  // namespace

FlowDescriber::FlowDescriber(SegmentGrid grid, flow::Method method) : grid_(grid), method_(method) {
  grid.validate();
}

int FlowDescriber::dimension() const { return flow_dimension(method_); }

std::vector<Segment> FlowDescriber::push(const std::vector<Frame>& frames,
                                         const Execution& execution) {
  // Worked on as a copy, so that refused frames leave no borrowed pixels behind.
  RepeatRemover repeats = repeats_;
  const std::vector<Shot> shots = repeats.push(frames);
  repeats_ = std::move(repeats);
  return describe(shots, execution);
}

std::vector<Segment> FlowDescriber::close(double /*end*/) { return describe(repeats_.close(), {}); }

std::vector<Segment> FlowDescriber::describe(const std::vector<Shot>& shots,
                                             const Execution& execution) {
  // Alone, a frame at a time stays in the cache. Threads need more to share.
  const std::size_t batch =
      execution.threads > 1 ? kFramesPerThread * std::min(execution.threads, 16) : 1;
  std::vector<Segment> segments;
  for (auto shot = shots.begin(); shot != shots.end();) {
    std::vector<Pending> fresh;
    for (; shot != shots.end() && fresh.size() < batch; ++shot) {
      const bool after_break = !shot->after_repeats && shot->time - latest_ > kLongestGap;
      latest_ = shot->time;
      if (!picker_.picks(shot->image, shot->time)) continue;
      fresh.push_back({shot->time, after_break, shot->image, {}, {}});
    }
    sum_pending(std::move(fresh), execution);
    collect_segments(segments);
  }
  return segments;
}

void FlowDescriber::sum_pending(std::vector<Pending> fresh, const Execution& execution) {
  const auto each = [&](std::ptrdiff_t first, std::ptrdiff_t last, auto work) {
    parallel_for(std::max<std::ptrdiff_t>(0, last - first), 1, execution,
                 [&](std::ptrdiff_t k, std::ptrdiff_t) { work(first + k); });
  };
  // Taken out while they are worked on, so that a cancelled call leaves nothing half done.
  std::vector<Pending> frames = std::exchange(pending_, {});
  const auto old = static_cast<std::ptrdiff_t>(frames.size());
  std::move(fresh.begin(), fresh.end(), std::back_inserter(frames));
  const auto count = static_cast<std::ptrdiff_t>(frames.size());

  each(old, count, [&](auto k) { frames[k].pyramid = flow::prepare(frames[k].image, method_); });
  each(std::max<std::ptrdiff_t>(old, 1), count, [&](auto k) {
    Pending& from = frames[k - 1];
    const auto ticks = static_cast<float>(to_ticks(frames[k].time - from.time));
    // Nothing moves across a break.
    const Pending& to = frames[k].after_break ? from : frames[k];
    from.motion = flow::find_motion(from.pyramid, to.pyramid, ticks, method_);
  });
  const std::ptrdiff_t ready = std::max<std::ptrdiff_t>(0, count - 2);
  std::vector<std::optional<Summed>> summed(ready);
  each(0, ready, [&](auto k) { summed[k] = sum_frame(frames[k], frames[k + 1]); });

  for (std::optional<Summed>& frame : summed) summed_.push_back(std::move(*frame));
  frames.erase(frames.begin(), frames.begin() + ready);
  pending_ = std::move(frames);
}

FlowDescriber::Summed FlowDescriber::sum_frame(const Pending& frame, const Pending& next) const {
  const auto summed = [&](const flow::Motion& motion, std::optional<double> lasting) {
    Covariance sums = sum_flow_features(frame.pyramid, motion, next.motion, method_);
    const double moving = lasting.value_or(sums.count());
    return Summed{frame.time, tick_of(moving > 0 ? next.time : frame.time), motion.pan,
                  std::move(sums), moving};
  };
  if (method_ == flow::Method::kThesis) return summed(frame.motion, std::nullopt);
  const double lasting = flow::count_lasting(frame.motion, next.motion);
  // Between slow frames a real actor turns back, or goes further than the flow can follow.
  if (lasting <= kTooFewPixels && next.time - frame.time >= kSlowInterval && !next.after_break) {
    const flow::Motion leap = flow::find_leap(frame.pyramid, next.pyramid, frame.motion.ticks);
    if (!leap.pixels.empty()) return summed(leap, std::nullopt);
  }
  return summed(frame.motion, lasting);
}

bool FlowDescriber::is_past(const Summed& frame, std::int64_t start) const {
  // In slow video a segment can fall between two frames. It then has the motion between them.
  return tick_of(frame.time) < start && frame.until < start + grid_.length;
}

void FlowDescriber::collect_segments(std::vector<Segment>& segments) {
  if (pending_.empty()) return;
  const std::int64_t frontier = tick_of(pending_.front().time);
  while (true) {
    while (!summed_.empty() && is_past(summed_.front(), next_start_)) summed_.pop_front();
    // Leap over the segments that end before the next frame, however long the gap is.
    const std::int64_t first = summed_.empty() ? frontier : tick_of(summed_.front().time);
    const std::int64_t empty = first - grid_.length - next_start_;
    if (empty >= 0) next_start_ += (empty / grid_.step + 1) * grid_.step;
    if (next_start_ + grid_.length > frontier) return;

    if (auto segment = merge_segment(next_start_)) segments.push_back(std::move(*segment));
    next_start_ += grid_.step;
  }
}

std::optional<Segment> FlowDescriber::merge_segment(std::int64_t start) const {
  Covariance merged(dimension());
  double lasting = 0;
  Eigen::Vector2d panned = Eigen::Vector2d::Zero();
  for (const Summed& frame : summed_) {
    if (is_past(frame, start)) continue;
    if (tick_of(frame.time) >= start + grid_.length) break;
    // Positions are those of the scene in the segment's first frame, and t counts from its start.
    Covariance sums = frame.sums;
    sums.shift(kFeatureX, -panned.x());
    sums.shift(kFeatureY, -panned.y());
    sums.shift(kFeatureT, to_ticks(frame.time - start * kMicrosecondsPerTick));
    merged.merge(sums);
    lasting += frame.lasting;
    panned += frame.pan.cast<double>();
  }
  if (lasting <= kTooFewPixels) return std::nullopt;
  return Segment{start, merged.count(), lasting / merged.count(), merged.mean(),
                 merged.covariance()};
}

}  // namespace logcov
