// What moved between two frames: the selected pixels, and the flow around them.
#pragma once

#include <vector>

#include "logcov/covariance/segment.hpp"
#include "logcov/flow/plane.hpp"
#include "logcov/flow/pyramidal_flow.hpp"
#include "logcov/window.hpp"

namespace logcov::flow {

enum class Method {
  /// The thesis: a pixel is selected if it changes by more than 10 grey levels a tick.
  kThesis,
  /// The camera's motion is removed, the threshold follows the noise and the contrast, and a
  /// change counts only where the flow explains it.
  kExtended,
};

/// A judgement: with fewer changed cells than this among the nine around it, a cell is a speck.
constexpr int kCluster = 3;

struct Pixel {
  int x;
  int y;
  float change;  ///< In grey levels, from the first frame to the second.
};

struct Motion {
  float ticks = 1;            ///< From the first frame to the second.
  int level = 0;              ///< Of the pyramid, in whose pixels `pixels` and `flow` are given.
  std::vector<Pixel> pixels;  ///< Those of one cell are adjacent.
  Grid<std::uint8_t> counts;  ///< Of the pixels in each cell.
  FlowField flow;
  Shift pan =
      Shift::Zero();  ///< The scene's shift that the camera caused, which `flow` is free of.

  /// The frame's pixels along one side of a pixel of `level`.
  int scale() const { return 1 << level; }
};

struct Extent {
  Eigen::Vector2d centroid;
  float radius;  ///< The root mean square distance from the centroid.
};

/// There must be some pixels.
Extent extent_of(const std::vector<Pixel>& pixels);

Pyramid prepare(const ImageView& image, Method method);

/// `window` is that of `from`, with which `to` must be aligned. Only its actor's pixels count.
Motion find_motion(const Pyramid& from, const Pyramid& to, float ticks, Method method,
                   const Window& window = {}, Version version = Version::k2);

/// The extended method for frames so far apart that the flow loses the actor: every strong change
/// counts, explained or not. Has no pixels unless a good many changed.
Motion find_leap(const Pyramid& from, const Pyramid& to, float ticks, const Window& window = {});

}  // namespace logcov::flow
