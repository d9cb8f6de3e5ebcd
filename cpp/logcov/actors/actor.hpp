// What is remembered of one actor from frame to frame. Lengths are in pixels of the shrunk view.
#pragma once

#include <array>
#include <cmath>

#include "logcov/actors/pieces.hpp"

namespace logcov::actors {

/// The numbers are those of `logcov.actors.whereabouts.State`.
enum class State : std::uint8_t { kSeen, kDoubtful, kAway, kLost };

constexpr int kShades = 16;
using Shades = std::array<float, kShades>;

/// An actor's pixels in one frame.
struct Sighting {
  Point centre = Point::Zero();
  Eigen::Matrix2f spread = Eigen::Matrix2f::Identity();  ///< The pixels' covariance.
  Box box;
  Shades shades{};  ///< The share of its pixels at each grey level.
  float area = 0;
  float clear = 1;  ///< The share of its pixels that no other actor may cover.
  bool touching = false;
};

struct Actor {
  State state = State::kLost;
  bool met = false;  ///< Whether it has ever been seen.
  Point centre = Point::Zero(), velocity = Point::Zero();
  Eigen::Matrix2f spread = Eigen::Matrix2f::Identity();
  /// From its centre to the left, top, right and bottom of what it has lately covered alone.
  Eigen::Array4f extent = Eigen::Array4f::Zero();
  Shades shades{};
  float area = 0;    ///< Its usual area when alone.
  float unseen = 0;  ///< Seconds since it was seen.
  float buried = 0;  ///< Seconds for which it has added nothing to another's body.

  bool present() const { return state <= State::kDoubtful; }
  /// An ellipse is four standard deviations long.
  float length() const { return std::max(4 * std::sqrt(spread.trace()), std::sqrt(area)); }
};

}  // namespace logcov::actors
