#include "logcov/features/flow_describer.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "logcov/features/flow_features.hpp"
#include "logcov/flow/persistence.hpp"

namespace logcov {
namespace {

constexpr int kFramesPerThread = 8;
constexpr float kLongestTicksOfVersion1 = 26;

double to_ticks(std::int64_t time) { return static_cast<double>(time) / kMicrosecondsPerTick; }

}  // namespace

FlowDescriber::FlowDescriber(SegmentGrid grid, flow::Method method, View view, Version version)
    : grid_(grid),
      method_(method),
      view_(view),
      version_(version),
      repeats_(version == Version::k1 ? RepeatRemover::Content::kAllReal
                                      : RepeatRemover::Content::kFootage) {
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
  // Taken out, so that a cancelled call leaves no borrowed pixels behind.
  flow::FramePicker picker = std::exchange(picker_, {});
  std::vector<Segment> segments;
  for (auto shot = shots.begin(); shot != shots.end();) {
    std::vector<Pending> fresh;
    for (; shot != shots.end() && fresh.size() < batch; ++shot) {
      const bool after_break = !shot->after_repeats && shot->time - latest_ > kLongestGap;
      latest_ = shot->time;
      if (!picker.picks(shot->image, shot->time, shot->window)) continue;
      fresh.push_back({shot->time, after_break, shot->image, shot->window});
    }
    sum_pending(std::move(fresh), execution);
    collect_segments(segments);
  }
  picker.keep();
  picker_ = std::move(picker);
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
  each(std::max<std::ptrdiff_t>(old, 1), count,
       [&](auto k) { frames[k - 1].motion = motion_between(frames[k - 1], frames[k], false); });
  const std::ptrdiff_t ready = std::max<std::ptrdiff_t>(0, count - 2);
  for (std::ptrdiff_t k = 0; k < ready && view_ == View::kTop; ++k) {
    frames[k].pose = compass_.read(frames[k].pyramid[0], frames[k].window, frames[k].motion);
  }
  std::vector<Summed> summed(ready);
  each(0, ready, [&](auto k) { summed[k] = sum_frame(frames[k], frames[k + 1]); });

  std::move(summed.begin(), summed.end(), std::back_inserter(summed_));
  frames.erase(frames.begin(), frames.begin() + ready);
  pending_ = std::move(frames);
}

flow::Motion FlowDescriber::motion_between(const Pending& from, const Pending& to,
                                           bool leaps) const {
  const auto ticks = static_cast<float>(to_ticks(to.time - from.time));
  const auto find = [&](const flow::Pyramid& later) {
    return leaps ? flow::find_leap(from.pyramid, later, ticks, from.window)
                 : flow::find_motion(from.pyramid, later, ticks, method_, from.window, version_);
  };
  // Nothing moves across a break, nor between pixels of two sizes.
  const bool broken = version_ == Version::k1 ? ticks > kLongestTicksOfVersion1 : to.after_break;
  if (broken || from.window.scale != to.window.scale) return find(from.pyramid);
  if (from.lies_with(to)) return find(to.pyramid);
  const int x = to.window.x - from.window.x, y = to.window.y - from.window.y;
  flow::Motion motion = find(flow::Pyramid(from.pyramid[0].overlaid(to.pyramid[0], x, y)));
  motion.pan -= flow::Shift(x, y);
  return motion;
}

FlowDescriber::Summed FlowDescriber::sum_frame(const Pending& frame, const Pending& next) const {
  const auto summed = [&](const flow::Motion& motion, std::optional<double> lasting) {
    // The flows of two windows do not line up, so there the flow counts as steady.
    const flow::Motion& later = frame.lies_with(next) ? next.motion : motion;
    auto sums = sum_flow_features(frame.pyramid, motion, later, method_, frame.pose);
    const double moving = lasting.value_or(sums ? sums->count() : 0);
    return Summed{frame.time, tick_of(moving > 0 ? next.time : frame.time),
                  motion.pan, frame.window.scale,
                  frame.pose, std::move(sums),
                  moving};
  };
  if (method_ == flow::Method::kThesis) return summed(frame.motion, std::nullopt);
  const double lasting = flow::count_lasting(frame.motion, next.motion);
  // Between slow frames a real actor turns back, or goes further than the flow can follow.
  const bool slow = version_ != Version::k1 && next.time - frame.time >= kSlowInterval;
  if (slow && lasting <= kTooFewPixels) {
    const flow::Motion leap = motion_between(frame, next, true);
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
  // Pixels of two sizes do not mix. The frames of the size that saw most stand for the segment.
  struct Run {
    std::deque<Summed>::const_iterator first, end;
    double lasting = 0;
  };
  Run run{summed_.end(), summed_.end()}, best = run;
  for (auto frame = summed_.begin(); frame != summed_.end(); ++frame) {
    if (is_past(*frame, start)) continue;
    if (tick_of(frame->time) >= start + grid_.length) break;
    if (run.first == summed_.end() || run.first->scale != frame->scale) run = {frame, frame};
    run.end = std::next(frame), run.lasting += frame->lasting;
    if (run.lasting > best.lasting || run.first == best.first) best = run;
  }
  if (best.lasting <= kTooFewPixels) return std::nullopt;

  Covariance merged(dimension());
  std::optional<Covariance> sums;  // Out here, its memory is used again.
  Eigen::Vector2d origin = Eigen::Vector2d::Zero();
  for (auto frame = best.first; frame != best.end; ++frame) {
    if (is_past(*frame, start)) continue;
    // Positions are those of the scene in the segment's first frame, and t counts from its start.
    // From the top they count from where the actor then was, along the axes that it now has.
    const Eigen::Vector2d centre = frame->pose.centre.cast<double>();
    if (view_ == View::kTop && merged.count() == 0) origin = centre;
    const Eigen::Vector2d offset = frame->pose.axes.cast<double>() * (centre - origin);
    if (frame->sums) {
      sums = frame->sums;
      sums->shift(kFeatureX, offset.x());
      sums->shift(kFeatureY, offset.y());
      sums->shift(kFeatureT, to_ticks(frame->time - start * kMicrosecondsPerTick));
      merged.merge(*sums);
    }
    origin += frame->pan.cast<double>();
  }
  return Segment{start, merged.count(), best.lasting / merged.count(), merged.mean(),
                 merged.covariance()};
}

}  // namespace logcov
