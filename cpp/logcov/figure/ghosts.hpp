// Where a picture differs from the scene, something has either come, or gone and left a ghost.
#pragma once

#include <vector>

#include "logcov/figure/picture.hpp"

namespace logcov::figure {

/// An outline shows in the picture around an actor, and in the scene around a ghost.
struct Outline {
  float length = 0;
  float evidence = 0;  ///< The pixels of it that show in the picture, less those in the scene.

  void add(const actors::Piece& piece, const Picture& picture, const Picture& scene,
           const Picture& signs);
  bool is_real(float share) const { return evidence >= share * length; }
};

Outline outline_of(const actors::Body& body, const Picture& picture, const Picture& scene,
                   const Picture& signs);

/// Returns the pixels of a piece that are more like their surroundings now than they were in the
/// scene. This finds a ghost that is still joined to its actor, and in clutter that hides outlines.
std::vector<actors::Run> ghosts_in(const actors::Piece& piece, const Picture& picture,
                                   const Picture& scene, const Picture& signs);

}  // namespace logcov::figure
