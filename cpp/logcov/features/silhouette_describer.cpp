#include "logcov/features/silhouette_describer.hpp"

#include <algorithm>
#include <iterator>
#include <limits>
#include <map>
#include <mutex>
#include <utility>

#include "logcov/features/flicker.hpp"

namespace logcov {
namespace {

using std::int64_t;
constexpr int64_t kTick = kMicrosecondsPerTick;
constexpr int64_t kLongestGapOfVersion1 = 1'100'000;
/// A shortcut, and a judgement: noise does not change a solid shape, whose spans have this many
/// pixels on average, by this much.
constexpr int kSolidSpan = 6;
constexpr double kBeyondNoise = 0.4;

/// A judgement: about a third of a millisecond of work.
constexpr int64_t kPixelsWorthAThread = 1 << 21;

int64_t nearest_tick(int64_t time) { return (time + kTick / 2) / kTick; }
int64_t round_up(int64_t value, int64_t unit) { return (value + unit - 1) / unit * unit; }

/// Traces the masks, and returns those that `repeats` lets through. It takes the chunks in order,
/// each as soon as it can, so that the other threads go on tracing meanwhile.
std::vector<Shot> trace(const std::vector<Frame>& frames, RepeatRemover& repeats,
                        const Execution& execution) {
  const ImageView& image = frames.front().image;
  const int64_t pixels = std::max<int64_t>(1, int64_t{image.width} * image.height);
  const int64_t grain = (kPixelsWorthAThread / pixels + 1) * Silhouette::kStreams;
  std::map<int64_t, std::vector<Silhouette::Shared>> waiting;
  std::mutex lock;
  int64_t next = 0;
  std::vector<Shot> shots;
  shots.reserve(frames.size());
  parallel_for(frames.size(), grain, execution, [&](int64_t begin, int64_t end) {
    std::vector<Silhouette::Shared> traced(end - begin);
    Silhouette::trace(&frames[begin], end - begin, traced.data());
    const std::lock_guard guard(lock);
    waiting[begin] = std::move(traced);
    while (auto chunk = waiting.extract(next)) {
      const auto first = frames.begin() + next;
      const int64_t count = chunk.mapped().size();
      for (Shot& shot : repeats.push({first, first + count}, std::move(chunk.mapped()))) {
        shots.push_back(std::move(shot));
      }
      next += count;
    }
  });
  return shots;
}

/// Into how many batches to split consecutive segments. Neighbouring batches both describe the
/// slices that they share, which favours few. Memory, Ctrl-C and idle threads favour many.
int64_t count_batches(int64_t segments, SegmentGrid grid, int64_t pixels, int threads) {
  constexpr int64_t kMostTicks = 256, kMostPixels = 1 << 26;  // Judgements.
  if (grid.step > grid.length) return segments;
  const int64_t most = std::max<int64_t>(1, std::min(kMostPixels / pixels, kMostTicks) / grid.step);
  const int64_t fewest = (segments + most - 1) / most, even = round_up(fewest, threads);
  const int64_t worthwhile = segments * grid.step * pixels / kPixelsWorthAThread;
  return std::max(fewest, std::min({even, worthwhile, segments}));
}

/// How far a silhouette has moved a `share` of the way to another. If it has not moved as one
/// piece, as when someone enters the view, the centroids say nothing and it stays.
Eigen::Array2d travel(const Silhouette& from, const Silhouette& to, double share) {
  const Eigen::Array2d way = to.centroid() - from.centroid();
  const bool alike = 2 * from.area() > to.area() && 2 * to.area() > from.area();
  const bool near = (way.abs() <= from.size().maxCoeff()).all();
  return way * (alike && near ? share : 0);
}

/// The travel that centring took out of some slices, as a share of their size, up to 1. Without
/// it, a rigid shape that slides would pass for a still one.
double hidden_travel(const TunnelSlice* slices, int count) {
  double share = 0;
  for (int i = 1; i < count; ++i) {
    const Eigen::Array2d way = (slices[i].shift - slices[0].shift).abs().cast<double>();
    share = std::max(share, (way / slices[0].silhouette->size().max(1).cast<double>()).maxCoeff());
  }
  return std::min(share, 1.0);
}

/// Takes out each lone empty mask: a segmenter misses an actor for a frame, but nobody leaves and
/// comes back so quickly.
void drop_blinks(std::vector<const Silhouette*>& shapes) {
  std::vector<const Silhouette*> kept;
  const auto is_empty = [&](std::size_t i) { return i < shapes.size() && shapes[i]->area() == 0; };
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    if (!is_empty(i) || is_empty(i - 1) || is_empty(i + 1)) kept.push_back(shapes[i]);
  }
  shapes = std::move(kept);
}

}  // namespace

SilhouetteDescriber::SilhouetteDescriber(SegmentGrid grid, bool centre, Version version)
    : grid_(grid),
      centre_(centre),
      version_(version),
      longest_gap_(version == Version::k1 ? kLongestGapOfVersion1 : kLongestGap),
      repeats_(version == Version::k1 ? RepeatRemover::Content::kAllReal
                                      : RepeatRemover::Content::kMasks) {
  grid.validate();
}

std::vector<Segment> SilhouetteDescriber::push(const std::vector<Frame>& frames,
                                               const Execution& execution) {
  require(!closed_, "the stream has been closed");
  if (frames.empty()) return {};
  if (held_.empty()) origin_ = to_microseconds(frames.front().time);
  RepeatRemover repeats = repeats_;
  std::vector<Mask> masks = joined(trace(frames, repeats, execution));
  const int64_t known_ticks = masks.back().time / kTick + 1;
  std::vector<Segment> segments = advance(std::move(masks), known_ticks, execution);
  repeats_ = std::move(repeats);
  return lulls_.decide(std::move(segments), next_start_);
}

std::vector<Segment> SilhouetteDescriber::close(double end) {
  const int64_t time = to_microseconds(end) - origin_;
  if (std::exchange(closed_, true) || held_.empty()) return {};
  std::vector<Mask> masks = joined(repeats_.close());
  const int64_t last = masks.back().time;
  const int64_t ticks = nearest_tick(std::clamp(time, last, last + longest_gap_));
  return lulls_.decide(advance(std::move(masks), ticks, {}), std::numeric_limits<int64_t>::max());
}

/// The masks that were held, and then these.
std::vector<SilhouetteDescriber::Mask> SilhouetteDescriber::joined(std::vector<Shot> shots) const {
  std::vector<Mask> masks = held_;
  masks.reserve(masks.size() + shots.size());
  for (Shot& shot : shots) {
    const bool after_break =
        !masks.empty() && !shot.after_repeats && shot.time - masks.back().time > longest_gap_;
    // A mask with no tick between its two neighbours will never be used.
    if (masks.size() >= 2 && (masks.end()[-2].time / kTick + 1) * kTick >= shot.time) {
      masks.pop_back();
    }
    masks.push_back({shot.time, after_break, int64_t{shot.image.width} * shot.image.height,
                     std::move(shot.silhouette)});
  }
  return masks;
}

/// Describes the segments within the first `known_ticks`, and keeps the masks that later ones need.
std::vector<Segment> SilhouetteDescriber::advance(std::vector<Mask> masks, int64_t known_ticks,
                                                  const Execution& execution) {
  const int threads = std::max(execution.threads, 1);
  std::vector<Batch> batches;
  int64_t start = next_start_;
  const Mask* const final = &masks.back();
  for (const Mask *first = masks.data(), *last = first; first <= final; first = ++last) {
    while (last != final && !last[1].after_break) ++last;
    const int64_t end = last == final ? known_ticks : nearest_tick(last->time) + 1;
    start = std::max(start, round_up(nearest_tick(first->time), grid_.step));
    // A lone mask cannot tell whether anything moves.
    if ((first == last && version_ != Version::k1) || start + grid_.length > end) continue;
    int64_t remaining = (end - grid_.length - start) / grid_.step + 1;
    for (int64_t n = count_batches(remaining, grid_, first->pixels, threads); n > 0; --n) {
      const int64_t segments = remaining / n;
      batches.push_back({start, segments, first, last});
      start += segments * grid_.step;
      remaining -= segments;
    }
  }

  std::vector<std::vector<Segment>> described(batches.size());
  parallel_for(batches.size(), 1, execution,
               [&](std::ptrdiff_t i, std::ptrdiff_t) { described[i] = describe(batches[i]); });
  std::vector<Segment> segments;
  for (std::vector<Segment>& batch : described) {
    std::move(batch.begin(), batch.end(), std::back_inserter(segments));
  }

  auto needed = masks.end() - 1;
  while (needed != masks.begin() && needed->time > start * kTick) --needed;
  if (needed != masks.begin()) --needed;  // The last mask's change is from the one before it.
  held_.assign(needed, masks.end());
  next_start_ = start;
  return segments;
}

std::vector<Segment> SilhouetteDescriber::describe(const Batch& batch) const {
  const auto is_after = [](int64_t time, const Mask& mask) { return time < mask.time; };
  const auto shown_at = [&](int64_t tick) {
    return std::upper_bound(batch.first + 1, batch.last + 1, tick * kTick, is_after) - 1;
  };
  std::vector<TunnelSlice> slices((batch.segments - 1) * grid_.step + grid_.length);
  const Mask* before = shown_at(batch.start);
  int64_t time = batch.start * kTick;
  for (TunnelSlice& slice : slices) {
    while (before != batch.last && before[1].time <= time) ++before;
    const Mask* after = before == batch.last || before->time >= time ? before : before + 1;
    const bool early = time - before->time <= after->time - time;
    const Mask *nearest = early ? before : after, *other = early ? after : before;
    const Silhouette& shape = *nearest->silhouette;
    Eigen::Array2d shift(0, 0);
    if (centre_) {
      shift = -shape.centroid();
    } else if (after->time - before->time > kTick * 9 / 8) {
      // Repeating a mask would turn steady travel into stops and jumps.
      const double share = double(time - nearest->time) / double(other->time - nearest->time);
      shift = travel(shape, *other->silhouette, share);
    }
    slice = {&shape, (shift + 0.5).floor().cast<int>()};
    time += kTick;
  }

  std::vector<Segment> segments = describe_tunnel(slices, grid_);
  const auto is_small = [](const Segment& segment) { return segment.count <= kTooFewPixels; };
  segments.erase(std::remove_if(segments.begin(), segments.end(), is_small), segments.end());
  std::vector<const Silhouette*> shapes;
  for (Segment& segment : segments) {
    if (centre_) {
      segment.change =
          std::max(segment.change, hidden_travel(&slices[segment.start], grid_.length));
    }
    shapes.clear();
    for (int i = 0; i < grid_.length; ++i) shapes.push_back(slices[segment.start + i].silhouette);
    segment.start += batch.start;
    if (version_ == Version::k1) continue;

    // A segment can lie between two slow masks, or after the last. It has the change between them.
    const int64_t final_tick = segment.start + grid_.length - 1;
    const Mask* to = shown_at(final_tick);
    to += to != batch.last && to->time < final_tick * kTick;
    if (to != batch.first && to->time - to[-1].time >= kSlowInterval) {
      shapes.insert(shapes.begin(), to[-1].silhouette.get());
      shapes.push_back(to->silhouette.get());
      // Half is about what a segment gets from a jump in its middle.
      segment.change = std::max(segment.change, share_changed(*shapes[0], *shapes.back()) / 2);
    }
    const std::size_t drawn = shapes.size();
    drop_blinks(shapes);
    const simd::Spans spans = shapes.back()->spans();
    const bool plain = shapes.size() == drawn && segment.change > kBeyondNoise &&
                       spans.pixels > kSolidSpan * (spans.last - spans.first);
    if (segment.change > 0 && !plain && !really_moves(shapes)) segment.change *= -1;
  }
  return segments;
}

}  // namespace logcov
