// The camera's own motion between two images: a pan, a zoom and a roll.
#pragma once

#include <optional>

#include "logcov/flow/patch.hpp"
#include "logcov/flow/plane.hpp"

namespace logcov::flow {

struct CameraMotion {
  Shift pan = Shift::Zero();  ///< Of the view's centre, in pixels.
  float zoom = 0;             ///< The relative growth.
  float roll = 0;             ///< In radians.

  /// The shift of the scene at `offset` pixels from the view's centre.
  Shift at(const Shift& offset) const {
    return pan + zoom * offset + roll * Shift(-offset.y(), offset.x());
  }
};

/// Whether enough of the view changes at all for the camera to have moved: a good part of it, and
/// most of what has texture. It is quick to tell. Both must be frames.
bool changes_widely(const Plane& from, const Plane& to);

/// The motion that most of the view shares. There is none if the camera is still, or if too
/// little of the view has texture to tell the scene from the actor.
std::optional<CameraMotion> estimate_camera(const Pyramid& from, const Pyramid& to);

/// `to` as a still camera would have seen it. What has left the view is taken from `from`.
Plane stabilise(const Plane& from, const Plane& to, const CameraMotion& camera);

}  // namespace logcov::flow
