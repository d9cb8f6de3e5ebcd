// Finds an actor that does not move, by frames from other times of its recording.
#pragma once

#include <optional>
#include <vector>

#include "logcov/figure/standout.hpp"

namespace logcov::figure {

/// Returns the actor of a first picture: what is missing from some of the `others`, or else what
/// stands out. What stays put in all of them while something else comes and goes is furniture.
std::optional<Standout> find_first(const Picture& picture, const std::vector<Picture>& others);

}  // namespace logcov::figure
