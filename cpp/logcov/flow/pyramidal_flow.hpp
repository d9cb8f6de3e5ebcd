// Optical flow from coarse to fine, only around the cells that changed.
// Each corner of a changed cell matches its patch, tries its neighbours' answers (Kroeger and
// others, ECCV 2016), and is drawn towards their mean (Bruhn, Weickert and Schnoerr, IJCV 2005).
#pragma once

#include <vector>

#include "logcov/flow/grid.hpp"
#include "logcov/flow/patch.hpp"
#include "logcov/flow/plane.hpp"

namespace logcov::flow {

/// The flow at one corner. Away from changed cells it is zero.
struct Corner {
  Shift shift = Shift::Zero();  ///< In pixels, from the first image to the second.
  float error = 0;              ///< The patch's squared error at about that shift.
  float weight = 0;             ///< 1 where the flow was computed, else 0.
};

/// Corner (i, j) lies at the pixel position (4i - 0.5, 4j - 0.5). Between corners, interpolate.
using FlowField = Grid<Corner>;

/// The flow at level `finest`, in which `cells` must lie. The pyramids must have one size.
/// The field spans only the corners of those cells.
FlowField estimate_flow(const Pyramid& from, const Pyramid& to, int finest,
                        const std::vector<Place>& cells);

}  // namespace logcov::flow
