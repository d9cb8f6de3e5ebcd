// Tells frames that show nothing from a scene in which nothing moves.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "logcov/image.hpp"

namespace logcov {

class Blindness {
 public:
  explicit Blindness(bool masks) : masks_(masks) {}

  /// Whether the view has lost the scene that it showed, or a mask has no background.
  /// `time` is in seconds. `limited` says that the levels span 16..235.
  bool is_blind(const ImageView& image, bool limited, double time);

 private:
  static constexpr int kSide = 12;  ///< Of the grid of pixels that is looked at. A judgement.
  using Sample = std::array<std::uint8_t, kSide * kSide>;

  bool is_blank(const ImageView& image, bool limited);

  bool masks_;
  Sample scene_{};  ///< Of the frame with the most contrast so far.
  int contrast_ = -1;
  std::optional<double> blank_since_;
};

}  // namespace logcov
