// Undoes a change of light or of exposure that affects a whole view alike.
#pragma once

#include <vector>

#include "logcov/image.hpp"

namespace logcov::actors {

/// A frame's grey levels are `gain` times those of the reference, plus `offset`.
struct Light {
  float gain = 1;
  float offset = 0;
};

/// Compares frames with a reference picture at a few hundred points, most of which show no actor.
class LightMeter {
 public:
  explicit LightMeter(const ImageView& reference);

  Light measure(const ImageView& frame) const;

 private:
  struct Spot {
    int x, y, level;
  };
  std::vector<Spot> spots_;  // From the darkest to the lightest.
};

/// Writes, in packed rows, `frame` as it would look in the light of the reference.
void undo(const Light& light, const ImageView& frame, std::uint8_t* out);

}  // namespace logcov::actors
