// Frames in, covariances of flow features out, one for each segment (sections 5.2 and 5.3).
// Each frame is summed once, and its sums are shared by the segments that overlap it.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include "logcov/covariance/covariance.hpp"
#include "logcov/covariance/segment.hpp"
#include "logcov/features/repeats.hpp"
#include "logcov/flow/frame_picker.hpp"
#include "logcov/flow/motion.hpp"
#include "logcov/image.hpp"
#include "logcov/parallel.hpp"

namespace logcov {

class FlowDescriber {
 public:
  FlowDescriber(SegmentGrid grid, flow::Method method);

  /// Returns the segments that these frames complete: a segment needs two frames beyond its end.
  /// All frames must have one size, and their times must increase.
  std::vector<Segment> push(const std::vector<Frame>& frames, const Execution& execution = {});
  /// Returns the segments of frames that were held back as possible repeats.
  std::vector<Segment> close(double end);
  /// Every segment that starts before this tick has been returned.
  std::int64_t settled() const { return next_start_; }
  int dimension() const;

 private:
  /// A picked frame on its way to becoming sums. Times are microseconds since the first frame.
  struct Pending {
    std::int64_t time;
    bool after_break;
    ImageView image;  ///< Valid only during the `push` that brought it.
    flow::Pyramid pyramid;
    flow::Motion motion;  ///< To the next frame.
  };

  struct Summed {
    std::int64_t time;
    std::int64_t until;  ///< The tick up to which its motion lasts.
    flow::Shift pan;
    Covariance sums;
    double lasting;  ///< The pixels whose motion is not noise.
  };

  std::vector<Segment> describe(const std::vector<Shot>& shots, const Execution& execution);
  Summed sum_frame(const Pending& frame, const Pending& next) const;
  void sum_pending(std::vector<Pending> fresh, const Execution& execution);
  bool is_past(const Summed& frame, std::int64_t start) const;
  void collect_segments(std::vector<Segment>& segments);
  std::optional<Segment> merge_segment(std::int64_t start) const;

  SegmentGrid grid_;
  flow::Method method_;
  RepeatRemover repeats_{RepeatRemover::Content::kFootage};
  flow::FramePicker picker_;
  std::int64_t latest_ = 0;
  std::int64_t next_start_ = 0;
  std::vector<Pending> pending_;
  std::deque<Summed> summed_;
};

}  // namespace logcov
