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
    if (i != cell_.column || j != cell_.row) enter(i, j);
    const float right = (x - flow::kCell * i + 0.5f) / flow::kCell,
                below = (y - flow::kCell * j + 0.5f) / flow::kCell;
    return origin_ + right * across_ + below * (down_ + right * twist_);
  }

 private:
  void enter(int i, int j) {
    // Cells come row by row, so most share two corners with the last.
    const bool follows = i == cell_.column + 1 && j == cell_.row;
    const Kinematics below = follows ? far_ : corner(i, j + 1);
    origin_ = follows ? beside_ : corner(i, j);
    cell_ = {i, j};
    beside_ = corner(i + 1, j), far_ = corner(i + 1, j + 1);
    across_ = beside_ - origin_;
    down_ = below - origin_;
    twist_ = far_ - origin_ - across_ - down_;
  }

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
  Kinematics beside_ = origin_, far_ = origin_;  ///< The cell's right corners.
};

}  // namespace logcov
