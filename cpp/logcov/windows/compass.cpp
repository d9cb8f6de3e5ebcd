#include "logcov/windows/compass.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

namespace logcov {
namespace {

using flow::Shift;

// All are judgements.
constexpr int kRingSamples = 48, kSamplesAcross = 33;
/// The body is at least 3% of the disc, and a tail or a speck is at most 15% of the ring.
constexpr float kPeak = 0.97f, kRim = 0.85f;
/// Fainter than this share of the body's contrast are wings, shadows and blur.
constexpr float kFaint = 0.25f;
constexpr float kLeastContrast = 4;
/// A disc holds the whole body if its radius is this many of the body's standard deviations.
constexpr float kRoomy = 2.5f;
constexpr int kMostTries = 6;
constexpr float kGrowth = 1.4f;
/// What fast travel counts for, beside an elongation from 0 to 1 and a skew of about 0.3.
constexpr float kTravelForAxis = 0.2f, kTravelForFront = 0.5f;
constexpr float kMemoryTicks = 12, kTicksPerSecond = 25;

struct Sample {
  Shift place;
  float value;
};

struct Body {
  std::vector<Sample> samples;  ///< From the centre, with weights that sum to 1.
  Shift centre;
  Shift elongation;  ///< Along twice the axis's angle, from 0 for a disc to 1 for a line.
  float spread;      ///< The standard deviation along the axis.
};

Shift doubled(const Shift& v) { return {v.x() * v.x() - v.y() * v.y(), 2 * v.x() * v.y()}; }
Shift at_angle(float angle) { return {std::cos(angle), std::sin(angle)}; }

float quantile(const std::vector<Sample>& samples, float sign, float share) {
  std::vector<float> values;
  values.reserve(samples.size());
  for (const Sample& sample : samples) values.push_back(sign * sample.value);
  const auto place = values.begin() + std::lround(share * (values.size() - 1));
  std::nth_element(values.begin(), place, values.end());
  return *place;
}

std::optional<Body> body_in(const flow::Plane& image, const Window& window, const Shift& centre,
                            float radius) {
  std::vector<Sample> ring, disc;
  const auto look = [&](std::vector<Sample>& samples, const Shift& offset) {
    const Shift place = centre + radius * offset;
    const float x = place.x(), y = place.y();
    if (!(x >= 0 && y >= 0 && x < image.width() && y < image.height())) return;
    if (!window.is_a_rivals(x, y)) samples.push_back({place, *image.at(int(x), int(y))});
  };
  for (int k = 0; k < kRingSamples; ++k) look(ring, at_angle(2 * EIGEN_PI * k / kRingSamples));
  for (int k = 0; k < kSamplesAcross * kSamplesAcross; ++k) {
    const Shift offset =
        Shift(k % kSamplesAcross, k / kSamplesAcross) / (kSamplesAcross / 2) - Shift::Ones();
    if (offset.squaredNorm() < 1) look(disc, offset);
  }
  if (ring.empty() || disc.empty()) return std::nullopt;

  const auto contrast = [&](float sign) {
    return quantile(disc, sign, kPeak) - quantile(ring, sign, kRim);
  };
  const float bright = contrast(1), dark = contrast(-1), sign = bright > dark ? 1 : -1;
  if (std::max(bright, dark) < kLeastContrast) return std::nullopt;
  const float rim = quantile(ring, sign, kRim), floor = rim + kFaint * std::max(bright, dark);

  Body body{{}, Shift::Zero(), Shift::Zero(), 0};
  float total = 0, squares = 1e-3f;
  for (const auto& [place, value] : disc) {
    if (sign * value <= floor) continue;
    body.samples.push_back({place, sign * value - floor});
    total += body.samples.back().value;
  }
  for (auto& [place, weight] : body.samples) body.centre += (weight /= total) * place;
  for (auto& [place, weight] : body.samples) {
    place -= body.centre;
    body.elongation += weight * doubled(place);
    squares += weight * place.squaredNorm();
  }
  body.spread = std::sqrt((squares + body.elongation.norm()) / 2);
  body.elongation /= squares;
  return body;
}

/// Widens the disc until the body fits in it: perhaps only the head moves.
std::optional<Body> body_around(const flow::Plane& image, const Window& window, Shift centre,
                                float& radius) {
  std::optional<Body> body;
  for (int tries = 0; tries < kMostTries; ++tries, radius *= kGrowth) {
    body = body_in(image, window, centre, radius);
    if (!body) continue;
    if (kRoomy * body->spread + (body->centre - centre).norm() < radius) break;
    centre = body->centre;
  }
  return body;
}

/// Positive if the body tapers towards `direction`.
float skew(const Body& body, const Shift& direction) {
  float sum = 0;
  for (const auto& [place, weight] : body.samples) {
    const float along = place.dot(direction) / body.spread;
    sum += weight * along * along * along;
  }
  return sum;
}

/// In pixels a tick.
Shift mean_flow(const flow::Motion& motion) {
  Shift sum = Shift::Zero();
  for (const flow::Pixel& pixel : motion.pixels) {
    sum += motion.flow(pixel.x / flow::kCell, pixel.y / flow::kCell).shift;
  }
  return sum * motion.scale() / (motion.ticks * motion.pixels.size());
}

}  // namespace

Pose Compass::read(const flow::Plane& image, const Window& window, const flow::Motion& motion) {
  if (motion.pixels.empty()) return {};
  const flow::Extent moving = flow::extent_of(motion.pixels);
  Shift centre = moving.centroid.cast<float>() * motion.scale();
  float radius = 2 * moving.radius * motion.scale();
  if (const auto& box = window.actor) {
    centre = {box->x + box->width / 2, box->y + box->height / 2};
    radius = 0.6f * std::hypot(box->width, box->height);
  }
  if (window.heading) {
    forward_ = at_angle(*window.heading);
    belief_ = kMemoryTicks;
  } else {
    const std::optional<Body> body = window.actor ? body_in(image, window, centre, radius)
                                                  : body_around(image, window, centre, radius);
    const Shift lengths_a_second = mean_flow(motion) * kTicksPerSecond / (2 * radius);
    const Shift travel = lengths_a_second / (1 + lengths_a_second.norm());
    const Shift line = kTravelForAxis * doubled(travel) + (body ? body->elongation : Shift(0, 0));
    const Shift axis = at_angle(std::atan2(line.y(), line.x()) / 2);
    const float evidence = kTravelForFront * travel.dot(axis) - (body ? skew(*body, axis) : 0);
    belief_ = belief_ * std::exp(-motion.ticks / kMemoryTicks) * forward_.dot(axis) + evidence;
    forward_ = belief_ < 0 ? Shift(-axis) : axis;
    belief_ = std::abs(belief_);
    if (body) centre = body->centre;
  }
  return {centre, Eigen::Matrix2f{{-forward_.y(), forward_.x()}, {-forward_.x(), -forward_.y()}}};
}

}  // namespace logcov
