// Overlapping segments of a video (section 5.3), on a grid of whole ticks of 1/25 s.
#pragma once

#include <Eigen/Core>
#include <cmath>
#include <cstdint>

#include "logcov/error.hpp"

namespace logcov {

constexpr std::int64_t kMicrosecondsPerTick = 40000;
/// Frames further apart than this many microseconds are a break in the video. A judgement: it takes
/// in a time-lapse of one frame a second, however unevenly the frames are stamped.
constexpr std::int64_t kLongestGap = 2'000'000;
/// From this many microseconds between frames, a limb can go and come back unseen. A judgement:
/// five frames a second, less a container's rounding.
constexpr std::int64_t kSlowInterval = 190'000;
/// A segment with this many selected pixels or fewer has no descriptor.
constexpr double kTooFewPixels = 50;

/// Version 1 of the features is kept for the models that were trained on it. It takes repeated
/// frames for real ones, allows for no slow camera or flickering mask, and bridges shorter gaps.
enum class Version { k1 = 1, k2 };

/// Times are whole microseconds inside the core, so the 25th hour is as exact as the first.
inline std::int64_t to_microseconds(double seconds) {
  require(std::abs(seconds) < 4e9, "a frame's time must be a finite number of seconds");
  return std::llround(seconds * 1e6);
}

/// The nearest tick: a container may round a frame's time down.
inline std::int64_t tick_of(std::int64_t time) {
  return (time + kMicrosecondsPerTick / 2 - 1) / kMicrosecondsPerTick;
}

/// Segment k covers the ticks [k * step, k * step + length). Tick 0 is the first frame's time.
struct SegmentGrid {
  static constexpr int kMaxTicks = 250;
  int length = 8;
  int step = 4;

  void validate() const {
    require(length >= 2 && length <= kMaxTicks, "a segment must last from 0.08 to 10 s");
    require(step >= 1 && step <= kMaxTicks, "the step must be from 0.04 to 10 s");
  }
};

/// The descriptor of one segment.
struct Segment {
  std::int64_t start;  ///< In ticks.
  double count;        ///< Selected pixels.
  double change;       ///< The share of those pixels that move, from 0 to 1.
  Eigen::VectorXd mean;
  Eigen::MatrixXd covariance;
};

}  // namespace logcov
