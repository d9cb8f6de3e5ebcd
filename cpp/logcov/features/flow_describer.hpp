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
#include "logcov/windows/compass.hpp"

namespace logcov {

/// From the top, the way that the actor faces is taken out of every measurement.
enum class View { kSide, kTop };

class FlowDescriber {
 public:
  FlowDescriber(SegmentGrid grid, flow::Method method, View view = View::kSide,
                Version version = Version::k2);

  /// Returns the segments that these frames complete: a segment needs two frames beyond its end.
  /// Their times must increase. Frames have one size, unless they are windows on an actor. Windows
  /// are aligned by their places, so that the flow and the travel are those in the scene.
  std::vector<Segment> push(const std::vector<Frame>& frames, const Execution& execution = {});
  /// Returns the segments of frames that were held back as possible repeats.
  std::vector<Segment> close(double end);
  /// Every segment that starts before this tick has been returned.
  std::int64_t settled() const { return next_start_; }
  /// Whether frames wait as possible repeats.
  bool holds_frames() const { return repeats_.holds_frames(); }
  int dimension() const;

 private:
  /// A picked frame on its way to becoming sums. Times are microseconds since the first frame.
  struct Pending {
    std::int64_t time;
    bool after_break;
    ImageView image;  ///< Its pixels are valid only during the `push` that brought it.
    Window window;
    flow::Pyramid pyramid = {};
    flow::Motion motion = {};  ///< To the next frame.
    Pose pose = {};

    bool lies_with(const Pending& other) const {
      return window.lies_with(other.window) && image.width == other.image.width &&
             image.height == other.image.height;
    }
  };

  struct Summed {
    std::int64_t time;
    std::int64_t until;  ///< The tick up to which its motion lasts.
    flow::Shift pan;
    float scale;  ///< Its window's.
    Pose pose;
    std::optional<Covariance> sums;
    double lasting;  ///< The pixels whose motion is not noise.
  };

  std::vector<Segment> describe(const std::vector<Shot>& shots, const Execution& execution);
  flow::Motion motion_between(const Pending& from, const Pending& to, bool leaps) const;
  Summed sum_frame(const Pending& frame, const Pending& next) const;
  void sum_pending(std::vector<Pending> fresh, const Execution& execution);
  bool is_past(const Summed& frame, std::int64_t start) const;
  void collect_segments(std::vector<Segment>& segments);
  std::optional<Segment> merge_segment(std::int64_t start) const;

  SegmentGrid grid_;
  flow::Method method_;
  View view_;
  Version version_;
  RepeatRemover repeats_;
  Compass compass_;
  flow::FramePicker picker_;
  std::int64_t latest_ = 0;
  std::int64_t next_start_ = 0;
  std::vector<Pending> pending_;
  std::deque<Summed> summed_;
};

}  // namespace logcov
