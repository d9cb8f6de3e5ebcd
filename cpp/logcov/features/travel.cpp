#include "logcov/features/travel.hpp"

#include <Eigen/LU>
#include <cmath>
#include <utility>
#include <vector>

namespace logcov {
namespace {

using figure::Picture;
using figure::Point;

/// Rates are taken as they are below these, and by their logarithm above. In body lengths, radians
/// and shares a second. The lab flies stand below the first; the others are judgements.
constexpr float kSlow = 0.15f, kSlowTurn = 0.5f, kSlowChange = 0.5f;
/// From the side a body's length is its height, which KTH's long shadows do not change. What is not
/// upright has at least this share of its length. A judgement.
constexpr float kLeastHeight = 0.6f;
/// Judgements: the pixels that are matched, and the Gauss-Newton steps.
constexpr int kEnoughProbes = 80, kSteps = 4;
/// If less than this share of the figure moves on its own, its place is mostly noise, and fades to
/// the centre. A judgement: KTH's clapping hands are about four times as much.
constexpr float kLeastLimb = 0.005f;

Point direction_of(const Point& way) { return way / (way.norm() + 1e-9f); }

/// Finds the shift that carries the figure's pixels from the previous picture to this one. Unlike
/// the centre's, it is not misled by a limb that reaches out, or by a part that is out of view.
class Matcher {
 public:
  Matcher(const figure::Sighting& seen, const figure::Backdrop& backdrop)
      : previous_(backdrop.previous()) {
    const Picture& now = backdrop.picture();
    const auto contrast = [&](int x, int y) {
      return figure::difference(now(y, x), backdrop.scene()(y, x));
    };
    const auto is_inside = [&](int x, int y) {
      return x > 0 && y > 0 && x < now.cols() - 1 && y < now.rows() - 1;
    };
    const auto probe = [&](int x, int y) {
      const Point slope(now(y, x + 1) - now(y, x - 1), now(y + 1, x) - now(y - 1, x));
      probes_.push_back({Point(x, y), slope / 2, float(now(y, x))});
    };
    const int rows = 1 + seen.figure.dots.size() / (2 * kEnoughProbes);
    float count = 0;
    for (const auto& [x, y, weight, shade] : seen.figure.dots) {
      if (y % rows || !is_inside(x, y)) continue;
      probe(x, y);
      ++count, tolerance_ += contrast(x, y);
      if (!seen.cut) continue;
      // With its front out of view, only the scene that a plain body uncovers shows it moving.
      for (const auto& [u, v] : {std::pair(x + 1, y), {x - 1, y}, {x, y + 1}, {x, y - 1}}) {
        if (is_inside(u, v) && 2 * contrast(u, v) < contrast(x, y)) probe(u, v);
      }
    }
    tolerance_ = 1 + tolerance_ / (2 * count + 1);  // Half the mean contrast.
  }

  Point best_of(std::initializer_list<Point> guesses) const {
    Point shift = Point::Zero();
    float least = misfit(shift);
    for (const Point& guess : guesses) {
      if (const float cost = misfit(guess); cost < least) shift = guess, least = cost;
    }
    for (int k = 0; k < kSteps; ++k) {
      Eigen::Matrix2f normal = tolerance_ * Eigen::Matrix2f::Identity();
      Point pull = Point::Zero();
      compare(shift, [&](const Probe& probe, float miss, float trust) {
        normal += trust * probe.slope * probe.slope.transpose();
        pull += trust * miss * probe.slope;
      });
      const Point step = normal.inverse() * pull;
      shift += step;
      if (step.norm() < 0.02f) break;
    }
    return shift;
  }

  /// Where the pixels that do not follow the shift lie: how far to either side of `centre`, and how
  /// far below it.
  Point limbs(const Point& shift, const Point& centre) const {
    Point sum = Point::Zero();
    float total = kLeastLimb * (probes_.size() + 1);
    compare(shift, [&](const Probe& probe, float, float trust) {
      const Point at = probe.place - centre;
      const float weight = (1 - trust) * (1 - trust);
      sum += weight * Point(std::abs(at.x()), at.y()), total += weight;
    });
    return sum / total;
  }

 private:
  struct Probe {
    Point place, slope;
    float level;
  };

  template <class Visit>
  void compare(const Point& shift, Visit visit) const {
    for (const Probe& probe : probes_) {
      const Point at = probe.place - shift;
      if (!(at.minCoeff() > 0 && at.x() < previous_.cols() - 1 && at.y() < previous_.rows() - 1))
        continue;
      const int x = at.x(), y = at.y();
      const float right = at.x() - x, down = at.y() - y;
      const auto along = [&](int row) {
        return previous_(row, x) + right * (previous_(row, x + 1) - previous_(row, x));
      };
      const float miss = along(y) + down * (along(y + 1) - along(y)) - probe.level;
      visit(probe, miss, tolerance_ * tolerance_ / (tolerance_ * tolerance_ + miss * miss));
    }
  }

  float misfit(const Point& shift) const {
    float count = 1, total = 1;
    compare(shift, [&](const Probe&, float, float trust) { ++count, total += 1 - trust; });
    return total / count;
  }

  const Picture& previous_;
  std::vector<Probe> probes_;
  float tolerance_ = 0;
};

}  // namespace

Covariance TravelMeter::measure(const figure::Sighting& seen, const figure::Backdrop& backdrop,
                                const Eigen::Matrix2f& axes, float seconds) {
  const figure::Figure& now = seen.figure;
  const float size = top_ ? now.length : std::max(now.height, kLeastHeight * now.length);
  const auto last = std::exchange(last_, Last{now.centre, now.elongation, {0, 0}, size, seen.cut});
  if (!last || !seen.shift) return Covariance(kTravelFeatures);
  // An actor that leaves the view gets no shorter.
  const float length = last_->length = std::max(size, seen.cut && !last->cut ? last->length : 0);
  const Matcher matcher(seen, backdrop);
  const Point shift =
      matcher.best_of({now.centre - last->centre - *seen.shift, last->velocity * seconds});
  last_->velocity = shift / seconds;

  const Point velocity = axes * last_->velocity / length;
  const float speed = std::asinh(velocity.norm() / kSlow);
  const Point &before = last->elongation, &after = now.elongation;
  const float turn = (before.x() * after.y() - before.y() * after.x()) / 2;
  const float stretch = after.norm() - before.norm(), growth = std::log(length / last->length);
  const float nearness = seen.rival ? length / (length + seen.rival->norm()) : 0;
  const auto rate = [&](float change, float slow) { return std::asinh(change / seconds / slow); };

  const Point way = speed * direction_of(velocity);
  const Point bearing = nearness * direction_of(axes * seen.rival.value_or(Point::Zero()));
  // From the top, the motion block says this already.
  const Point limbs = (top_ ? Point(0, 0) : matcher.limbs(shift, now.centre)) / length;

  Eigen::VectorXd features(kTravelFeatures);
  features << way.x(), way.y(), speed, rate(turn, kSlowTurn), rate(stretch, kSlowChange),
      rate(growth, kSlowChange), nearness, bearing.x(), bearing.y(), limbs.x(), limbs.y();
  return {now.area, features, Eigen::MatrixXd::Zero(kTravelFeatures, kTravelFeatures)};
}

}  // namespace logcov
