// A closer look at a lone small actor, which would be lost when a large view is shrunk.
// It uses no later frame, so a stream gets what a file gets. It does nothing while anything large
// moves, the camera included.
#pragma once

#include <array>
#include <cmath>
#include <optional>

#include "logcov/image.hpp"
#include "logcov/windows/change_finder.hpp"
#include "logcov/windows/framer.hpp"

namespace logcov {

class Zoom {
 public:
  /// `size` is the width and height of the region before it is shrunk.
  explicit Zoom(const std::array<int, 2>& size) : size_(size) {}

  /// Takes the next shrunken frame, and returns a closer window of as many pixels, if one is due.
  const std::optional<Cut>& push(const Frame& frame);
  /// The same for a frame at its full size. It writes to `out` the frame, shrunk by `factor` and of
  /// the full range, or else that window.
  const std::optional<Cut>& shrink(const Frame& frame, int factor, bool limited, std::uint8_t* out);

 private:
  void follow(double time, const Extents& box, const Cut& whole);

  std::array<int, 2> size_;
  ChangeFinder finder_;
  Length length_;
  std::optional<Cut> window_;
  std::optional<Extents> start_;  ///< Where the actor was first seen.
  double due_ = -INFINITY, time_ = -INFINITY;
  int small_ = 0, large_ = 0;  ///< The frames in a row in which it has been so.
};

}  // namespace logcov
