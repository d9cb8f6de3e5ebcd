#include "logcov/figure/reduced.hpp"

#include <cmath>

#include "logcov/shrink/shrink.hpp"

namespace logcov::figure {
namespace {

/// Frames are shrunk to at most this many pixels, and halved from the second number on. The people
/// of Weizmann and KTH are then about 35 high, which still shows a limb.
constexpr float kMostPixels = 20000, kWorthHalving = 15000;

/// A box of the tracks leaves out thin limbs, up to this share of its length. A judgement.
constexpr float kBoxMargin = 0.12f;

Point centre_of(const Box& box) { return {box.x + box.width / 2, box.y + box.height / 2}; }

}  // namespace

Reduced::Reduced(const Frame& frame) : window(frame.window) {
  ImageView image = frame.image;
  const float pixels = image.width * image.height;
  const int wanted =
      std::max<int>(std::ceil(std::sqrt(pixels / kMostPixels)), 1 + (pixels > kWorthHalving));
  const int k = factor = std::min({wanted, image.width, image.height, kMaxShrinkFactor});
  const int left = std::min((k - window.x % k) % k, image.width - k);
  const int top = std::min((k - window.y % k) % k, image.height - k);
  image = {image.row(top) + left, image.width - left, image.height - top, image.stride};
  picture.resize(image.height / k, image.width / k);
  shrink(image, 1, k, false, picture.data());

  window.x = (window.x + left) / k, window.y = (window.y + top) / k, window.scale *= k;
  const auto convert = [&](Box& box) {
    box = {(box.x - left) / k, (box.y - top) / k, box.width / k, box.height / k};
  };
  if (window.actor) convert(*window.actor);
  for (Box& rival : window.rivals) convert(rival);
}

Bounds bounds_of(const Box& box, const Picture& picture) {
  const float margin = kBoxMargin * std::max(box.width, box.height);
  const auto whole = [](float at) { return int(std::lround(std::clamp(at, -1e6f, 1e6f))); };
  return padded({whole(box.x - margin), whole(box.y - margin), whole(box.x + box.width + margin),
                 whole(box.y + box.height + margin)},
                0, picture);
}

std::optional<Point> nearest_rival(const Window& window) {
  std::optional<Point> nearest;
  for (const Box& rival : window.rivals) {
    const Point way = centre_of(rival) - centre_of(window.actor.value_or(rival));
    if (!nearest || way.norm() < nearest->norm()) nearest = way;
  }
  return nearest;
}

Picture actors_signs(const Picture& signs, const Window& window) {
  Picture own = Picture::Zero(signs.rows(), signs.cols());
  each_pixel(bounds_of(*window.actor, signs), [&](int x, int y) {
    if (signs(y, x) && !window.is_a_rivals(x + 0.5f, y + 0.5f)) own(y, x) = signs(y, x);
  });
  return own;
}

}  // namespace logcov::figure
