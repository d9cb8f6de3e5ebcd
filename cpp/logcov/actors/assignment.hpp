// Decides which body each actor is in. Several may share one, and one may be in none.
#pragma once

#include "logcov/actors/actor.hpp"

namespace logcov::actors {

constexpr int kNowhere = -1;

/// A body at least this strong may be taken for an actor who was not just there. A judgement: a
/// shadow or a reflection is seldom this strong beside what casts it.
constexpr float kStrong = 0.4f;

/// Returns each actor's body, or kNowhere. The actors' centres are where they are expected.
/// It weighs the distances against how well the actors' areas add up to those of their bodies.
std::vector<int> assign(const std::vector<Actor>& actors, const std::vector<Body>& bodies);

}  // namespace logcov::actors
