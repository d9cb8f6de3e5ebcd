// From what was measured at each selected pixel to the sums of its flow features.
#pragma once

#include "logcov/simd/kernel_table.hpp"

namespace logcov::simd {

/// Pixels are handled in batches. A table has one row of this length for each quantity.
constexpr int kBatch = 256;
using Row = float[kBatch];

/// The rows of measurements. Positions count from the centroid of the frame's selected pixels.
/// Differences in time are for one tick.
namespace measured {
enum : int { kX, kY, kIt, kU, kV, kUt, kVt, kUx, kVx, kUy, kVy, kIx, kIy, kCount };
}

/// Every set of features starts with x, y and t. Within one frame, t is 0.
constexpr int kThesisFeatures = 12;
constexpr int kExtendedFeatures = 24;

/// Kernels may read and write a row up to the next multiple of 8 beyond `count`.
struct FeatureKernels {
  /// Takes every vector, and both sides of the flow's gradient, into other axes: a 2x2 matrix, by
  /// columns.
  void (*turn)(Row* measurements, int count, const float* axes);
  void (*thesis)(const Row* measurements, int count, Row* features);
  /// `radius` is the root mean square distance of the frame's selected pixels from their centroid.
  void (*extended)(const Row* measurements, int count, float radius, Row* features);
  /// Centres `features` in place, and writes their mean and their (size, size) scatter.
  void (*moments)(Row* features, int size, int count, double* mean, double* scatter);
};

LOGCOV_DECLARE_KERNELS(FeatureKernels, feature_kernels)

}  // namespace logcov::simd
