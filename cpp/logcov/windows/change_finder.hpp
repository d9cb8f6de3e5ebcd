// Where a picture keeps changing: enough to aim a window at a lone small actor, with no delay and
// no knowledge of the scene.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "logcov/flow/grid.hpp"
#include "logcov/image.hpp"

namespace logcov {

class ChangeFinder {
 public:
  /// Returns the box of the changes that lead to this frame and go on from earlier ones. A clock's
  /// digits, a cut and a codec's key frame change only once.
  std::optional<Box> push(const Frame& frame);

 private:
  std::vector<std::uint8_t> previous_;
  int width_ = 0, height_ = 0;
  flow::Grid<char> changed_{0, 0};  ///< The cells of the latest frame in which any changed.
  double changed_at_ = 0;
};

}  // namespace logcov
