#include "logcov/simd/flow_kernels.hpp"

#include "logcov/simd/integer_lanes.hpp"
#include "logcov/simd/lanes.hpp"

namespace logcov::simd::LOGCOV_ISA {
namespace {

// The compiler vectorises the loops along a row. Patches use the lanes explicitly.

int count_changed(const std::uint8_t* a, const std::uint8_t* b, int count, int threshold) {
  const auto limit = static_cast<std::uint8_t>(threshold);
  const auto differs = [&](int i) {
    return static_cast<std::uint8_t>(max(a[i], b[i]) - min(a[i], b[i])) > limit;
  };
  constexpr int kBlock = 224;  // Whole vectors, and few enough to count in the lanes' bytes.
  int changed = 0, first = 0;
  for (; first + kBlock <= count; first += kBlock) {
    std::uint8_t in_block = 0;
    for (int i = 0; i < kBlock; ++i) in_block += differs(first + i);
    changed += in_block;
  }
  for (; first < count; ++first) changed += differs(first);
  return changed;
}

int change_energy(const std::uint8_t* a, const std::uint8_t* b, int count, int threshold) {
  const auto limit = static_cast<std::uint8_t>(threshold);
  int energy = 0;  // A row of kMaxFrameSide pixels fits.
  for (int i = 0; i < count; ++i) {
    const auto difference = static_cast<std::uint8_t>(max(a[i], b[i]) - min(a[i], b[i]));
    const std::int16_t excess = static_cast<std::uint8_t>(max(difference, limit) - limit);
    energy += excess * excess;
  }
  return energy;
}

int count_flipped(const std::uint8_t* a, const std::uint8_t* b, int count) {
  constexpr int kBytes = kLanes<std::uint8_t>;
  int pairs = 0, i = 0;
  unsigned before = 0;
  const auto add = [&](unsigned flipped, int bits) {
    if (flipped) pairs += __builtin_popcount(flipped & (flipped << 1 | before));
    before = flipped >> (bits - 1);
  };
  const auto flipped_from = [&](int x) { return zero_bits(load(a + x)) ^ zero_bits(load(b + x)); };
  for (; i + kBytes <= count; i += kBytes) add(flipped_from(i), kBytes);
  if (i > 0 && i < count) {
    add(flipped_from(count - kBytes) >> (i + kBytes - count), count - i);
  } else {
    for (; i < count; ++i) add((a[i] == 0) != (b[i] == 0), 1);
  }
  return pairs;
}

void widen(const std::uint8_t* __restrict from, int count, float* __restrict to) {
  for (int i = 0; i < count; ++i) to[i] = from[i];
}

void blur_row(const float* __restrict from, std::ptrdiff_t stride, int count,
              float* __restrict to) {
  const auto column = [&](int x) { return from[x - stride] + 2 * from[x] + from[x + stride]; };
  for (int x = 0; x < count; ++x) to[x] = (column(x - 1) + 2 * column(x) + column(x + 1)) / 16;
}

void halve_row(const float* __restrict from, std::ptrdiff_t stride, int count,
               float* __restrict scratch, float* __restrict to) {
  for (int i = 0; i < 2 * count + 2; ++i) {
    const float* pixel = from + i - 1;
    scratch[i] = pixel[-stride] + 3 * (pixel[0] + pixel[stride]) + pixel[2 * stride];
  }
  for (int x = 0; x < count; ++x) {
    const float* columns = scratch + 2 * x;
    to[x] = (columns[0] + 3 * (columns[1] + columns[2]) + columns[3]) / 64;
  }
}

void cell_peaks(const float* __restrict a, const float* __restrict b, std::ptrdiff_t stride,
                int count, float* __restrict scratch, float* __restrict peaks) {
  for (int x = 0; x < kCell * count; ++x) {
    const auto change = [&](int y) {
      return __builtin_fabsf(b[y * stride + x] - a[y * stride + x]);
    };
    scratch[x] = max(max(change(0), change(1)), max(change(2), change(3)));
  }
  for (int cell = 0; cell < count; ++cell) {
    const float* columns = scratch + kCell * cell;
    peaks[cell] = max(max(columns[0], columns[1]), max(columns[2], columns[3]));
  }
}

/// Calls `visit(offset, pixels)` with the interpolated pixels of a patch, a vector at a time.
template <class Visit>
inline void interpolate(const float* from, std::ptrdiff_t stride, float right, float down,
                        Visit visit) {
  const auto across = [&](const float* row) {
    return load(row) * (1 - right) + load(row + 1) * right;
  };
  for (int x = 0; x < kPatch; x += kLanes<float>) {
    Floats above = across(from + x);
    for (int y = 0; y < kPatch; ++y) {
      const Floats below = across(from + (y + 1) * stride + x);
      visit(y * stride + x, above * (1 - down) + below * down);
      above = below;
    }
  }
}

/// Twice the central difference.
inline Floats difference(const float* pixel, std::ptrdiff_t step) {
  return load(pixel + step) - load(pixel - step);
}

Structure structure(const float* a, std::ptrdiff_t stride) {
  Floats xx{}, xy{}, yy{};
  for (int x = 0; x < kPatch; x += kLanes<float>) {
    for (int y = 0; y < kPatch; ++y) {
      const float* pixel = a + y * stride + x;
      const Floats dx = difference(pixel, 1), dy = difference(pixel, stride);
      xx += dx * dx;
      xy += dx * dy;
      yy += dy * dy;
    }
  }
  return {sum(xx) / 4, sum(xy) / 4, sum(yy) / 4};
}

Mismatch mismatch(const float* a, const float* b, std::ptrdiff_t stride, float right, float down) {
  Floats x{}, y{}, squares{};
  interpolate(b, stride, right, down, [&](std::ptrdiff_t offset, Floats pixels) {
    const Floats error = pixels - load(a + offset);
    x += error * difference(a + offset, 1);
    y += error * difference(a + offset, stride);
    squares += error * error;
  });
  return {sum(x) / 2, sum(y) / 2, sum(squares)};
}

void resample(const float* from, std::ptrdiff_t stride, float right, float down, float* to) {
  interpolate(from, stride, right, down,
              [&](std::ptrdiff_t offset, Floats pixels) { store(to + offset, pixels); });
}

}  // namespace

const FlowKernels flow_kernels{count_changed, change_energy, count_flipped, widen,    blur_row,
                               halve_row,     cell_peaks,    structure,     mismatch, resample};

}  // namespace logcov::simd::LOGCOV_ISA
