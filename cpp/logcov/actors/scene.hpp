// The view of a fixed camera without its actors, and what differs from it in a frame.
#pragma once

#include <vector>

#include "logcov/actors/light.hpp"
#include "logcov/actors/pieces.hpp"

namespace logcov::actors {

class Scene {
 public:
  /// `contrast` is how much an actor differs from the `picture`, and `noise` is the standard
  /// deviation of a pixel. Pixels that are not zero in `ignored`, of the same size, never differ.
  Scene(const ImageView& picture, const ImageView& ignored, float contrast, float noise);

  /// Takes the next frame, of the picture's size. Returns false if it does not show this scene:
  /// the camera has moved, or the light has gone.
  bool look(const ImageView& frame);

  /// The last frame beside the scene.
  Comparison comparison() const;

  /// Moves the scene towards the last frame, `seconds` after it last did. What `actors` cover is
  /// kept. `strays` fade in slowly, or not at all while one of them may be a missing actor.
  void adapt(const std::vector<const Piece*>& actors, const std::vector<const Piece*>& strays,
             bool all_found, float seconds);

 private:
  void set_bounds();
  void choose_landmarks();

  int width_, height_;
  float contrast_, noise_;
  LightMeter meter_;
  Light light_;
  std::vector<float> exact_, rates_;
  std::vector<std::uint8_t> picture_, ignored_, lowest_, highest_, frame_, signs_;
  /// The pixels on either side of a sharp edge.
  std::vector<std::pair<int, int>> landmarks_;
};

/// The least difference from the scene that counts.
float threshold(float contrast, float noise);

}  // namespace logcov::actors
