#include "logcov/windows/compass.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

namespace logcov {
namespace {

using flow::Shift;

// All are judgements.
constexpr int kRingSamples = 48, kSamplesAcross = 32;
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

struct Body {
  Shift centre;
  /// The mean of x to the power of the row times y to the power of the column, from the centre.
  Eigen::Matrix4f moments;
  Shift elongation;  ///< Along twice the axis's angle, from 0 for a disc to 1 for a line.
  float spread;      ///< The standard deviation along the axis.
};

/// How many samples have each grey level.
class Tally {
 public:
  /// Neighbours are often alike, and in one bank each would wait for the count before it.
  void add(unsigned index, flow::Sixteenths value) { ++banks_[index % kBanks][(value + 8) >> 4]; }

  /// Adds up the banks, and returns whether there is any sample.
  bool close() {
    for (int level = 0; level < 256; ++level) {
      for (int k = 1; k < kBanks; ++k) banks_[0][level] += banks_[k][level];
      total_ += banks_[0][level];
    }
    return total_ > 0;
  }

  /// Of the levels times `sign`.
  float quantile(int sign, float share) const {
    int level = sign > 0 ? 255 : 0;
    for (long above = total_ - 1 - std::lround(share * (total_ - 1));
         (above -= banks_[0][level]) >= 0;) {
      level -= sign;
    }
    return static_cast<float>(sign * level);
  }

 private:
  static constexpr int kBanks = 4;
  std::uint16_t banks_[kBanks][256] = {}, total_ = 0;
};

using Line = Eigen::Array<float, kSamplesAcross, 1>;
using Grid = Eigen::Array<float, kSamplesAcross, kSamplesAcross>;  ///< Indexed by x, and then y.

Shift doubled(const Shift& v) { return {v.x() * v.x() - v.y() * v.y(), 2 * v.x() * v.y()}; }
Shift at_angle(float angle) { return {std::cos(angle), std::sin(angle)}; }

/// Where the samples of a unit disc and of the ring around it lie.
struct Layout {
  Line steps = Line::LinSpaced(0, kSamplesAcross - 1) / (kSamplesAcross / 2) - 1;
  std::array<int, kSamplesAcross> outside;  ///< How many steps of each row lie before the disc.
  std::array<Shift, kRingSamples> ring;

  Layout() {
    for (int y = 0; y < kSamplesAcross; ++y) {
      outside[y] = int((steps <= 0 && steps.square() + steps[y] * steps[y] >= 1).count());
    }
    for (int k = 0; k < kRingSamples; ++k) ring[k] = at_angle(2 * EIGEN_PI * k / kRingSamples);
  }
};

Eigen::Matrix<float, kSamplesAcross, 4> powers(const Line& line) {
  Eigen::Matrix<float, kSamplesAcross, 4> table;
  table << Line::Ones(), line, line.square(), line.cube();
  return table;
}

/// `xs` and `ys` are the places of the weights, which must not all be zero.
Body body_of(const Grid& weights, const Line& xs, const Line& ys) {
  const Line across = weights.rowwise().sum(), down = weights.colwise().sum();
  const float total = across.sum();
  const Shift centre = Shift((across * xs).sum(), (down * ys).sum()) / total;
  const Eigen::Matrix<float, 4, kSamplesAcross> rows =
      powers(xs - centre.x()).transpose().eval().lazyProduct(weights.matrix());
  const Eigen::Matrix4f moments = rows.lazyProduct(powers(ys - centre.y())) / total;
  const Shift stretch(moments(2, 0) - moments(0, 2), 2 * moments(1, 1));
  const float squares = 1e-3f + moments(2, 0) + moments(0, 2);
  return {centre, moments, stretch / squares, std::sqrt((squares + stretch.norm()) / 2)};
}

std::optional<Body> body_in(const flow::Plane& image, const Window& window, const Shift& centre,
                            float radius) {
  static const Layout layout;
  const flow::Raster<flow::Sixteenths>& frame = *image.frame();
  const float width = image.width(), height = image.height();
  const bool crowded = std::any_of(window.rivals.begin(), window.rivals.end(), [&](const Box& box) {
    const float reach = radius / std::max(box.width, box.height) + Window::kRivalsReach;
    return box.remoteness(centre.x(), centre.y(), reach) <= 1;
  });
  Tally ring, disc;
  for (const Shift& offset : layout.ring) {
    const float x = centre.x() + radius * offset.x(), y = centre.y() + radius * offset.y();
    if (!(x >= 0 && y >= 0 && x < width && y < height)) continue;
    if (!crowded || !window.is_a_rivals(x, y)) ring.add(0, *frame.at(int(x), int(y)));
  }
  const Line xs = centre.x() + radius * layout.steps, ys = centre.y() + radius * layout.steps;
  const int first = int((xs < 0).count()), last = int((xs < width).count());
  const Eigen::Array<int, kSamplesAcross, 1> columns = xs.max(0.0f).min(width).cast<int>();
  Eigen::Array<flow::Sixteenths, kSamplesAcross, kSamplesAcross> values;
  values.setConstant(-1);  // Not taken.
  for (int v = 0; v < kSamplesAcross; ++v) {
    if (!(ys[v] >= 0 && ys[v] < height)) continue;
    const flow::Sixteenths* row = frame.at(0, int(ys[v]));
    const int end = std::min(last, kSamplesAcross + 1 - layout.outside[v]);
    for (int u = std::max(first, layout.outside[v]); u < end; ++u) {
      if (crowded && window.is_a_rivals(xs[u], ys[v])) continue;
      disc.add(u, values(u, v) = row[columns[u]]);
    }
  }
  if (!ring.close() || !disc.close()) return std::nullopt;

  const auto contrast = [&](int sign) {
    return disc.quantile(sign, kPeak) - ring.quantile(sign, kRim);
  };
  const float bright = contrast(1), dark = contrast(-1);
  if (std::max(bright, dark) < kLeastContrast) return std::nullopt;
  const int sign = bright > dark ? 1 : -1;
  const float floor = ring.quantile(sign, kRim) + kFaint * std::max(bright, dark);
  Grid weights;
  for (int k = 0; k < weights.size(); ++k) weights(k) = sign / 16.f * values(k) - floor;
  weights = weights.max(0.0f);
  for (int k = 0; k < weights.size(); ++k) weights(k) *= float(values(k) >= 0);
  return body_of(weights, xs, ys);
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
  const float x = direction.x() / body.spread, y = direction.y() / body.spread;
  const Eigen::Matrix4f& m = body.moments;
  return x * x * (x * m(3, 0) + 3 * y * m(2, 1)) + y * y * (3 * x * m(1, 2) + y * m(0, 3));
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
  if (window.heading) return {centre, obey(*window.heading)};
  const std::optional<Body> body = window.actor ? body_in(image, window, centre, radius)
                                                : body_around(image, window, centre, radius);
  const auto taper = [&](const Shift& axis) { return body ? skew(*body, axis) : 0; };
  return {body ? body->centre : centre,
          turn(body ? body->elongation : Shift(0, 0), taper,
               mean_flow(motion) * kTicksPerSecond / (2 * radius), motion.ticks)};
}

Eigen::Matrix2f Compass::turn(const Shift& elongation,
                              const std::function<float(const Shift&)>& skew,
                              const Shift& lengths_a_second, float ticks) {
  const Shift travel = lengths_a_second / (1 + lengths_a_second.norm());
  const Shift line = kTravelForAxis * doubled(travel) + elongation;
  const Shift axis = at_angle(std::atan2(line.y(), line.x()) / 2);
  const float evidence = kTravelForFront * travel.dot(axis) - skew(axis);
  belief_ = belief_ * std::exp(-ticks / kMemoryTicks) * forward_.dot(axis) + evidence;
  forward_ = belief_ < 0 ? Shift(-axis) : axis;
  belief_ = std::abs(belief_);
  return axes();
}

Eigen::Matrix2f Compass::obey(float heading) {
  forward_ = at_angle(heading);
  belief_ = kMemoryTicks;
  return axes();
}

Eigen::Matrix2f Compass::axes() const {
  return Eigen::Matrix2f{{-forward_.y(), forward_.x()}, {-forward_.x(), -forward_.y()}};
}

}  // namespace logcov
