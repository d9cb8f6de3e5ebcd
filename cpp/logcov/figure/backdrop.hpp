// What has been learnt of the scene behind the actor, from the pictures so far.
#pragma once

#include <optional>
#include <vector>

#include "logcov/actors/light.hpp"
#include "logcov/figure/picture.hpp"

namespace logcov::figure {

class Backdrop {
 public:
  /// `scene` is `picture` with any actor painted out.
  Backdrop(const Picture& picture, Picture scene);

  /// Takes the next picture, whose corner is `moved` pixels from the last one's. The actor was in
  /// `actor`. Returns how far the scene has shifted in the picture, or nothing if it is another.
  std::optional<Point> look(const Picture& picture, Eigen::Vector2i moved, const Bounds& actor);

  /// These three lie over each other, and are in one light.
  const Picture& picture() const { return picture_; }
  const Picture& previous() const { return previous_; }
  const Picture& scene() const { return scene_; }
  /// The least difference from the scene that is not noise.
  float noise() const { return noise_; }

  /// Takes in the place that something has left.
  void take_in(const std::vector<actors::Run>& ghost, int threshold);
  /// Moves the scene towards the picture, except for what differs in the actors' boxes.
  void learn(const std::vector<Bounds>& actors, int threshold, float seconds);

 private:
  /// Of the view, outside the actor: the shares of its cells, and of their columns, that differ.
  struct Unrest {
    float cells, columns;
  };
  Unrest unrest(const Bounds& actor, std::uint8_t least) const;
  void measure_noise(const Bounds& actor);
  Point follow_camera();

  Picture picture_, previous_, scene_;
  Picture covered_;  ///< What was painted out, where the scene is a guess. Elsewhere, the scene.
  actors::LightMeter meter_;
  float noise_ = 0;
  float metered_ = 0, unlearnt_ = 0;  ///< Seconds since the meter was made, and since learning.
  float unrest_ = 0;                  ///< The last picture's.
};

}  // namespace logcov::figure
