// The hot loops that turn a mask into bits and into runs of pixels.
#pragma once

#include <cstddef>
#include <cstdint>

#include "logcov/simd/kernel_table.hpp"

namespace logcov::simd {

/// Pixels in a full span.
constexpr int kSpanPixels = 16;

/// Up to kSpanPixels pixels of a horizontal run of foreground, from (x, y) eastwards.
struct Span {
  std::int16_t x, y;
  std::int16_t west;  ///< Pixels of the run before x.
  std::int16_t rest;  ///< Pixels of the run from x on.
};

struct Spans {
  const Span* first;
  const Span* last;  ///< One past the end.
  std::ptrdiff_t pixels;
};

/// The pixels from (left, top) up to, but without, (right, bottom).
struct Box {
  int left, top, right, bottom;
};

/// In bytes.
constexpr int kWidestVector = 32;

/// A mask that is at least as wide as that, and a box that grows to hold its foreground.
struct Bounding {
  const std::uint8_t* pixels;
  std::ptrdiff_t stride;
  int width, height;
  Box box = {width, height, 0, 0};
};

struct SilhouetteKernels {
  /// Finds the masks' boxes, reading them side by side.
  void (*bound)(Bounding* masks, int count);
  /// Sets a bit for each foreground pixel of the box, in rows of (right - left) / 64 + 1 words.
  void (*pack)(const Bounding& mask, std::uint64_t* bits);
  /// Writes the spans of some rows of those bits.
  Spans (*find_spans)(const std::uint64_t* bits, Box box, Span* spans);
};

LOGCOV_DECLARE_KERNELS(SilhouetteKernels, silhouette_kernels)

}  // namespace logcov::simd
