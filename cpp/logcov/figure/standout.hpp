// What stands out from its surroundings in a single picture, for an actor that has not moved yet.
//
// The scene is guessed as the running median along each row, or for a lying body along each column.
// What differs from the guess, and is cut off from the picture's edge, stands out.
#pragma once

#include <optional>

#include "logcov/figure/picture.hpp"

namespace logcov::figure {

struct Standout {
  Picture scene;  ///< The picture with the thing painted out.
  Bounds box;
  float contrast;
  float score = 0;  ///< The higher, the surer.
};

/// Returns the one thing that stands out far more than any other, if there is one.
std::optional<Standout> find_standout(const Picture& picture);

/// Paints out whatever stands out in a box that is known to hold an actor.
Standout paint_out(const Picture& picture, const Bounds& box);

}  // namespace logcov::figure
