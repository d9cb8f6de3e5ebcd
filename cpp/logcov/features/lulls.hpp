// Tells a lull in an action, as at the turn of a wave, from a still mask whose edge flickers.
// One segment of either looks the same. But a lull is brief, and has real motion beside it.
#pragma once

#include <cstdint>
#include <vector>

#include "logcov/covariance/segment.hpp"

namespace logcov {

class Lulls {
 public:
  /// Takes segments in order, in which a negative `change` is one that may be mere flicker.
  /// Returns those that are decided, with that change made positive for a lull, and else zero.
  /// No segment that starts before `settled` is still to come.
  std::vector<Segment> decide(std::vector<Segment> segments, std::int64_t settled);
  /// The tick before which every segment has been returned.
  std::int64_t decided(std::int64_t settled) const;

 private:
  void release(bool lull, std::vector<Segment>& out);

  std::vector<Segment> waiting_;
  bool after_motion_ = false;
  bool lasts_ = false;
};

}  // namespace logcov
