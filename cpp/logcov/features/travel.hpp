// The features of an actor's travel and company, in body lengths. docs/posture.md defines them.
#pragma once

#include <optional>

#include "logcov/covariance/covariance.hpp"
#include "logcov/figure/finder.hpp"

namespace logcov {

constexpr int kTravelFeatures = 11, kTravelSpeed = 2;  // The velocity comes first.

class TravelMeter {
 public:
  explicit TravelMeter(bool top) : top_(top) {}

  /// Takes consecutive sightings, `seconds` apart. Returns one vector, in these axes, that counts
  /// as many times as the figure has pixels. It is empty if the actor has only just been found.
  Covariance measure(const figure::Sighting& seen, const figure::Backdrop& backdrop,
                     const Eigen::Matrix2f& axes, float seconds);

 private:
  struct Last {
    figure::Point centre, elongation, velocity;
    float length;
    bool cut;
  };
  bool top_;
  std::optional<Last> last_;
};

}  // namespace logcov
