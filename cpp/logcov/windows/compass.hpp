// Which way an actor faces, seen from above. Whatever it finds turns with the picture.
//
// The body is what stands out from a ring around it. Its long axis is the heading's line. The front
// is the blunt end, or the end that leads, and it does not change ends on one frame's evidence.
#pragma once

#include <Eigen/Core>
#include <functional>

#include "logcov/flow/motion.hpp"
#include "logcov/window.hpp"

namespace logcov {

/// The actor's own axes, in which it faces up. The default is the picture's.
struct Pose {
  flow::Shift centre = flow::Shift::Zero();
  Eigen::Matrix2f axes = Eigen::Matrix2f::Identity();  ///< Takes a vector into them.
};

class Compass {
 public:
  /// Takes consecutive frames. A heading that the window gives is obeyed. Without the actor's box,
  /// the body is looked for around the pixels that move.
  Pose read(const flow::Plane& image, const Window& window, const flow::Motion& motion);

  /// The same for a body that has been found already, `ticks` after the last. Returns the axes.
  /// `elongation` lies along twice its axis's angle, and `skew` is positive in a direction towards
  /// which it tapers.
  Eigen::Matrix2f turn(const flow::Shift& elongation,
                       const std::function<float(const flow::Shift&)>& skew,
                       const flow::Shift& lengths_a_second, float ticks);
  Eigen::Matrix2f obey(float heading);

 private:
  Eigen::Matrix2f axes() const;

  flow::Shift forward_{0, -1};
  float belief_ = 0;  ///< The evidence so far that `forward_` is the front.
};

}  // namespace logcov
