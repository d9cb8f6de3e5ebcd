// What is remembered of one actor from frame to frame. Lengths are in pixels of the shrunk view.
#pragma once

#include <cmath>

#include "logcov/actors/pieces.hpp"

namespace logcov::actors {

/// The numbers are those of `logcov.actors.whereabouts.State`.
enum class State : std::uint8_t { kSeen, kDoubtful, kAway, kLost };

constexpr int kShades = 16;
/// The share of a body's pixels at each grey level.
using Shades = Eigen::Array<float, kShades, 1>;

/// An actor's pixels in one frame.
struct Sighting {
  Point centre = Point::Zero();
  Eigen::Matrix2f spread = Eigen::Matrix2f::Identity();  ///< The pixels' covariance.
  Box box;
  Shades shades = Shades::Zero();
  float area = 0;
  float clear = 1;  ///< The share of its pixels that no other actor may cover.
  bool touching = false;
};

/// How an actor usually looks when it is alone, and how much that varies.
struct Looks {
  float area = 0;
  Shades shades = Shades::Zero();
  float area_variance = 0, shades_variance = 0;
  float seconds = 0;  ///< For which it has been watched.

  void learn(const Sighting& seen, float interval);
  /// The squared number of standard deviations by which a sighting is unlike these looks.
  float surprise(const Sighting& seen) const;
};

struct Actor {
  State state = State::kLost;
  bool met = false;  ///< Whether it has ever been seen.
  Looks looks;
  Sighting last;
  Point centre = Point::Zero();
  Point velocity = Point::Zero();  ///< Over the last few frames.
  Point course = Point::Zero();    ///< Over a stride, which is what it keeps through a contact.
  Eigen::Matrix2f spread = Eigen::Matrix2f::Identity();
  /// From its centre to the left, top, right and bottom of what it has lately covered alone.
  Eigen::Array4f extent = Eigen::Array4f::Zero();
  float buried = 0;              ///< Seconds for which it has added nothing to another's body.
  Point origin = Point::Zero();  ///< Where it was found.
  bool travelled = false;
  Sighting pose;    ///< How it was when it last stirred.
  float still = 0;  ///< Seconds since then.

  bool present() const { return state <= State::kDoubtful; }
  /// An ellipse is four standard deviations long.
  float length() const { return std::max(4 * std::sqrt(spread.trace()), std::sqrt(looks.area)); }

  /// Moves the centre to where the actor is expected.
  void advance(float seconds);
  /// Takes in a sighting, `seconds` after the last frame.
  void remember(const Sighting& seen, float seconds);
};

}  // namespace logcov::actors
