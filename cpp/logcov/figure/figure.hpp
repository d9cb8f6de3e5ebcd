// The figure: an actor's own pixels in one picture.
#pragma once

#include <vector>

#include "logcov/figure/picture.hpp"

namespace logcov::figure {

/// An actor's contrast is this quantile of its pixels' differences from the scene. A judgement.
constexpr float kContrastQuantile = 0.9f;
/// Pixels count from this share of the contrast. It leaves out most of the shadows on Weizmann's
/// wall.
constexpr float kFaintest = 0.21f;
/// In grey levels and in pixels. Judgements: anything less is a codec's doing.
constexpr float kLeastDifference = 7;
constexpr int kLeastPiece = 3;
/// The pixels that an actor needs if it has not been seen to move. A judgement.
constexpr float kLeastArea = 16;

/// The greatest difference from the scene that does not count.
int threshold_for(float contrast, float noise);
/// Marks each pixel that is darker or lighter than the scene by more than `threshold`.
Picture signs_of(const Picture& picture, const Picture& scene, std::uint8_t threshold);
std::vector<actors::Piece> pieces_of(const Picture& picture, const Picture& scene,
                                     const Picture& signs, float contrast);

/// Whether `part` is near and large enough to belong with `main`, in an actor of this length.
bool is_part_of(const actors::Body& part, const actors::Body& main, float length);

struct Dot {
  int x, y;
  float weight;  ///< How surely it is the actor's, from 0 to 1.
  float shade;   ///< Its difference from the scene, as a share of the contrast, up to 1.
};

struct Figure {
  /// There must be some dots.
  explicit Figure(std::vector<Dot> its_dots);

  /// Positive if it tapers, or trails wings or a tail, in this direction.
  float skew(const Point& direction) const;

  std::vector<Dot> dots;
  float area = 0;
  Point centre = Point::Zero();
  float radius;      ///< The root of the mean squared distance from the centre.
  float length;      ///< Of a rod with the same spread along its axis.
  Point elongation;  ///< Along twice the axis's angle, from 0 for a disc to 1 for a line.
  /// In the trunk, faint wings and shadows hardly count.
  Point trunk_centre, trunk_elongation;
  float height;  ///< Of an upright rod with the trunk's spread.
};

}  // namespace logcov::figure
