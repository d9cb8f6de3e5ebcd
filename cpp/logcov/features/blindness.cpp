#include "logcov/features/blindness.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <vector>

#include "logcov/shrink/shrink.hpp"

namespace logcov {
namespace {

// All are judgements.
/// In grey levels: a change of scene, and the most that mere noise spans.
constexpr int kChanged = 16, kNoisy = 48;
/// Averaged in boxes, a blank picture is flat to so many levels, but for a few boxes.
constexpr int kBox = 4, kVisible = 4, kFewBoxes = 3;
/// A camera writes its clock in the top or the bottom eighth, even in the dark.
constexpr int kCaption = 8;
/// A larger share of the view than an actor takes away by leaving a plain field.
constexpr double kScenery = 1. / 3;
/// In seconds, less rounding. A shorter blank is described, since ending the take would lose more.
constexpr double kFlash = 0.2 - 1e-6;
/// A larger share of a mask's border than any actor covers.
constexpr double kFlooded = 0.9;

std::vector<std::uint8_t> shrunk(const ImageView& image, int factor, bool limited) {
  std::vector<std::uint8_t> pixels(std::size_t(image.width / factor) * (image.height / factor));
  shrink(image, 1, factor, limited, pixels.data());
  return pixels;
}

bool is_flat(const ImageView& stored, bool limited) {
  const std::vector<std::uint8_t> pixels = shrunk(stored, 1, limited);
  const ImageView image{pixels.data(), stored.width, stored.height, stored.width};
  // Neighbours differ by 1.13 deviations of the noise, which is 4.5 deviations of a box's mean.
  std::int64_t steps = 0, count = 0;
  for (int y = 0; y < image.height; y += kBox, count += image.width) {
    const std::uint8_t* row = image.row(y);
    for (int x = 1; x < image.width; ++x) steps += std::abs(row[x] - row[x - 1]);
  }
  const double visible = std::max<double>(kVisible, double(steps) / double(count));

  auto boxes = shrunk(image, std::min({kBox, image.width, image.height}), false);
  const auto middle = boxes.begin() + boxes.size() / 2;
  std::nth_element(boxes.begin(), middle, boxes.end());
  const auto shows = [&, median = *middle](int box) { return std::abs(box - median) > visible; };
  return std::count_if(boxes.begin(), boxes.end(), shows) <= kFewBoxes;
}

bool is_flooded(const ImageView& mask) {
  const int border = 2 * (mask.width + mask.height);
  int lit = border;
  const auto looks_flooded = [&] { return lit > kFlooded * border; };
  // The start of an empty top row settles it, and is far quicker to read than the sides.
  constexpr int kStretch = 80;  // A judgement: enough for a small mask.
  for (const int y : {0, mask.height - 1}) {
    const std::uint8_t* const row = mask.row(y);
    for (int x = 0; x < mask.width;) {
      for (const int end = std::min(x + kStretch, mask.width); x < end; ++x) lit -= !row[x];
      if (!looks_flooded()) return false;
    }
  }
  for (int y = 0; y < mask.height; ++y) lit -= !mask.row(y)[0] + !mask.row(y)[mask.width - 1];
  return looks_flooded();
}

}  // namespace

bool Blindness::is_blind(const ImageView& image, bool limited, double time) {
  if (masks_) return is_flooded(image);
  const int margin = image.height / kCaption;
  const ImageView inner{image.row(margin), image.width, image.height - 2 * margin, image.stride};
  blank_since_ =
      is_blank(inner, limited) ? std::optional(blank_since_.value_or(time)) : std::nullopt;
  return blank_since_ && time - *blank_since_ > kFlash;
}

bool Blindness::is_blank(const ImageView& image, bool limited) {
  const auto place = [](int index, int size) { return (2 * index + 1) * size / (2 * kSide); };
  Sample stored;
  for (int j = 0; j < kSide; ++j) {
    const std::uint8_t* row = image.row(place(j, image.height));
    for (int i = 0; i < kSide; ++i) stored[j * kSide + i] = row[place(i, image.width)];
  }
  Sample sample;
  shrink({stored.data(), kSide * kSide, 1, 0}, 1, 1, limited, sample.data());
  const auto [darkest, brightest] = std::minmax_element(sample.begin(), sample.end());
  const int contrast = *brightest - *darkest;
  if (contrast > contrast_) {
    scene_ = sample;
    contrast_ = contrast;
  }
  int changed = 0;
  for (int k = 0; k < kSide * kSide; ++k) changed += std::abs(sample[k] - scene_[k]) > kChanged;
  return contrast <= kNoisy && changed > kScenery * kSide * kSide && is_flat(image, limited);
}

}  // namespace logcov
