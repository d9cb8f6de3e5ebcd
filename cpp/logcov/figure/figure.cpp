#include "logcov/figure/figure.hpp"

#include <cmath>
#include <utility>

namespace logcov::figure {
namespace {

/// Judgements: clothes that look like the scene may part a body by this share of its length, and
/// less than this share of its area is a speck.
constexpr float kPartGap = 0.25f, kLeastPart = 0.04f;

struct Moments {
  double total = 0;
  Eigen::Vector2d centre = Eigen::Vector2d::Zero(), elongation = centre;
  double squares = 1.0 / 6;  // A pixel's own.
};

template <class Weigh>
Moments moments_of(const std::vector<Dot>& dots, Weigh weigh) {
  Moments sums;
  for (const Dot& dot : dots) {
    sums.total += weigh(dot);
    sums.centre += weigh(dot) * Eigen::Vector2d(dot.x, dot.y);
  }
  sums.centre /= sums.total;
  for (const Dot& dot : dots) {
    const double x = dot.x - sums.centre.x(), y = dot.y - sums.centre.y();
    const double share = weigh(dot) / sums.total;
    sums.elongation += share * Eigen::Vector2d(x * x - y * y, 2 * x * y);
    sums.squares += share * (x * x + y * y);
  }
  sums.elongation /= sums.squares;
  return sums;
}

}  // namespace

int threshold_for(float contrast, float noise) {
  return std::min(std::max({kLeastDifference, noise, kFaintest * contrast}), 255.f);
}

Picture signs_of(const Picture& picture, const Picture& scene, std::uint8_t threshold) {
  Picture signs(picture.rows(), picture.cols());
  const std::uint8_t *now = picture.data(), *then = scene.data();
  std::uint8_t* out = signs.data();
  for (std::ptrdiff_t i = 0, size = signs.size(); i < size; ++i) {
    const std::uint8_t sign = now[i] < then[i] ? actors::kDarker : actors::kLighter;
    out[i] = difference(now[i], then[i]) > threshold ? sign : 0;
  }
  return signs;
}

std::vector<actors::Piece> pieces_of(const Picture& picture, const Picture& scene,
                                     const Picture& signs, float contrast) {
  return actors::find_pieces(
      {picture.data(), scene.data(), signs.data(), int(scene.cols()), int(scene.rows()), contrast},
      kLeastPiece);
}

bool is_part_of(const actors::Body& part, const actors::Body& main, float length) {
  const float reach = kPartGap * std::max<float>(length, length_of(main.box));
  return part.area >= kLeastPart * main.area && gap_between(part.box, main.box) <= reach;
}

Figure::Figure(std::vector<Dot> its_dots) : dots(std::move(its_dots)) {
  const Moments all = moments_of(dots, [](const Dot& dot) { return double{dot.weight}; });
  area = all.total;
  centre = all.centre.cast<float>();
  elongation = all.elongation.cast<float>();
  radius = std::sqrt(all.squares);
  length = radius * std::sqrt(6 * (1 + elongation.norm()));
  const Moments trunk =
      moments_of(dots, [](const Dot& dot) { return double{dot.shade * dot.shade * dot.shade}; });
  trunk_centre = trunk.centre.cast<float>();
  trunk_elongation = trunk.elongation.cast<float>();
  height = std::sqrt(6 * trunk.squares * (1 - trunk.elongation.x()));
}

float Figure::skew(const Point& direction) const {
  float sum = 0;
  for (const Dot& dot : dots) {
    const float along = (Point(dot.x, dot.y) - trunk_centre).dot(direction) / radius;
    sum += dot.weight * along * along * along;
  }
  return sum / area;
}

}  // namespace logcov::figure
