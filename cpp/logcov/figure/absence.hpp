// Finds an actor that does not move, by frames from other times of its recording.
#pragma once

#include <optional>
#include <vector>

#include "logcov/figure/standout.hpp"

namespace logcov::figure {

/// Returns what is in the picture but not in some of the `others`, if anything is.
std::optional<Standout> find_by_absence(const Picture& picture, const std::vector<Picture>& others);

}  // namespace logcov::figure
