// The flow features of one frame's selected pixels, summed as they are made (eq. 3.1).
#pragma once

#include <optional>

#include "logcov/covariance/covariance.hpp"
#include "logcov/flow/motion.hpp"
#include "logcov/windows/compass.hpp"

namespace logcov {

/// The first three features of either method.
enum FlowFeature : int { kFeatureX, kFeatureY, kFeatureT };

int flow_dimension(flow::Method method);

/// `motion` leads from `frame` to the next frame, and `next` from there to the one after.
/// Everything is measured in the axes of `pose`, and positions count from its centre.
/// There are no sums if no pixel moves.
std::optional<Covariance> sum_flow_features(const flow::Pyramid& frame, const flow::Motion& motion,
                                            const flow::Motion& next, flow::Method method,
                                            const Pose& pose = {});

}  // namespace logcov
