#include "logcov/flow/peaks.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>

#include "logcov/simd/flow_kernels.hpp"

namespace logcov::flow {
namespace {

using simd::kCell;

/// A judgement, in grey levels.
constexpr float kLeastChange = 3;
/// Times the median cell's peak. For Gaussian noise that is about 4.4 standard deviations.
constexpr float kAboveNoise = 2.2f;
/// A judgement.
constexpr float kShareOfStrong = 0.15f;
static_assert(kAboveNoise * Peaks::kCalm <= kLeastChange);

}  // namespace

Peaks::Peaks(const Plane& from, const Plane& to, float least, const Plane* raw) {
  const auto cell_peaks = simd::flow_kernels().cell_peaks;
  const int columns = (from.width() + kCell - 1) / kCell;
  const int rows = (from.height() + kCell - 1) / kCell;
  cells_ = columns * rows;
  std::vector<float> peaks(columns + simd::kPatch), limits(raw ? peaks.size() : 0);
  std::vector<Peak> found(columns);
  kept_.reserve(cells_);
  for (int j = 0; j < rows; ++j) {
    const auto measure = [&](const Plane& other, std::vector<float>& out) {
      return cell_peaks(from.at(0, kCell * j), other.at(0, kCell * j), from.stride(), columns,
                        least, out.data());
    };
    if (!measure(to, peaks)) continue;
    if (raw) {
      // Black bars and captions stay put while the scene pans: they did not move.
      measure(*raw, limits);
      for (int i = 0; i < columns; ++i) peaks[i] = std::min(peaks[i], 4 * limits[i]);
    }
    auto end = found.begin();
    for (int i = 0; i < columns; ++i) {
      *end = {{i, j}, peaks[i]};
      end += peaks[i] >= least;
    }
    kept_.insert(kept_.end(), found.begin(), end);
  }
}

Peaks::Peaks(const ImageView& from, const ImageView& to) {
  const int width = from.width, columns = (width + kCell - 1) / kCell;
  const int rows = (from.height + kCell - 1) / kCell;
  cells_ = columns * rows;
  std::vector<std::uint8_t> changes(kCell * columns);
  for (int j = 0; j < rows; ++j) {
    std::array<const std::uint8_t*, kCell> a, b;
    for (int k = 0; k < kCell; ++k) {
      const int y = std::min(kCell * j + k, from.height - 1);
      a[k] = from.row(y), b[k] = to.row(y);
    }
    std::uint8_t* __restrict most = changes.data();
    std::uint8_t highest = 0;
    for (int x = 0; x < width; ++x) {
      std::uint8_t peak = 0;
      for (int k = 0; k < kCell; ++k) {
        const std::uint8_t p = a[k][x], q = b[k][x];
        const std::uint8_t high = p > q ? p : q, low = p > q ? q : p, change = high - low;
        peak = change > peak ? change : peak;
      }
      most[x] = peak;
      highest = peak > highest ? peak : highest;
    }
    if (highest < kCalm) continue;
    for (int i = 0; i < columns; ++i, most += kCell) {
      static_assert(kCell == 4 && 1 < kCalm && kCalm <= 2);
      std::uint32_t four;
      std::memcpy(&four, most, kCell);
      if (four & 0xfefefefe)
        kept_.push_back({{i, j}, float(*std::max_element(most, most + kCell))});
    }
  }
}

float Peaks::adaptive_threshold() const {
  constexpr int kBinsPerLevel = 4;
  std::array<int, 256 * kBinsPerLevel> histogram{cells_ - static_cast<int>(kept_.size())};
  int highest = 0;
  for (const Peak& peak : kept_) {
    const int bin = static_cast<int>(peak.change * kBinsPerLevel);
    ++histogram[bin];
    highest = std::max(highest, bin);
  }
  int bin = 0;
  for (int below = 0; 2 * below < cells_; ++bin) below += histogram[bin];
  const float noise = std::max(kLeastChange, kAboveNoise * bin / kBinsPerLevel);

  // Weighing each change by its square makes the mean deaf to where the noise was cut.
  double squares = 0, cubes = 0;
  for (bin = static_cast<int>(noise * kBinsPerLevel); bin <= highest; ++bin) {
    const double peak = (bin + 0.5) / kBinsPerLevel;
    squares += histogram[bin] * peak * peak;
    cubes += histogram[bin] * peak * peak * peak;
  }
  return squares > 0 ? std::max<float>(noise, kShareOfStrong * cubes / squares) : noise;
}

std::vector<Place> Peaks::cells_above(float threshold) const {
  std::vector<Place> cells;
  cells.reserve(kept_.size());
  for (const auto& [cell, change] : kept_) {
    if (change > threshold) cells.push_back(cell);
  }
  return cells;
}

}  // namespace logcov::flow
