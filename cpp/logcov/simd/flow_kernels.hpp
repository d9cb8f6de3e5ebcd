// The loops over pixels behind the optical flow.
#pragma once

#include <cstddef>
#include <cstdint>

#include "logcov/simd/kernel_table.hpp"

namespace logcov::simd {

/// The view is tiled with cells. A patch is the four cells around one corner.
constexpr int kCell = 4;
constexpr int kPatch = 2 * kCell;
/// The side of the squares in which a frame is turned into floats.
constexpr int kTile = 2 * kPatch;

/// Sixteen times a grey level.
using Sixteenths = std::int16_t;

/// The largest change in a cell, in grey levels.
struct Peak {
  int column, row;
  float change;
};

/// Writes the peaks that reach `least`, of the cells of one `row` up to the pixel `width`, and
/// returns their number. It reads whole tiles, or pairs of them for bytes, and may write one more.
template <class T>
using CellPeaks = int (*)(const T* a, std::ptrdiff_t a_stride, const T* b, std::ptrdiff_t b_stride,
                          int width, int row, T least, Peak* peaks);

/// Sums over a patch of the products of the image's gradient. Sums fill a whole vector, as the
/// processor stalls on reading one that was written in parts.
struct alignas(16) Structure {
  float xx, xy, yy, unused;
};

/// Sums over a patch of the error e between two images: e times the gradient, and e squared.
struct alignas(16) Mismatch {
  float x, y, squares, unused;
};

/// A patch of one image, and where it is looked for in another.
struct Match {
  const float *a, *b;
  float right, down;
};

/// Images are passed as a pointer to a pixel, with rows `stride` pixels apart. A kernel may read
/// one pixel beyond the area that it names. `right` and `down` are fractions of a pixel.
struct FlowKernels {
  /// How many of `count` pixels differ by more than `threshold`.
  int (*count_changed)(const std::uint8_t* a, const std::uint8_t* b, int count, int threshold);
  /// The sum of the squares of what `count` pixels differ by beyond `threshold`.
  int (*change_energy)(const std::uint8_t* a, const std::uint8_t* b, int count, int threshold);
  void (*widen)(const std::uint8_t* from, int count, Sixteenths* to);
  /// One row of a 3x3 binomial blur that repeats the row's ends. `scratch` has a value more at each
  /// end.
  void (*blur_row)(const std::uint8_t* above, const std::uint8_t* row, const std::uint8_t* below,
                   int count, Sixteenths* scratch, Sixteenths* to);
  void (*convert_tile)(const Sixteenths* from, std::ptrdiff_t stride, int rows, float* to);
  /// One row of `count` pixels at half size, rounded up to whole patches.
  void (*halve_row)(const float* from, std::ptrdiff_t stride, int count, float* to);
  void (*halve_frame_row)(const Sixteenths* from, std::ptrdiff_t stride, int count, float* to);
  CellPeaks<std::uint8_t> peaks_of_bytes;
  CellPeaks<Sixteenths> peaks_of_frames;
  CellPeaks<float> peaks_of_floats;
  /// The sum of the squared differences between two patches.
  int (*patch_squares)(const Sixteenths* a, const Sixteenths* b, std::ptrdiff_t stride);
  Structure (*structure)(const float* a, std::ptrdiff_t stride);
  Mismatch (*mismatch)(const float* a, const float* b, std::ptrdiff_t stride, float right,
                       float down);
  /// The same for many, in which one sum need not wait for the last.
  void (*mismatches)(const Match* matches, int count, std::ptrdiff_t stride, Mismatch* errors);
  /// Copies a patch, shifted by bilinear interpolation.
  void (*resample)(const float* from, std::ptrdiff_t stride, float right, float down, float* to);
};

LOGCOV_DECLARE_KERNELS(FlowKernels, flow_kernels)

}  // namespace logcov::simd
