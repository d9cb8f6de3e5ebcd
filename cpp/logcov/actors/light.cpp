#include "logcov/actors/light.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace logcov::actors {
namespace {

constexpr int kSpotsEachWay = 16;
// A judgement: a ratio of fewer grey levels than this is mostly rounding and noise.
constexpr float kLeastSpan = 32;
// Keeps the inverse gain within the 16 bits of `undo`.
constexpr float kLeastGain = 1.0f / 16, kMostGain = 16;

}  // namespace

LightMeter::LightMeter(const ImageView& reference) {
  for (int i = 0; i < kSpotsEachWay * kSpotsEachWay; ++i) {
    // A slanted lattice gives each spot its own row and column, so no stripe holds many.
    const int across = i % kSpotsEachWay * kSpotsEachWay + i / kSpotsEachWay;
    const int x = across * reference.width / (kSpotsEachWay * kSpotsEachWay);
    const int y = i * reference.height / (kSpotsEachWay * kSpotsEachWay);
    spots_.push_back({x, y, reference.row(y)[x]});
  }
  std::stable_sort(spots_.begin(), spots_.end(),
                   [](const Spot& a, const Spot& b) { return a.level < b.level; });
}

Light LightMeter::measure(const ImageView& frame) const {
  // A line through the medians of the darker and of the lighter half.
  constexpr int kHalf = kSpotsEachWay * kSpotsEachWay / 2;
  float then[2], now[2];
  for (int half = 0; half < 2; ++half) {
    const Spot* spots = spots_.data() + half * kHalf;
    std::array<std::uint8_t, 511> changes{};
    int median = 510;
    for (int i = 0; i < kHalf; ++i) {
      const int change = 255 + frame.row(spots[i].y)[spots[i].x] - spots[i].level;
      ++changes[change], median = std::min(median, change);
    }
    for (int below = changes[median]; below < kHalf / 2;) below += changes[++median];
    then[half] = static_cast<float>(spots[kHalf / 2].level);
    now[half] = then[half] + static_cast<float>(median - 255);
  }
  float gain = 1;
  if (then[1] - then[0] >= kLeastSpan) {
    gain = (now[1] - now[0]) / (then[1] - then[0]);
  } else if (then[1] >= kLeastSpan) {
    gain = (now[0] + now[1]) / (then[0] + then[1]);
  }
  gain = std::clamp(gain, kLeastGain, kMostGain);
  return {gain, (now[0] + now[1] - gain * (then[0] + then[1])) / 2};
}

void undo(const Light& light, const ImageView& frame, std::uint8_t* out) {
  // In sixteenths of a level and in 16 bits, which compilers turn into vector code.
  const auto scale = static_cast<std::uint16_t>(std::min(4096 / light.gain + 0.5f, 65535.0f));
  const auto shift = static_cast<std::int16_t>(std::lround(-light.offset / light.gain));
  const int height = frame.stride == frame.width ? 1 : frame.height;  // Packed, it is one row.
  const int width = frame.width * frame.height / height;
  const bool same =
      std::abs(light.offset) <= 1 && std::abs(255 * (light.gain - 1) + light.offset) <= 2;
  for (int y = 0; y < height; ++y, out += width) {
    const std::uint8_t* row = frame.row(y);
    if (same) std::copy_n(row, width, out);
    for (int x = 0; x < width && !same; ++x) {
      const auto wide = static_cast<std::uint16_t>(row[x] << 8);
      const auto scaled = static_cast<std::uint16_t>((std::uint32_t{wide} * scale) >> 16);
      const auto level = static_cast<std::int16_t>((scaled >> 4) + ((scaled >> 3) & 1) + shift);
      out[x] = static_cast<std::uint8_t>(std::clamp<std::int16_t>(level, 0, 255));
    }
  }
}

}  // namespace logcov::actors
