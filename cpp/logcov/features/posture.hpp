// The features of a figure's shape and shading. docs/posture.md defines them.
#pragma once

#include "logcov/covariance/covariance.hpp"
#include "logcov/figure/figure.hpp"

namespace logcov {

constexpr int kPostureFeatures = 11, kPostureTime = 2;

/// Sums them over the figure, in these axes, at the time 0. The count is the figure's area.
Covariance sum_posture(const figure::Figure& figure, const Eigen::Matrix2f& axes);

}  // namespace logcov
