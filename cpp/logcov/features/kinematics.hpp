// The flow and its derivatives at a pixel, in pixels and ticks.
#pragma once

#include <Eigen/Core>

#include "logcov/flow/motion.hpp"

namespace logcov {

/// u, v, ut, vt, ux, vx, uy, vy.
using Kinematics = Eigen::Array<float, 8, 1>;

/// Interpolates the flow and its derivatives, keeping the corners of the cell last asked for.
class KinematicsSampler {
 public:
  KinematicsSampler(const flow::Motion& motion, const flow::Motion& next)
      : now_(motion.flow),
        next_(next.flow),
        rate_(1 / motion.ticks),
        next_rate_(1 / next.ticks),
        mean_rate_(2 / (motion.ticks + next.ticks)) {}

  Kinematics at(int x, int y) {
    const int i = x / flow::kCell, j = y / flow::kCell;
    if (i != cell_.column || j != cell_.row) {
      cell_ = {i, j};
      origin_ = corner(i, j);
      across_ = corner(i + 1, j) - origin_;
      down_ = corner(i, j + 1) - origin_;
      twist_ = corner(i + 1, j + 1) - origin_ - across_ - down_;
    }
    const float right = (x - flow::kCell * i + 0.5f) / flow::kCell,
                below = (y - flow::kCell * j + 0.5f) / flow::kCell;
    return origin_ + right * across_ + below * (down_ + right * twist_);
  }

 private:
  Kinematics corner(int i, int j) const {
    const flow::Shift velocity = now_(i, j).shift * rate_;
    const flow::Shift dt = (next_.or_blank(i, j).shift * next_rate_ - velocity) * mean_rate_;
    const float slope = rate_ / (2 * flow::kCell);
    const flow::Shift dx = (now_(i + 1, j).shift - now_(i - 1, j).shift) * slope;
    const flow::Shift dy = (now_(i, j + 1).shift - now_(i, j - 1).shift) * slope;
    return {velocity.x(), velocity.y(), dt.x(), dt.y(), dx.x(), dx.y(), dy.x(), dy.y()};
  }

  const flow::FlowField &now_, &next_;
  float rate_, next_rate_, mean_rate_;  ///< Frames a tick.
  flow::Place cell_{-1, -1};
  Kinematics origin_ = Kinematics::Zero(), across_ = origin_, down_ = origin_, twist_ = origin_;
};

}  // namespace logcov
