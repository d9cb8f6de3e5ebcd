#pragma once

#include <cstddef>
#include <cstdint>

#include "logcov/window.hpp"

namespace logcov {

/// Longest side of a frame that the core takes. It keeps pixel sums inside 64-bit integers.
constexpr int kMaxFrameSide = 16384;

/// A borrowed 8-bit image. Pixels of a row are adjacent; rows are `stride` bytes apart.
struct ImageView {
  const std::uint8_t* pixels;
  int width;
  int height;
  std::ptrdiff_t stride;

  const std::uint8_t* row(int y) const { return pixels + y * stride; }
};

/// An image and the time at which it appears, in seconds.
struct Frame {
  ImageView image;
  double time;
  Window window = {};
};

}  // namespace logcov
