// A window that follows one actor, at a resolution chosen for its size.
//
// It is cut at whole pixels and moves only now and then, so no picture is ever resampled.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <deque>
#include <utility>
#include <vector>

namespace logcov {

/// x, y, width and height. NaN is an actor who is absent.
using Extents = std::array<double, 4>;

/// A part of a region that has been shrunk by `factor`, in the pixels that this leaves.
struct Cut {
  std::array<int, 2> corner, sides;
  int factor;

  /// Stays while all within the reach of `box` is seen, or else centres on it. `size` is the
  /// region's width and height.
  Cut aimed(const Extents& box, const std::array<int, 2>& size) const;
};

/// An actor's greatest length of late.
class Length {
 public:
  double update(const Extents& box, double seconds);
  /// By which the actor is to be shrunk.
  int factor() const;

 private:
  double pixels_ = 0;
};

/// Where all the actors are in some frames, laid out as `logcov.actors.whereabouts` has it.
struct Whereabouts {
  int frames, actors;
  const double* times;
  const float *boxes, *headings;
  const std::uint8_t* states;
};

class Framer {
 public:
  /// Consecutive frames, up to `stop`, in which the actor has one window, is away, or is lost.
  struct Stay {
    int stop;
    std::uint8_t state;
    Cut cut;
    /// For each frame, in the window's pixels: its x, y and scale and the actor's heading, the
    /// actor's box, and the boxes of the nearest rival and of those that reach into the window.
    std::vector<std::vector<std::array<float, 4>>> places;
  };

  /// Follows the actor with the index `own` in a `region` of a view of this width and height.
  Framer(int own, const std::array<int, 4>& region, const std::array<int, 2>& view, bool shrinks);

  std::vector<Stay> push(const Whereabouts& seen);

  /// How far a passer-by spoils a segment, from 0 to 1. Segments must be asked for in order.
  double hidden(double start, double end);

 private:
  void follow(const Extents& box, double time);
  void note_cover(const std::vector<Extents>& boxes, double time);
  std::vector<std::array<float, 4>> places(const std::vector<Extents>& boxes, float heading) const;

  int own_;
  std::array<int, 4> region_;
  std::array<int, 2> view_;
  bool shrinks_;
  Cut cut_{};
  Length length_;
  double made_for_ = -1, time_ = -INFINITY, clear_at_ = -INFINITY;
  std::deque<std::pair<double, double>> covers_;  ///< Times, and how far each was spoilt.
};

}  // namespace logcov
