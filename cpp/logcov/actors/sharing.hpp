// Shares a body's pixels among the actors in it.
#pragma once

#include "logcov/actors/actor.hpp"

namespace logcov::actors {

/// Returns a sighting for each actor. Its centre must be where it is expected, and is moved into
/// the body if it has only now turned up among others.
///
/// Actors in contact are ellipses of their known sizes, which are moved and turned until together
/// they cover the body. They may overlap, so one that passes behind another keeps its course.
std::vector<Sighting> share(const Body& body, const std::vector<Actor*>& actors,
                            const Comparison& view);

}  // namespace logcov::actors
