#include "logcov/windows/zoom.hpp"

#include <algorithm>

#include "logcov/error.hpp"
#include "logcov/shrink/shrink.hpp"

namespace logcov {
namespace {

/// Lengths of all that moves, in pixels of the shrunken view. In Weizmann's waving, enlarged, an
/// ordinary actor's arm is from 24 to 44. So between the two, only what travels is a small actor.
constexpr double kSmall = 24, kLarge = 56;
/// In its own lengths, how far an actor goes to have travelled. A judgement.
constexpr double kTravel = 1.5;
/// Judgements: the frames in a row that begin a zoom, and that end one. A codec scatters its noise
/// over the whole view for a few frames at a time.
constexpr int kToBegin = 3, kToEnd = 6;
/// Seconds between looks while a large actor moves, so that ordinary video costs no more. A
/// judgement.
constexpr double kDoze = 0.5;

}  // namespace

const std::optional<Cut>& Zoom::push(const Frame& frame) {
  if (frame.time < due_) return window_;
  if (const std::optional<Box> box = finder_.push(frame)) {
    const int width = frame.image.width, height = frame.image.height;
    const int factor = std::max(size_[0], size_[1]) / std::max(width, height);
    const double k = factor;
    follow(frame.time, {k * box->x, k * box->y, k * box->width, k * box->height},
           {{0, 0}, {width, height}, factor});
  }
  return window_;
}

const std::optional<Cut>& Zoom::shrink(const Frame& frame, int factor, bool limited,
                                       std::uint8_t* out) {
  const ImageView& whole = frame.image;
  require(whole.width == size_[0] && whole.height == size_[1], "expected a frame of the region");
  logcov::shrink(whole, 1, factor, limited, out);
  const int width = whole.width / factor, height = whole.height / factor;
  if (const std::optional<Cut>& cut = push({{out, width, height, width}, frame.time})) {
    const int k = cut->factor;
    require(cut->sides == std::array{width, height}, "the factor has changed");
    const std::uint8_t* corner = whole.row(cut->corner[1] * k) + cut->corner[0] * k;
    logcov::shrink({corner, width * k, height * k, whole.stride}, 1, k, limited, out);
  }
  return window_;
}

void Zoom::follow(double time, const Extents& box, const Cut& whole) {
  large_ = std::max(box[2], box[3]) > kLarge * whole.factor ? std::min(large_ + 1, kToEnd) : 0;
  if (0 < large_ && large_ < kToEnd) {
    small_ = 0;
    return;
  }
  // A pause is no sign that the actor has become smaller.
  const double length = length_.update(box, std::min(time - time_, 2 * kDoze));
  time_ = time;
  if (!start_) start_ = box;
  if (large_) due_ = time + kDoze, finder_ = {};
  if (length > kLarge * whole.factor) {
    window_.reset(), start_.reset(), small_ = 0;
    return;
  }
  const double gone = std::hypot(box[0] - (*start_)[0], box[1] - (*start_)[1]);
  const bool is_small = gone > kTravel * length || length <= kSmall * whole.factor;
  small_ = is_small ? std::min(small_ + 1, kToBegin) : 0;
  if (!window_ && small_ < kToBegin) return;
  const int factor = std::max(std::min(length_.factor(), whole.factor - 1), 1);
  if (!window_ || factor > window_->factor) window_ = Cut{{-1, 0}, whole.sides, factor};
  window_ = window_->aimed(box, size_);
}

}  // namespace logcov
