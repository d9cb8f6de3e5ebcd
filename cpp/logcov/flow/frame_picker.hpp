// Chooses the frames to take differences between, so that the frame rate does not matter.
#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "logcov/image.hpp"

namespace logcov::flow {

/// Passes over a frame that comes much less than a tick after the last one picked, and a frame
/// that repeats it, as a screen recorder's do. Longer holds are the RepeatRemover's to judge.
class FramePicker {
 public:
  /// A judgement: a lossy encoder touches up a repeat, but few pixels change by more than this.
  static constexpr int kTouchUp = 6;
  /// A judgement: real motion does not drop to a twentieth from one frame to the next.
  static bool is_repeat(double changed, double changed_before, double pixels) {
    return 20 * changed < changed_before && 500 * changed < pixels;
  }

  /// `time` is in microseconds. A window that has moved, or changed its size, repeats nothing.
  /// The pixels of a picked frame are borrowed, until `keep` or the next pick.
  bool picks(const ImageView& image, std::int64_t time, const Window& window = {});
  void keep();

 private:
  ImageView picked_{};
  std::vector<std::uint8_t> kept_;
  std::int64_t picked_time_ = 0;
  Window picked_window_;
  /// Pixels that changed between the last two frames picked.
  std::int64_t changed_ = std::numeric_limits<std::int64_t>::max();
};

}  // namespace logcov::flow
