// A quick look for frames that may have gone blank.
#pragma once

#include <array>

#include "logcov/image.hpp"

namespace logcov {

class BlankFinder {
 public:
  /// Whether the next frame has little contrast, and has lost much of the scene that the clearest
  /// frame so far showed. `limited` levels span 16..235.
  bool suspects(const ImageView& frame, bool limited);

 private:
  static constexpr int kSide = 12;  // Of the grid of pixels that is looked at. A judgement.

  std::array<std::uint8_t, kSide * kSide> scene_{};
  int contrast_ = -1;
};

}  // namespace logcov
