// Takes the pictures of a block that lie apart in memory: see `logcov.video.planes`.
#pragma once

#include <pybind11/stl.h>

#include "common.hpp"

namespace logcov::bindings {

using Planes = std::vector<py::array_t<std::uint8_t, 0>>;

/// Borrows grey pictures of one size. One whose rows have gaps is replaced by a copy.
inline std::vector<ImageView> to_views(Planes& planes, const std::vector<bool>& limited) {
  require(!planes.empty() && planes.size() == limited.size(), "expected a range for each picture");
  std::vector<ImageView> views;
  for (auto& plane : planes) {
    require(plane.ndim() == 2 && std::equal(plane.shape(), plane.shape() + 2, planes[0].shape()),
            "expected (height, width) pictures of one size");
    require(plane.size() > 0 && std::max(plane.shape(0), plane.shape(1)) <= kMaxFrameSide,
            "a frame's sides must be from 1 to 16384 pixels");
    if (plane.strides(1) != 1) plane = Array<std::uint8_t>(plane);
    views.push_back({plane.data(), int(plane.shape(1)), int(plane.shape(0)), plane.strides(0)});
  }
  return views;
}

}  // namespace logcov::bindings
