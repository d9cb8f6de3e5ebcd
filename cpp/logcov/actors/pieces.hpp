// The connected pieces in which a frame differs from the scene, and the bodies that they make up.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <climits>
#include <cstdint>
#include <vector>

namespace logcov::actors {

using Point = Eigen::Vector2f;

constexpr std::uint8_t kDarker = 1, kLighter = 2;

/// A frame and the scene, in the same light and in packed rows.
struct Comparison {
  const std::uint8_t* frame;
  const std::uint8_t* scene;
  const std::uint8_t* signs;  ///< kDarker, kLighter or 0.
  int width, height;
  float contrast;
};

/// The columns from `left` and the rows from `top`, up to but without `right` and `bottom`.
struct Box {
  int left = INT_MAX, top = INT_MAX, right = INT_MIN, bottom = INT_MIN;

  void add(const Box& other) {
    left = std::min(left, other.left), top = std::min(top, other.top);
    right = std::max(right, other.right), bottom = std::max(bottom, other.bottom);
  }
};

struct Run {
  int y, left, right;
};

/// Connected pixels that are all darker than the scene, or all lighter.
struct Piece {
  std::vector<Run> runs;
  Box box;
  int area = 0;
  int peak = 0;  ///< The largest difference.
  /// Its outline is in the scene and not in the frame: it is the place that something has left.
  bool ghost = false;
};

/// Pieces that lie close together: one actor, or several in contact.
struct Body {
  std::vector<const Piece*> pieces;
  Box box;
  Point centre = Point::Zero();
  float area = 0;
  float strength = 0;  ///< The largest difference, as a share of the actors' contrast.

  /// The distance from a point to the nearest pixel.
  float distance(const Point& point) const;
};

/// Returns the pieces of at least `least_area` pixels, from the top down, except those that
/// a trembling of the scene explains.
std::vector<Piece> find_pieces(const Comparison& view, int least_area);

/// Groups the pieces that are not ghosts, where parts of an actor look like the scene.
std::vector<Body> find_bodies(const std::vector<Piece>& pieces, float contrast);

/// Whether no more than `gap` pixels lie between two pieces.
bool are_near(const Piece& a, const Piece& b, int gap);

}  // namespace logcov::actors
