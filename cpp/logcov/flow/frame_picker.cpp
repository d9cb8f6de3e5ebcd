#include "logcov/flow/frame_picker.hpp"

#include <algorithm>

#include "logcov/covariance/segment.hpp"
#include "logcov/simd/flow_kernels.hpp"

namespace logcov::flow {
namespace {

/// In microseconds. Faster video is thinned to between 19 and 38 frames a second: a
/// judgement, which leaves 30 frames a second alone.
constexpr std::int64_t kShortestInterval = 26000;

}  // namespace

bool FramePicker::picks(const ImageView& image, std::int64_t time, const Window& window) {
  const bool first = !picked_.pixels;
  if (!first && time - picked_time_ < kShortestInterval) return false;
  if (image.width == picked_.width && image.height == picked_.height &&
      window.lies_with(picked_window_)) {
    // Packed, the frame is one long row, with no ends of rows for the vector loop to finish.
    const int pixels = image.width * image.height;
    const int rows =
        image.stride == image.width && picked_.stride == image.width ? 1 : image.height;
    const auto count_changed = simd::flow_kernels().count_changed;
    std::int64_t changed = 0;
    for (int y = 0; y < rows; ++y)
      changed += count_changed(picked_.row(y), image.row(y), pixels / rows, kTouchUp);
    const bool repeats = is_repeat(changed, changed_, pixels);
    if (repeats && time - picked_time_ < kSlowInterval) return false;
    changed_ = changed;
  }
  picked_ = image;
  picked_time_ = time;
  picked_window_ = window;
  return true;
}

void FramePicker::keep() {
  if (picked_.pixels == kept_.data()) return;
  const int width = picked_.width;
  kept_.resize(std::size_t(width) * picked_.height);
  for (int y = 0; y < picked_.height; ++y) std::copy_n(picked_.row(y), width, &kept_[y * width]);
  picked_ = {kept_.data(), width, picked_.height, width};
}

}  // namespace logcov::flow
