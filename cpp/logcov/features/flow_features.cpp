#include "logcov/features/flow_features.hpp"

#include <algorithm>
#include <cmath>

#include "logcov/features/kinematics.hpp"
#include "logcov/simd/feature_kernels.hpp"

namespace logcov {

using namespace simd::measured;

int flow_dimension(flow::Method method) {
  return method == flow::Method::kExtended ? simd::kExtendedFeatures : simd::kThesisFeatures;
}

std::optional<Covariance> sum_flow_features(const flow::Pyramid& frame, const flow::Motion& motion,
                                            const flow::Motion& next, flow::Method method,
                                            const Pose& pose) {
  const simd::FeatureKernels& kernels = simd::feature_kernels();
  const bool extended = method == flow::Method::kExtended;
  const std::vector<flow::Pixel>& pixels = motion.pixels;
  const int size = flow_dimension(method), total = static_cast<int>(pixels.size());
  std::optional<Covariance> sums;
  if (total == 0) return sums;

  const flow::Extent extent = flow::extent_of(pixels);
  const flow::Shift middle = extent.centroid.cast<float>();
  const flow::Plane& image = frame[motion.level];
  // The extended features leave out ut and vt, which an uneven frame rate spoils.
  KinematicsSampler sampler(motion, extended ? motion : next);
  // A pixel of a coarser level stands for scale * scale pixels of the frame.
  const float scale = static_cast<float>(motion.scale()), rate = 1 / motion.ticks;
  const Kinematics units{scale, scale, 1, 1, 1, 1, 1, 1};
  alignas(32) simd::Row rows[kCount] = {}, features[simd::kExtendedFeatures];
  for (int first = 0; first < total; first += simd::kBatch) {
    const int count = std::min(simd::kBatch, total - first);
    for (int i = 0; i < count; ++i) {
      const auto [x, y, change] = pixels[first + i];
      rows[kX][i] = scale * (x - middle.x());
      rows[kY][i] = scale * (y - middle.y());
      rows[kIt][i] = change * rate;
      const Kinematics kinematics = sampler.at(x, y) * units;
      for (int k = 0; k < kinematics.size(); ++k) rows[kU + k][i] = kinematics[k];
    }
    for (int i = 0; i < count && extended; ++i) {
      const float* grey = image.at(pixels[first + i].x, pixels[first + i].y);
      rows[kIx][i] = (grey[1] - grey[-1]) / 2;
      rows[kIy][i] = (grey[image.stride()] - grey[-image.stride()]) / 2;
    }
    if (pose.axes != Eigen::Matrix2f::Identity()) kernels.turn(rows, count, pose.axes.data());
    if (extended) {
      kernels.extended(rows, count, scale * extent.radius, features);
    } else {
      kernels.thesis(rows, count, features);
    }
    Eigen::VectorXd mean(size);
    Eigen::MatrixXd scatter(size, size);
    kernels.moments(features, size, count, mean.data(), scatter.data());
    if (scale > 1) scatter *= scale * scale;
    Covariance batch(double{scale} * scale * count, std::move(mean), std::move(scatter));
    if (sums) {
      sums->merge(batch);
    } else {
      sums = std::move(batch);
    }
  }
  const Eigen::Vector2d centroid = scale * (extent.centroid.array() + 0.5) - 0.5;
  const Eigen::Vector2d offset = pose.axes.cast<double>() * (centroid - pose.centre.cast<double>());
  sums->shift(kFeatureX, offset.x());
  sums->shift(kFeatureY, offset.y());
  return sums;
}

}  // namespace logcov
