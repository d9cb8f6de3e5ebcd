// A frame at the size at which the figure is looked for, and what its tracks say of it.
#pragma once

#include <optional>

#include "logcov/figure/picture.hpp"

namespace logcov::figure {

struct Reduced {
  /// Its pixels keep their places in the scene when the frame's window moves.
  explicit Reduced(const Frame& frame);

  Picture picture;
  Window window;  ///< In the picture's pixels.
  int factor;
};

/// The pixels that an actor with this box may cover.
Bounds bounds_of(const Box& box, const Picture& picture);
/// Keeps the signs of the pixels that the window gives to its actor.
Picture actors_signs(const Picture& signs, const Window& window);
/// From the actor to the nearest other one.
std::optional<Point> nearest_rival(const Window& window);

}  // namespace logcov::figure
