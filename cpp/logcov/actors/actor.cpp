#include "logcov/actors/actor.hpp"

namespace logcov::actors {
namespace {

// Judgements, in seconds: how quickly each thing that is remembered follows what is seen.
constexpr float kVelocitySeconds = 0.1f, kCourseSeconds = 0.5f, kExtentSeconds = 2;
constexpr float kLooksSeconds = 4;
// Judgements: the least that an area's logarithm and the shades are taken to vary by.
constexpr float kLeastAreaVariance = 0.1f * 0.1f, kLeastShadesVariance = 0.04f * 0.04f;
// Judgements: the change of place, in lengths, and of area that no lifeless thing shows.
constexpr float kStirringMove = 0.15f, kStirringGrowth = 0.3f;

float rate(float seconds, float constant) { return 1 - std::exp(-seconds / constant); }

/// The squared distance between two cumulative distributions, so near shades count as alike.
float unlikeness(const Shades& a, const Shades& b) {
  float ahead = 0, sum = 0;
  for (int s = 0; s < kShades; ++s) ahead += a[s] - b[s], sum += ahead * ahead;
  return sum / kShades;
}

}  // namespace

void Looks::learn(const Sighting& seen, float interval) {
  if (seconds == 0) shades = seen.shades;
  seconds += std::max(interval, 1e-3f);
  const float pace = std::max(rate(interval, kLooksSeconds), interval / (seconds + 0.5f));
  const float growth = std::log(seen.area / area);
  area_variance += pace * (growth * growth - area_variance);
  shades_variance += pace * (unlikeness(seen.shades, shades) - shades_variance);
  area *= std::exp(pace * growth);
  shades += pace * (seen.shades - shades);
}

float Looks::surprise(const Sighting& seen) const {
  const float growth = std::log(seen.area / area);
  return growth * growth / (area_variance + kLeastAreaVariance) +
         unlikeness(seen.shades, shades) / (shades_variance + kLeastShadesVariance);
}

void Actor::advance(float seconds) {
  if (present()) centre += seconds * (last.touching ? course : velocity);
}

void Actor::remember(const Sighting& seen, float seconds) {
  const Point surprise = seen.centre - centre;
  if (!present() || surprise.norm() > 2 * length()) {
    centre = seen.centre, velocity = course = Point::Zero();
    origin = centre, travelled = false, pose = seen, still = INFINITY;
  } else if (seen.touching) {
    // The more of an actor is hidden, the less its pixels say of where it is.
    const float trust = seen.clear * seen.clear;
    centre += std::max(trust, rate(seconds, kCourseSeconds)) * surprise;
    velocity = course += trust * trust * rate(seconds, kCourseSeconds) * surprise / seconds;
  } else {
    if (!last.touching) {
      velocity += rate(seconds, kVelocitySeconds) * surprise / seconds;
      course += rate(seconds, kCourseSeconds) * (velocity - course);
    }
    centre = seen.centre;
  }
  spread = seen.spread;
  if (!seen.touching) {
    const Eigen::Array4f sides(seen.box.left, seen.box.top, seen.box.right, seen.box.bottom);
    const Eigen::Array4f now = sides - seen.centre.replicate<2, 1>().array();
    const float pace = rate(seconds, kExtentSeconds);
    extent = (now.abs() > extent.abs()).select(now, extent + pace * (now - extent));
    travelled = travelled || (centre - origin).norm() > length();
    still += seconds;
    if ((centre - pose.centre).norm() > kStirringMove * length() ||
        std::abs(seen.area / pose.area - 1) > kStirringGrowth) {
      pose = seen, still = 0;
    }
  }
  last = seen, met = true;
  state = seen.touching ? State::kDoubtful : State::kSeen;
}

}  // namespace logcov::actors
