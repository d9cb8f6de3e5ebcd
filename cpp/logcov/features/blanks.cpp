#include "logcov/features/blanks.hpp"

#include <algorithm>
#include <cstdlib>

#include "logcov/simd/image_kernels.hpp"

namespace logcov {
namespace {

// Judgements, in grey levels: a change of scene, and the most that mere noise spans.
constexpr int kChanged = 16, kNoisy = 48;
// A judgement: a larger share of the view than an actor takes away by leaving a plain field.
constexpr double kScenery = 1.0 / 3;

}  // namespace

bool BlankFinder::suspects(const ImageView& frame, bool limited) {
  constexpr int kCount = kSide * kSide;
  std::array<std::uint8_t, kCount> sample;
  for (int y = 0; y < kSide; ++y) {
    const std::uint8_t* row = frame.row((2 * y + 1) * frame.height / (2 * kSide));
    for (int x = 0; x < kSide; ++x) {
      sample[y * kSide + x] = row[(2 * x + 1) * frame.width / (2 * kSide)];
    }
  }
  if (limited) simd::image_kernels().expand_range(sample.data(), kCount);
  std::uint8_t darkest = 255, lightest = 0;
  for (const std::uint8_t level : sample) {
    darkest = std::min(darkest, level), lightest = std::max(lightest, level);
  }
  const int contrast = lightest - darkest;
  if (contrast > contrast_) scene_ = sample, contrast_ = contrast;
  int changed = 0;
  for (int i = 0; i < kCount; ++i) changed += std::abs(sample[i] - scene_[i]) > kChanged;
  return contrast <= kNoisy && changed > kScenery * kCount;
}

}  // namespace logcov
