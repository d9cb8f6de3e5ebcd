// Shares a body's pixels among the actors in it.
#pragma once

#include "logcov/actors/actor.hpp"

namespace logcov::actors {

/// Returns a sighting for each actor, whose centre is where it is expected.
///
/// Actors in contact are ellipses of their known sizes, which are moved and turned until together
/// they cover the body. They may overlap, so one that passes behind another keeps its course.
std::vector<Sighting> share(const Body& body, const std::vector<const Actor*>& actors,
                            const Comparison& view);

}  // namespace logcov::actors
