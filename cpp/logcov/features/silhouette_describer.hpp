// Turns a stream of masks, at any frame rate, into the covariances of their tunnel's segments.
// Each tick takes the mask nearest in time. No segment spans a break of over kLongestGap.
// Between calls it keeps one segment's silhouettes.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "logcov/covariance/segment.hpp"
#include "logcov/features/lulls.hpp"
#include "logcov/features/repeats.hpp"
#include "logcov/features/tunnel.hpp"
#include "logcov/image.hpp"
#include "logcov/parallel.hpp"

namespace logcov {

class SilhouetteDescriber {
 public:
  /// With `centre`, each silhouette is first moved so that its centroid is at the origin.
  explicit SilhouetteDescriber(SegmentGrid grid, bool centre = false,
                               Version version = Version::k2);

  /// Returns the segments that these masks complete. If it throws, it has taken none of them.
  /// Masks that may be a slow camera's repeats wait for a later call: see RepeatRemover.
  std::vector<Segment> push(const std::vector<Frame>& frames, const Execution& execution = {});
  /// Returns the remaining segments of a video that ends at `end` seconds.
  std::vector<Segment> close(double end);
  /// Every segment that starts before this tick has been returned.
  std::int64_t settled() const { return lulls_.decided(next_start_); }
  /// Whether frames wait as possible repeats.
  bool holds_frames() const { return repeats_.holds_frames(); }
  int dimension() const { return kTunnelFeatures; }

 private:
  struct Mask {
    std::int64_t time;  ///< Microseconds after the first mask.
    bool after_break;
    std::int64_t pixels;  ///< Of its whole frame.
    Silhouette::Shared silhouette;
  };
  /// Consecutive segments that one thread describes together, from the masks [first, last].
  struct Batch {
    std::int64_t start, segments;
    const Mask *first, *last;
  };

  std::vector<Mask> joined(std::vector<Shot> shots) const;
  std::vector<Segment> advance(std::vector<Mask> masks, std::int64_t known_ticks,
                               const Execution& execution);
  std::vector<Segment> describe(const Batch& batch) const;

  SegmentGrid grid_;
  bool centre_;
  Version version_;
  std::int64_t longest_gap_;
  bool closed_ = false;
  RepeatRemover repeats_;
  Lulls lulls_;
  std::int64_t origin_ = 0, next_start_ = 0;
  std::vector<Mask> held_;
};

}  // namespace logcov
