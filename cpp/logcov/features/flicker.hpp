// Tells an actor's motion from a segmenter's noise: stray pixels, pinholes and a flickering edge.
#pragma once

#include <vector>

#include "logcov/features/silhouette.hpp"

namespace logcov {

/// Whether consecutive silhouettes differ by more than noise. They do if a piece of one lies clear
/// of another, or if a line of pixels changes for good, as along an edge that creeps.
bool really_moves(const std::vector<const Silhouette*>& silhouettes);

/// How many pixels of every `step`-th row lie in just one of the two, as the pixel beside them
/// does.
int count_flipped(const Silhouette& a, const Silhouette& b, int step);

/// The share of the two silhouettes' pixels that the other lacks, from 0 to 1.
double share_changed(const Silhouette& a, const Silhouette& b);

}  // namespace logcov
