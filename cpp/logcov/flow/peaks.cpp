#include "logcov/flow/peaks.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "logcov/simd/flow_kernels.hpp"

namespace logcov::flow {
namespace {

using simd::kCell;
using simd::Peak;

/// A judgement, in grey levels.
constexpr float kLeastChange = 3;
/// Times the median cell's peak. For Gaussian noise that is about 4.4 standard deviations.
constexpr float kAboveNoise = 2.2f;
/// A judgement.
constexpr float kShareOfStrong = 0.15f;
static_assert(kAboveNoise * Peaks::kCalm <= kLeastChange);

template <class T>
std::vector<Peak> peaks_between(simd::CellPeaks<T> kernel, const Raster<T>& a, const Raster<T>& b,
                                T least) {
  std::vector<Peak> peaks, found(cells_across(a.width()) + 1);
  peaks.reserve(cells_across(a.width()) * cells_across(a.height()) / 8);
  for (int j = 0; j < cells_across(a.height()); ++j) {
    const int count = kernel(a.at(0, kCell * j), a.stride(), b.at(0, kCell * j), b.stride(),
                             a.width(), j, least, found.data());
    peaks.insert(peaks.end(), found.begin(), found.begin() + count);
  }
  return peaks;
}

std::vector<Peak> peaks_between(const Plane& a, const Plane& b, float least) {
  const simd::FlowKernels& kernels = simd::flow_kernels();
  if (!a.frame() || !b.frame())
    return peaks_between(kernels.peaks_of_floats, a.whole(), b.whole(), least);
  return peaks_between(kernels.peaks_of_frames, *a.frame(), *b.frame(),
                       Sixteenths(std::ceil(16 * least)));
}

}  // namespace

Peaks::Peaks(const Plane& from, const Plane& to, float least, const Plane* raw)
    : cells_(cells_across(from.width()) * cells_across(from.height())),
      kept_(peaks_between(from, to, least)) {
  if (!raw) return;
  // Black bars and captions stay put while the scene pans: they did not move.
  Grid<float> limits(cells_across(from.width()), cells_across(from.height()));
  for (const auto& [i, j, change] : peaks_between(from, *raw, least / 4)) limits(i, j) = 4 * change;
  for (auto& [i, j, change] : kept_) change = std::min(change, limits(i, j));
  const auto is_calm = [&](const Peak& peak) { return peak.change < least; };
  kept_.erase(std::remove_if(kept_.begin(), kept_.end(), is_calm), kept_.end());
}

Peaks::Peaks(const ImageView& from, const ImageView& to)
    : cells_(cells_across(from.width) * cells_across(from.height)) {
  const auto kernel = simd::flow_kernels().peaks_of_bytes;
  const auto least = static_cast<std::uint8_t>(std::ceil(kCalm));
  constexpr int kSpan = 2 * simd::kTile;
  std::vector<Peak> found(cells_across(from.width) + 1);
  for (int j = 0, y = 0; y < from.height; ++j, y += kCell) {
    const int rows = std::min(kCell, from.height - y);
    int x = rows == kCell ? from.width / kSpan * kSpan : 0;
    int count = kernel(from.row(y), from.stride, to.row(y), to.stride, x, j, least, found.data());
    for (; x < from.width; x += kSpan) {  // The edges have no border to read into.
      std::uint8_t a[kCell * kSpan] = {}, b[kCell * kSpan] = {};
      const int width = std::min(kSpan, from.width - x);
      for (int k = 0; k < rows; ++k) {
        std::copy_n(from.row(y + k) + x, width, a + k * kSpan);
        std::copy_n(to.row(y + k) + x, width, b + k * kSpan);
      }
      const int end = count + kernel(a, kSpan, b, kSpan, width, j, least, &found[count]);
      for (; count < end; ++count) found[count].column += x / kCell;
    }
    kept_.insert(kept_.end(), found.begin(), found.begin() + count);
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
  for (const auto& [column, row, change] : kept_) {
    if (change > threshold) cells.push_back({column, row});
  }
  return cells;
}

}  // namespace logcov::flow
