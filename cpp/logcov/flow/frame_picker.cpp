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
  const int pixels = image.width * image.height;
  const int rows = image.stride == image.width ? 1 : image.height, width = pixels / rows;
  if (picked_.size() == std::size_t(pixels) && window.lies_with(picked_window_)) {
    const auto count_changed = simd::flow_kernels().count_changed;
    std::int64_t changed = 0;
    for (int y = 0; y < rows; ++y)
      changed += count_changed(&picked_[y * width], image.row(y), width, kTouchUp);
    const bool repeats = is_repeat(changed, changed_, pixels);
    if (repeats && time - picked_time_ < kSlowInterval) return false;
    changed_ = changed;
  }
  picked_.resize(pixels);
  for (int y = 0; y < rows; ++y) std::copy_n(image.row(y), width, &picked_[y * width]);
  picked_time_ = time;
  picked_window_ = window;
  return true;
}

}  // namespace logcov::flow
