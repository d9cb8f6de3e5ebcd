#include "logcov/flow/plane.hpp"

#include <algorithm>
#include <thread>
#include <utility>

#include "logcov/error.hpp"

namespace logcov::flow {
namespace {

using simd::kTile;

Raster<Sixteenths> widened(const ImageView& image) {
  const auto widen = simd::flow_kernels().widen;
  Raster<Sixteenths> frame(image.width, image.height);
  for (int y = 0; y < image.height; ++y) widen(image.row(y), image.width, frame.at(0, y));
  return frame;
}

}  // namespace

Plane::Plane(Raster<float> floats) : floats_(std::move(floats)) { floats_.fill_border(); }

Plane::Plane(Raster<Sixteenths> frame)
    : floats_(frame.width(), frame.height()),
      frame_(std::move(frame)),
      tiles_(columns() * rows() + 1) {
  frame_->fill_border();
}

Plane::Plane(const ImageView& image) : Plane(widened(image)) {}

Plane Plane::blurred(const ImageView& image) {
  require(image.width <= kMaxFrameSide, "a frame's sides must be from 1 to 16384 pixels");
  const auto blur_row = simd::flow_kernels().blur_row;
  Raster<Sixteenths> frame(image.width, image.height);
  alignas(32) Sixteenths scratch[kTile + kMaxFrameSide + 1];
  for (int y = 0; y < image.height; ++y) {
    blur_row(image.row(std::max(y - 1, 0)), image.row(y),
             image.row(std::min(y + 1, image.height - 1)), image.width, scratch + kTile,
             frame.at(0, y));
  }
  return Plane(std::move(frame));
}

void Plane::make(int left, int top, int right, int bottom) const {
  const auto convert_tile = simd::flow_kernels().convert_tile;
  std::atomic<State>& lock = tiles_.back();
  while (lock.exchange(kMade, std::memory_order_acquire) == kMade) std::this_thread::yield();
  for (int j = top; j < std::min(bottom, rows()); ++j) {
    for (int i = left; i < std::min(right, columns()); ++i) {
      if (tile(i, j).load(std::memory_order_relaxed) != kUnmade) continue;
      const int x = kTile * i - kBorder, y = kTile * j - kBorder;
      convert_tile(frame_->at(x, y), stride(), std::min(kTile, height() + kBorder - y),
                   floats_.at(x, y));
      tile(i, j).store(kMade, std::memory_order_relaxed);
    }
  }
  tile(left, top).store(kReady, std::memory_order_release);
  lock.store(kUnmade, std::memory_order_release);
}

const Raster<float>& Plane::whole() const {
  if (frame_) make(0, 0, columns(), rows());
  return floats_;
}

Plane Plane::halved() const {
  const simd::FlowKernels& kernels = simd::flow_kernels();
  Raster<float> half((width() + 1) / 2, (height() + 1) / 2);
  for (int y = 0; y < half.height(); ++y) {
    if (frame_) {
      kernels.halve_frame_row(frame_->at(0, 2 * y), stride(), half.width(), half.at(0, y));
    } else {
      kernels.halve_row(floats_.at(0, 2 * y), stride(), half.width(), half.at(0, y));
    }
  }
  return Plane(std::move(half));
}

Plane Plane::overlaid(const Plane& other, int x, int y) const {
  Raster<Sixteenths> result(width(), height());
  // The outermost pixels of `other` are left out: the blur has mixed its border into them.
  const int left = std::max(x + 1, 0), right = std::min(x + other.width() - 1, width());
  for (int row = 0; row < height(); ++row) {
    std::copy_n(frame_->at(0, row), width(), result.at(0, row));
    if (row <= y || row >= y + other.height() - 1 || left >= right) continue;
    std::copy_n(other.frame_->at(left - x, row - y), right - left, result.at(left, row));
  }
  return Plane(std::move(result));
}

Pyramid::Pyramid(Plane base) : levels_(new Levels{std::move(base)}) {
  int side = std::min(levels_->base.width(), levels_->base.height());
  for (; side >= 3 * simd::kPatch; side = (side + 1) / 2) ++levels_->count;
}

const Plane& Pyramid::operator[](int level) const {
  Levels& it = *levels_;
  if (level == 0) return it.base;
  const std::lock_guard guard(it.lock);  // std::call_once would make a system call.
  it.halves.reserve(it.count - 1);
  while (static_cast<int>(it.halves.size()) < level)
    it.halves.push_back((it.halves.empty() ? it.base : it.halves.back()).halved());
  return it.halves[level - 1];
}

}  // namespace logcov::flow
