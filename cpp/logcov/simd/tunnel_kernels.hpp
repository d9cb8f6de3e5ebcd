// The hot loops of the silhouette features. They visit only the foreground, a span at a time, and
// pack each feature's values for a frame side by side, in raster order. A value is a Count of one
// or two bytes, with its top bit clear. All of it is integer arithmetic, so both sizes and every
// vector path give the same bits. A kernel may touch kWidestVector bytes on either side of a
// buffer.
#pragma once

#include <type_traits>

#include "logcov/simd/silhouette_kernels.hpp"

namespace logcov::simd {

/// Holds the widest row and its spills. Being fixed, it takes no register; being no whole number of
/// pages, it keeps the lines out of each other's cache sets.
constexpr std::ptrdiff_t kLinePitch = 16384 + 20 * kSpanPixels;

/// An image with background all round it. Pixel (x, y) is `values[origin + y * stride + x]`.
/// A pixel of the current slice holds `floor` plus the slices that it has lasted, from 1 to
/// `step` - 1. The floor rises by `step` for each slice, so the earlier ones need no erasing.
template <class Count>
struct Canvas {
  using Mark = std::make_signed_t<Count>;  // x86 has no unsigned comparison.
  static constexpr Mark kHighest = Count(-1) / 2, kLowest = -kHighest - 1;
  Mark* values;
  std::ptrdiff_t origin, stride;
  int floor, step;
};

struct Row {
  enum { kOne, kX, kY, kE, kW, kN, kS, kNE, kSW, kSE, kNW, kLater, kEarlier, kCount };
};

/// The rows of a frame's packed features, which lie `pitch` values apart. The caller fills `kOne`
/// with ones, so that its products with the others are their plain sums. The last two rows are not
/// stored here, since they depend on the segment.
template <class Count>
struct TunnelRows {
  Count* values;
  std::ptrdiff_t pitch;
};

/// A square of sums of products: of the rows and, after them, of t.
using Sums = double (*)[Row::kCount + 1];

struct TunnelKernels {
  template <class Count>
  struct Of {
    /// One step through time. Packs how long the spans' pixels had lasted, as the values `before`
    /// say, and paints them on the canvas. It only writes there, so no span waits for its
    /// neighbour.
    void (*carry)(Spans spans, const typename Canvas<Count>::Mark* before, Canvas<Count> canvas,
                  Count* packed);
    /// Fills the rows kX to kNW, with x and y counted from (left, top). The spans are the canvas's
    /// current slice. `scratch` holds 12 * kLinePitch values.
    void (*measure)(Spans spans, Canvas<Count> canvas, int left, int top, Count* scratch,
                    TunnelRows<Count> rows);
    /// Sets `sums[i][j]` to the product of the rows i and j, for i from kX to kNW and j <= i. No
    /// value exceeds `largest`. Of each pair of opposite directions, the second has no products
    /// with the first, with itself, or with kOne, kX and kY: they follow from the first's.
    void (*spatial_products)(TunnelRows<Count> rows, std::ptrdiff_t pixels, int largest, Sums sums);
    /// The same for kLater or kEarlier, whose values are the `runs` from `carry`, cut to `longest`.
    using Temporal = void (*)(TunnelRows<Count> rows, std::ptrdiff_t pixels, int largest,
                              const Count* runs, int longest, Sums sums);
    Temporal later_products, earlier_products;
  };
  Of<std::uint8_t> bytes;
  Of<std::uint16_t> words;
};

LOGCOV_DECLARE_KERNELS(TunnelKernels, tunnel_kernels)

}  // namespace logcov::simd
