// Frames in, the posture and the travel of each segment out. The two share one search for the
// figure, which looks at one frame in every two ticks.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include "logcov/covariance/covariance.hpp"
#include "logcov/covariance/segment.hpp"
#include "logcov/features/travel.hpp"
#include "logcov/figure/finder.hpp"
#include "logcov/windows/compass.hpp"

namespace logcov {

class FigureDescriber {
 public:
  struct Options {
    bool posture = true, travel = true;
    bool top = false;  ///< Whether to measure in the actor's own axes.
  };
  struct Segments {
    std::vector<Segment> posture, travel;
  };

  /// `others` are the Finder's.
  FigureDescriber(SegmentGrid grid, Options options, const std::vector<ImageView>& others = {});

  /// Returns the segments that these frames complete. As with the flow, a segment needs two frames
  /// beyond its end. Their times must increase.
  Segments push(const std::vector<Frame>& frames);
  /// Every segment that starts before this tick has been returned.
  std::int64_t settled() const { return next_start_; }

 private:
  /// Times are microseconds since the first frame.
  struct Look {
    std::int64_t since, time;  ///< The travel is that between the two.
    std::optional<Covariance> posture = {}, travel = {};
    Eigen::Vector2d way = Eigen::Vector2d::Zero();  ///< The plain velocity, in the picture's axes.

    float area = 0;  ///< The figure's, in the frame's own pixels.
  };

  void look(const Frame& frame, std::int64_t time);
  Eigen::Matrix2f own_axes(const figure::Sighting& seen, const Window& window, float seconds);
  void merge(std::int64_t start, Segments& segments) const;

  SegmentGrid grid_;
  Options options_;
  figure::Finder finder_;
  TravelMeter meter_;
  Compass compass_;
  figure::Point centre_ = figure::Point::Zero();  ///< The last figure's.
  std::optional<std::int64_t> origin_;
  std::int64_t latest_ = -1, next_start_ = 0;
  std::deque<Look> looks_;
};

}  // namespace logcov
