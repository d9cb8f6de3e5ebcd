// The largest change in each cell between two images.
#pragma once

#include <vector>

#include "logcov/flow/grid.hpp"
#include "logcov/flow/plane.hpp"

namespace logcov::flow {

/// Most cells are calm, so only those that change by `least` grey levels or more are kept.
class Peaks {
 public:
  /// The exact change of a calmer cell has no bearing on the adaptive threshold.
  static constexpr float kCalm = 1.25f;

  /// If the camera's motion was taken out of `to`, `raw` is what it was before.
  Peaks(const Plane& from, const Plane& to, float least = kCalm, const Plane* raw = nullptr);
  /// The same of whole grey levels.
  Peaks(const ImageView& from, const ImageView& to);

  /// Above the noise, which the median cell shows, and a fixed share of the strong changes.
  float adaptive_threshold() const;
  /// Row by row.
  std::vector<Place> cells_above(float threshold) const;

 private:
  int cells_;
  std::vector<simd::Peak> kept_;
};

}  // namespace logcov::flow
