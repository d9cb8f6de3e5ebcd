// Matching one 8x8 patch between two images, as Lucas and Kanade do (IJCAI 1981).
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>

#include "logcov/flow/plane.hpp"
#include "logcov/simd/flow_kernels.hpp"

namespace logcov::flow {

using simd::kCell;
using simd::kPatch;
using Shift = Eigen::Vector2f;

/// A position between pixels.
struct Subpixel {
  const float* pixel;
  float right;
  float down;
};

/// Where the patch with top left (x, y) lies after `shift`, held inside the plane's border.
inline Subpixel locate(const Plane& plane, int x, int y, const Shift& shift) {
  // Counted from the border's corner, positions are not negative, so truncation is the floor.
  const auto hold = [](float position, int size) {
    return std::min(std::max(0.f, position + kBorder), float(size - 1 + kBorder));
  };
  const float left = hold(x + shift.x(), plane.width()), top = hold(y + shift.y(), plane.height());
  const int column = static_cast<int>(left), row = static_cast<int>(top);
  return {plane.at(column - kBorder, row - kBorder), left - column, top - row};
}

class Patch {
 public:
  /// The patch of `from` around the corner to the upper left of pixel (x, y).
  Patch(const simd::FlowKernels& kernels, const Plane& from, const Plane& to, int x, int y)
      : kernels_(&kernels),
        to_(&to),
        x_(x - kCell),
        y_(y - kCell),
        pixels_(from.at(x_, y_)),
        structure_(kernels.structure(pixels_, from.stride())) {}

  Shift corner() const { return Shift(x_ + kCell, y_ + kCell); }
  /// The sum of the squared gradient.
  float texture() const { return structure_.xx + structure_.yy; }

  simd::Match match(const Shift& shift) const {
    const Subpixel target = locate(*to_, x_, y_, shift);
    return {pixels_, target.pixel, target.right, target.down};
  }
  simd::Mismatch mismatch(const Shift& shift) const {
    const auto [a, b, right, down] = match(shift);
    return kernels_->mismatch(a, b, to_->stride(), right, down);
  }

  /// One Gauss-Newton step from `shift` on the squared error plus stiffness * |shift - anchor|^2.
  Shift step(const Shift& shift, const simd::Mismatch& error, const Shift& anchor,
             float stiffness) const {
    const float xx = structure_.xx + stiffness, xy = structure_.xy, yy = structure_.yy + stiffness;
    const Shift slope = Shift(error.x, error.y) + stiffness * (shift - anchor);
    const Shift change = Shift(yy * slope.x() - xy * slope.y(), xx * slope.y() - xy * slope.x()) *
                         (1 / (xx * yy - xy * xy));
    // The linear model of the image holds for about a pixel.
    // A clamp would compile to branches that are coin tosses.
    const auto held = [](float by) {
      return std::copysign(std::min(+kLongestStep, std::abs(by)), by);
    };
    return shift - Shift(held(change.x()), held(change.y()));
  }

 private:
  static constexpr float kLongestStep = 1.5f;

  const simd::FlowKernels* kernels_;
  const Plane* to_;
  int x_;
  int y_;
  const float* pixels_;
  simd::Structure structure_;
};

}  // namespace logcov::flow
