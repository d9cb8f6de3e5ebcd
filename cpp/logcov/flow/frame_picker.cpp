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
  const bool first = picked_.empty();
  if (!first && time - picked_time_ < kShortestInterval) return false;
  // Packed, the frame is one long row, with no ends of rows for the vector loop to finish.
  const std::ptrdiff_t width = image.width, pixels = width * image.height;
  offered_.resize(pixels);
  const int rows = image.stride == width ? 1 : image.height;
  for (int y = 0; y < rows; ++y) std::copy_n(image.row(y), pixels / rows, &offered_[y * width]);
  if (offered_.size() == picked_.size() && window.lies_with(picked_window_)) {
    const std::int64_t changed = simd::flow_kernels().count_changed(
        picked_.data(), offered_.data(), static_cast<int>(pixels), kTouchUp);
    const bool repeats = is_repeat(changed, changed_, pixels);
    if (repeats && time - picked_time_ < kSlowInterval) return false;
    changed_ = changed;
  }
  picked_.swap(offered_);
  picked_time_ = time;
  picked_window_ = window;
  return true;
}

}  // namespace logcov::flow
