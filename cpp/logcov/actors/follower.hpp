// Follows a known number of actors through the frames of one view of a fixed camera.
// Each frame is answered at once, and the answers do not depend on how the frames are blocked.
#pragma once

#include <array>
#include <optional>

#include "logcov/actors/corrections.hpp"
#include "logcov/actors/scene.hpp"

namespace logcov::actors {

/// What a first look at the footage has found out. Areas are in pixels of the shrunk view.
struct Cast {
  int factor = 1;            ///< By which the frames are shrunk.
  std::vector<float> areas;  ///< One for each actor.
  bool arriving = false;     ///< Whether an actor who has not been seen yet is away, and not lost.
};

/// An actor in a frame. The box is x, y, width and height in the frame's own pixels, or NaN.
struct Place {
  std::array<float, 4> box;
  State state;
};

class Follower {
 public:
  Follower(Scene scene, const Cast& cast);

  /// Returns the place of each actor. Times must increase. `limited` levels span 16..235.
  std::vector<Place> follow(const Frame& frame, bool limited = false);

  /// Seconds for which the frames have not shown the scene.
  double blind() const { return blind_; }

 private:
  bool look(const ImageView& image, bool limited);
  void see(const Body& body, const std::vector<int>& tenants, float seconds);
  void miss(Actor& actor) const;
  Place place_of(const Actor& actor) const;
  void adapt(const std::vector<Body>& bodies, const std::vector<int>& homes, double time);

  Scene scene_;
  Cast cast_;
  std::vector<Actor> actors_;
  Partings partings_;
  Stray stray_;
  std::vector<std::uint8_t> shrunk_;
  std::optional<double> time_;
  double adapted_ = 0, blind_ = 0;
};

}  // namespace logcov::actors
