// These loops widen, narrow and interleave. Compilers vectorise that better from plain loops with
// constant bounds than from vector types, so the usual factors are template arguments.
#include "logcov/simd/image_kernels.hpp"

namespace logcov::simd::LOGCOV_ISA {
namespace {

using std::uint16_t;
using std::uint32_t;
using std::uint8_t;

constexpr int kCacheLine = 64;
/// How far ahead memory is asked for. On narrow parts of large frames, 4 took a third longer.
constexpr int kRowsAhead = 8;

/// Asks memory for bytes that will be read soon. They need not exist.
inline void fetch(const uint8_t* bytes, std::ptrdiff_t offset) {
  __builtin_prefetch(reinterpret_cast<void*>(reinterpret_cast<std::uintptr_t>(bytes) + offset));
}

template <int Rows, bool Accumulate>
inline void add_block(const uint8_t* __restrict top, std::ptrdiff_t stride, int count,
                      uint16_t* __restrict sums) {
  for (int x = 0; x < count; ++x) {
    uint16_t total = Accumulate ? sums[x] : 0;
    for (int y = 0; y < Rows; ++y) total += top[y * stride + x];
    sums[x] = total;
  }
}

/// The processor does not foresee the next rows, and waiting for them would be most of the cost.
template <int Rows, bool Accumulate>
void add_rows(const uint8_t* top, std::ptrdiff_t stride, int count, uint16_t* sums) {
  int x = 0;
  for (; x + kCacheLine <= count; x += kCacheLine) {
    for (int y = 0; y < Rows; ++y) fetch(top, (Rows + y) * stride + x);
    add_block<Rows, Accumulate>(top + x, stride, kCacheLine, sums + x);
  }
  add_block<Rows, Accumulate>(top + x, stride, count - x, sums + x);
}

template <int... Rows>
void sum_columns(const uint8_t* top, std::ptrdiff_t stride, int rows, int count, uint16_t* sums) {
  static constexpr decltype(&add_rows<1, false>) kStart[]{add_rows<Rows, false>...};
  static constexpr decltype(&add_rows<1, true>) kContinue[]{add_rows<Rows, true>...};
  constexpr int kMost = sizeof...(Rows);
  for (int y = 0; y < rows; y += kMost) {
    const int now = rows - y < kMost ? rows - y : kMost;
    (y == 0 ? kStart : kContinue)[now - 1](top + y * stride, stride, count, sums);
  }
}

void average_any_boxes(const uint16_t* sums, int factor, int channels, int width, uint8_t* means) {
  const uint32_t area = factor * factor;
  for (int x = 0; x < width; ++x, sums += factor * channels) {
    for (int channel = 0; channel < channels; ++channel) {
      uint32_t total = area / 2;
      for (int i = 0; i < factor; ++i) total += sums[i * channels + channel];
      *means++ = static_cast<uint8_t>(total / area);
    }
  }
}

/// Averages a box at every column, which vectorises, and then keeps those that tile the row.
template <int Factor, int Channels>
void average_sliding_boxes(const uint16_t* __restrict sums, int width, uint8_t* __restrict means) {
  constexpr int kBoxes = 256, kStep = Factor * Channels;
  constexpr uint16_t kArea = Factor * Factor;
  uint16_t sliding[kBoxes * kStep];
  for (; width > 0; width -= kBoxes, sums += kBoxes * kStep) {
    const int boxes = width < kBoxes ? width : kBoxes;
    for (int x = 0; x < (boxes - 1) * kStep + Channels; ++x) {
      uint16_t total = kArea / 2;
      for (int i = 0; i < Factor; ++i) total += sums[x + i * Channels];
      sliding[x] = total / kArea;
    }
    for (int x = 0; x < boxes; ++x) {
      for (int c = 0; c < Channels; ++c) *means++ = static_cast<uint8_t>(sliding[x * kStep + c]);
    }
  }
}

template <int... Factors>
void average_boxes(const uint16_t* sums, int factor, int channels, int width, uint8_t* means) {
  using Average = void (*)(const uint16_t*, int, uint8_t*);
  static constexpr Average kGrey[]{average_sliding_boxes<Factors, 1>...};
  static constexpr Average kColour[]{average_sliding_boxes<Factors, 3>...};
  if (factor > static_cast<int>(sizeof...(Factors))) {
    return average_any_boxes(sums, factor, channels, width, means);
  }
  (channels == 1 ? kGrey : kColour)[factor - 1](sums, width, means);
}

/// Takes the pixels two at a time, as 16-bit words, which need no widening.
template <int Factor>
inline void average_pairs(const uint8_t* __restrict top, std::ptrdiff_t stride, int width,
                          uint8_t* __restrict means) {
  constexpr int kPairs = Factor / 2;
  uint16_t sums[kCacheLine * kPairs];
  for (int x = 0; x < width * kPairs; ++x) {
    uint16_t both = 0, high = 0;
    for (int y = 0; y < Factor; ++y) {
      uint16_t pair;
      __builtin_memcpy(&pair, top + y * stride + 2 * x, 2);
      both += pair;
      high += pair >> 8;
    }
    sums[x] = both - 255 * high;
  }
  for (int x = 0; x < width; ++x) {
    uint16_t total = Factor * Factor / 2;
    for (int i = 0; i < kPairs; ++i) total += sums[x * kPairs + i];
    means[x] = static_cast<uint8_t>(total / (Factor * Factor));
  }
}

template <int Factor>
void average_even_row(const uint8_t* top, std::ptrdiff_t stride, int width, uint8_t* means) {
  if (width < kCacheLine) return average_pairs<Factor>(top, stride, width, means);
  for (int next = 0; next < width; next += kCacheLine) {
    const int x = next + kCacheLine > width ? width - kCacheLine : next;  // The last overlaps.
    for (int i = 0; i < Factor * Factor; ++i) {
      fetch(top, (kRowsAhead + i % Factor) * stride + x * Factor + i / Factor * kCacheLine);
    }
    average_pairs<Factor>(top + x * Factor, stride, kCacheLine, means + x);
  }
}

void average_even_boxes(const uint8_t* top, std::ptrdiff_t stride, int factor, int width,
                        uint8_t* means) {
  (factor == 2 ? average_even_row<2> : average_even_row<4>)(top, stride, width, means);
}

inline uint8_t above_black(uint8_t value) {
  const uint8_t floored = value < 16 ? 16 : value;
  return (floored > 235 ? 235 : floored) - 16;
}

/// Its high byte is the level times 255 / 219.
inline uint16_t stretched(uint16_t level) { return level * 298 + 128; }

/// Takes the pixels two at a time, as `average_pairs` does.
inline void expand_line(const uint8_t* __restrict from, uint8_t* __restrict to) {
  uint8_t levels[kCacheLine];
  for (int x = 0; x < kCacheLine; ++x) levels[x] = above_black(from[x]);
  for (int x = 0; x < kCacheLine; x += 2) {
    uint16_t pair;
    __builtin_memcpy(&pair, levels + x, 2);
    pair = stretched(pair & 0xff) >> 8 | (stretched(pair >> 8) & 0xff00);
    __builtin_memcpy(to + x, &pair, 2);
  }
}

void expand_range(const uint8_t* from, std::ptrdiff_t stride, int count, uint8_t* to) {
  if (count < kCacheLine) {
    for (int x = 0; x < count; ++x) to[x] = stretched(above_black(from[x])) >> 8;
    return;
  }
  for (int x = 0; x < count; x += kCacheLine) {
    fetch(from, kRowsAhead * stride + x);
    const int first = x + kCacheLine > count ? count - kCacheLine : x;  // The last block overlaps.
    expand_line(from + first, to + first);
  }
}

void luma(const uint8_t* __restrict rgb, int count, uint8_t* __restrict grey) {
  for (int x = 0; x < count; ++x, rgb += 3) {
    const uint16_t weighted = 77 * rgb[0] + 150 * rgb[1] + 29 * rgb[2] + 128;
    grey[x] = static_cast<uint8_t>(weighted >> 8);
  }
}

}  // namespace

// Up to a factor of 16, the sum of a box fits in 16 bits.
const ImageKernels image_kernels{
    sum_columns<1, 2, 3, 4, 5, 6, 7, 8>,
    average_boxes<1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16>, average_even_boxes,
    expand_range, luma};

}  // namespace logcov::simd::LOGCOV_ISA
