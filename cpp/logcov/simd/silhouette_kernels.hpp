// The hot loops of the silhouette features. They visit only the foreground, a span at a time, and
// pack each feature's values for a frame side by side, in raster order. All of it is integer
// arithmetic, so every vector path gives the same bits.
#pragma once

#include <cstddef>
#include <cstdint>

#include "logcov/simd/kernel_table.hpp"

namespace logcov::simd {

/// Pixels in a full span. A kernel may touch this many values on either side of any buffer.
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

/// The widest vector's pixels.
constexpr int kLeastWidth = 32;

/// A mask of at least kLeastWidth, and a box that grows to hold its foreground.
struct Bounding {
  const std::uint8_t* pixels;
  std::ptrdiff_t stride;
  int width, height;
  Box box = {width, height, 0, 0};
};

/// Holds the widest row and its spills. Being fixed, it takes no register; being an odd number of
/// cache lines, it keeps the lines out of each other's cache sets.
constexpr std::ptrdiff_t kLinePitch = 16384 + 10 * kSpanPixels;

/// An image with background all round it. Pixel (x, y) is `values[origin + y * stride + x]`.
/// A pixel of the current slice holds `floor` plus the slices that it has lasted, from 1 to
/// kLongestRun. The floor rises by kFloorStep for each slice, so the earlier ones need no erasing.
/// All values are below 2^15.
struct Canvas {
  static constexpr int kLongestRun = 255, kFloorStep = kLongestRun + 1;
  std::uint16_t* values;
  std::ptrdiff_t origin, stride;
  std::uint16_t floor;
};

/// The rows of a frame's packed features, which lie `pitch` values apart. The caller fills `kOne`
/// with ones, so that its products with the others are their plain sums. The last two rows are not
/// stored here, since they depend on the segment.
struct TunnelRows {
  enum Row { kOne, kX, kY, kE, kW, kN, kS, kNE, kSW, kSE, kNW, kLater, kEarlier, kCount };
  std::uint16_t* values;
  std::ptrdiff_t pitch;
};

/// A square of sums of products: of the rows and, after them, of t.
using Sums = double (*)[TunnelRows::kCount + 1];

struct SilhouetteKernels {
  /// Finds the masks' boxes, reading them side by side.
  void (*bound)(Bounding* masks, int count);
  /// Sets a bit for each foreground pixel of the box, in rows of (right - left) / 64 + 1 words.
  void (*pack)(const Bounding& mask, std::uint64_t* bits);
  /// Writes the spans of some rows of those bits.
  Spans (*find_spans)(const std::uint64_t* bits, Box box, Span* spans);
  /// One step through time. Packs how long the spans' pixels had lasted, as the values `before`
  /// say, and paints them on the canvas. It only writes there, so no span waits for its neighbour.
  void (*carry)(Spans spans, const std::uint16_t* before, Canvas canvas, std::uint16_t* packed);
  /// Fills the rows kX to kNW, with x and y counted from (left, top). The spans are the canvas's
  /// current slice. `scratch` holds 12 * kLinePitch values.
  void (*measure)(Spans spans, Canvas canvas, int left, int top, std::uint16_t* scratch,
                  TunnelRows rows);
  /// Sets `sums[i][j]` to the product of the rows i and j, for i from kX to kNW and j <= i. No
  /// value exceeds `largest`. Of each pair of opposite directions, the second has no products with
  /// the first, with itself, or with kOne, kX and kY: they follow from the first's.
  void (*spatial_products)(TunnelRows rows, std::ptrdiff_t pixels, int largest, Sums sums);
  /// The same for kLater or kEarlier, whose values are the `runs` from `carry`, cut to `longest`.
  using Temporal = void (*)(TunnelRows rows, std::ptrdiff_t pixels, int largest,
                            const std::uint16_t* runs, int longest, Sums sums);
  Temporal later_products, earlier_products;
};

LOGCOV_DECLARE_KERNELS(SilhouetteKernels, silhouette_kernels)

}  // namespace logcov::simd
