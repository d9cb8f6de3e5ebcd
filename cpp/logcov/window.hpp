// Where an image lies in the view, and whose its pixels are.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

namespace logcov {

/// In pixels of the image. (x, y) is the top left corner.
struct Box {
  float x, y, width, height;

  /// 0 at the centre, and 1 at `margin` times the longer side beyond the edge.
  float remoteness(float column, float row, float margin) const {
    const float beyond = margin * std::max(width, height);
    return std::max(std::abs(column - x - width / 2) / (width / 2 + beyond),
                    std::abs(row - y - height / 2) / (height / 2 + beyond));
  }
};

/// A part of the view, cut out at whole pixels. The default is all of it, with one actor.
struct Window {
  /// Judgements: a box leaves out thin limbs and tails, and the actor moves on before the next
  /// frame. Beside a rival, less is allowed for.
  static constexpr float kReach = 0.35f, kRivalsReach = 0.1f;

  int x = 0, y = 0;  ///< The top left corner, in pixels of this image's size.
  float scale = 1;   ///< The size of a pixel, in any unit.
  std::optional<Box> actor = {};
  std::optional<float> heading = {};  ///< In radians, clockwise on the screen from the x axis.
  std::vector<Box> rivals = {};

  bool lies_with(const Window& other) const {
    return x == other.x && y == other.y && scale == other.scale;
  }

  bool is_a_rivals(float column, float row) const {
    const auto claims = [&](const Box& rival) {
      const float far = rival.remoteness(column, row, kRivalsReach);
      return far < 1 && (actor->remoteness(column, row, 0) > 1 ||
                         far < actor->remoteness(column, row, kRivalsReach));
    };
    return actor && std::any_of(rivals.begin(), rivals.end(), claims);
  }

  bool is_the_actors(float column, float row) const {
    return !actor || (actor->remoteness(column, row, kReach) <= 1 && !is_a_rivals(column, row));
  }
};

}  // namespace logcov
