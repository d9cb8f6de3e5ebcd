#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "logcov/simd/flow_kernels.hpp"

namespace logcov::flow {

constexpr int kBorder = 8;

/// An image with a border that repeats its edge, so that patches need no bounds checks.
/// Rows are aligned and padded to whole tiles, so that a row's loop has no odd end.
template <class T>
class Raster {
 public:
  /// The pixels are not set: write them, then call `fill_border`.
  Raster(int width, int height)
      : width_(width),
        height_(height),
        stride_((width + simd::kTile - 1) / simd::kTile * simd::kTile + 2 * kBorder),
        storage_(new T[stride_ * (height + 2 * kBorder) + 64 / sizeof(T)]) {
    // Rows of words then start at a whole vector, and tiles of floats at a cache line.
    const auto address = reinterpret_cast<std::uintptr_t>(storage_.get() + kBorder);
    origin_ = storage_.get() + kBorder * (stride_ + 1) + (32 - address) % 64 / sizeof(T);
  }

  int width() const { return width_; }
  int height() const { return height_; }
  std::ptrdiff_t stride() const { return stride_; }
  T* at(int x, int y) { return origin_ + y * stride_ + x; }
  const T* at(int x, int y) const { return origin_ + y * stride_ + x; }

  void fill_border() {
    const int padded = static_cast<int>(stride_) - 2 * kBorder;
    for (int y = 0; y < height_; ++y) {
      const T first = *at(0, y), last = *at(width_ - 1, y);
      std::fill_n(at(-kBorder, y), kBorder, first);
      for (const int x : {width_, std::min(width_ + kBorder, padded), padded})
        std::fill_n(at(x, y), kBorder, last);
    }
    for (int y = 0; y < kBorder; ++y) {
      std::copy_n(at(-kBorder, 0), stride_, at(-kBorder, -1 - y));
      std::copy_n(at(-kBorder, height_ - 1), stride_, at(-kBorder, height_ + y));
    }
  }

 private:
  int width_;
  int height_;
  std::ptrdiff_t stride_;
  std::unique_ptr<T[]> storage_;
  T* origin_;
};

}  // namespace logcov::flow
