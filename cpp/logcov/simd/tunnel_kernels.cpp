#include "logcov/simd/tunnel_kernels.hpp"

#include "logcov/simd/integer_lanes.hpp"

namespace logcov::simd::LOGCOV_ISA {
namespace {

using std::ptrdiff_t, std::uint64_t;

/// The vectors that cover a span, and the kernels that use them.
template <class Count>
struct Sweeps {
  using Mark = typename Canvas<Count>::Mark;
  static constexpr int kStep = kLanes<Count> < kSpanPixels ? kLanes<Count> : kSpanPixels;
  using Counts = Vector<Count, kStep>;
  using Marks = Vector<Mark, kStep>;

  static constexpr Count kRamp[kSpanPixels] = {0, 1, 2,  3,  4,  5,  6,  7,
                                               8, 9, 10, 11, 12, 13, 14, 15};
  static constexpr Mark H = Canvas<Count>::kHighest, L = Canvas<Count>::kLowest;
  /// From element kSpanPixels - n on, these limits let n pixels through.
  static constexpr Mark kFirst[2 * kSpanPixels] = {H, H, H, H, H, H, H, H, H, H, H, H, H, H, H, H,
                                                   L, L, L, L, L, L, L, L, L, L, L, L, L, L, L, L};

  template <class T>
  static Vector<T, kStep> read(const T* from) {
    return load<T, kStep>(from);
  }
  static Counts counts(int value) { return Count(value) - Counts{}; }
  static int length(const Span& span) { return min<int>(span.rest, kSpanPixels); }
  static ptrdiff_t place(const Canvas<Count>& canvas, const Span& span) {
    return canvas.origin + span.y * canvas.stride + span.x;
  }
  static void end_with_zeros(Count* end) { __builtin_memset(end, 0, kWidestVector); }

  // Every span is written at full width. What spills past its end is overwritten by the next span.
  static void carry(Spans spans, const Mark* before, Canvas<Count> canvas, Count* packed) {
    const Counts first = counts(canvas.floor + 1), longest = counts(canvas.step - 2);
    const Marks earlier = Marks(counts(canvas.floor - canvas.step));
    for (const Span* span = spans.first; span != spans.last; ++span) {
      const ptrdiff_t at = place(canvas, *span), pixels = length(*span);
      for (int i = 0; i < kSpanPixels; i += kStep) {
        const Counts run = Counts(max(read(before + at + i), earlier)) - Counts(earlier);
        const Marks painted = Marks(first + min(run, longest));
        store(packed + i, run);
        store(canvas.values + at + i, min(painted, read(kFirst + kSpanPixels - pixels + i)));
      }
      packed += pixels;
    }
    end_with_zeros(packed);
  }

  /// From each pixel, the runs towards its three neighbours in the row above, or in the row below.
  struct Runs {
    Counts west, straight, east;
  };

  /// Each run is one longer than its neighbour's. `canvas` points into the neighbours' row, and
  /// `lines` holds the runs of the last two rows.
  static Runs extend_runs(const Mark* canvas, Marks floor, int y, Count* lines) {
    const ptrdiff_t odd = (y & 1) * kLinePitch;
    const Count* previous = lines + kLinePitch - odd;
    Counts runs[3];
    for (int k = 0; k < 3; ++k) {
      const Counts inside = Counts(read(canvas + k - 1) > floor);
      runs[k] = (read(previous + 2 * k * kLinePitch + k - 1) + 1) & inside;
    }
    for (int k = 0; k < 3; ++k) store(lines + odd + 2 * k * kLinePitch, runs[k]);
    return {runs[0], runs[1], runs[2]};
  }

  static void measure(Spans spans, Canvas<Count> canvas, int left, int top, Count* scratch,
                      TunnelRows<Count> rows) {
    const ptrdiff_t pitch = rows.pitch, stride = canvas.stride;
    const Marks floor = Marks(counts(canvas.floor));
    Count* const lines = scratch + 2 * kSpanPixels;
    Count *head = rows.values, *tail = head + spans.pixels;
    // A row waits for the lines that the one before it stored. So a sweep down and a sweep up share
    // the loop. The time goes in its 16 stores.
    for (const Span *down = spans.first, *up = spans.last; down != spans.last; ++down) {
      const Span ahead = *down, behind = *--up;
      // The sweep up runs backwards, so its vectors end where the span ends and spill to the west.
      const ptrdiff_t spill = kSpanPixels - length(behind);
      for (int i = 0; i < kSpanPixels; i += kStep) {
        const Counts ramp = read(kRamp + i);
        Count *const front = head + i, *const back = tail - kSpanPixels + i;
        store(front + Row::kX * pitch, counts(ahead.x) + (ramp - counts(left)));
        store(front + Row::kY * pitch, counts(ahead.y) - counts(top));
        store(front + Row::kE * pitch, counts(ahead.rest) - (ramp + 1));
        store(front + Row::kW * pitch, counts(ahead.west) + ramp);
        const Runs north = extend_runs(canvas.values + place(canvas, ahead) - stride + i, floor,
                                       ahead.y, lines + ahead.x + i);
        const Runs south =
            extend_runs(canvas.values + place(canvas, behind) + stride - spill + i, floor, behind.y,
                        lines + 6 * kLinePitch + behind.x - spill + i);
        store(front + Row::kNW * pitch, north.west);
        store(front + Row::kN * pitch, north.straight);
        store(front + Row::kNE * pitch, north.east);
        store(back + Row::kSW * pitch, south.west);
        store(back + Row::kS * pitch, south.straight);
        store(back + Row::kSE * pitch, south.east);
      }
      head += length(ahead);
      tail -= kSpanPixels - spill;
    }
    for (int row = Row::kX; row <= Row::kNW; ++row) end_with_zeros(head + row * pitch);
  }
};

/// Pixels whose products fit in 32 bits together, and whose rows fit in the first-level cache.
template <class Count>
ptrdiff_t block_pixels(int largest) {
  constexpr int kWhole = kWidestVector / sizeof(Count);
  const uint64_t safe = 0xffffffff / max<uint64_t>(1, uint64_t(largest) * largest);
  return min<uint64_t>(safe, 2560 / sizeof(Count)) / kWhole * kWhole;
}

inline WordProducts multiply(Words a, Words b) { return multiply_words(a, b); }

/// The same for values below 2^7.
inline WordProducts multiply(Vector<std::uint8_t> a, Vector<std::uint8_t> b) {
#if LOGCOV_BYTES == 0
  return __builtin_convertvector(a, WordProducts) * __builtin_convertvector(b, WordProducts);
#elif LOGCOV_BYTES == 32
  return multiply_words(Words(_mm256_maddubs_epi16(__m256i(a), __m256i(b))),
                        splat<std::uint16_t>(1));
#else
  return multiply_words(Words(a) & 255, Words(b) & 255) +
         multiply_words(Words(a) >> 8, Words(b) >> 8);
#endif
}

/// Of a row with itself and those before it, but for a backward row's that follow from others.
constexpr bool has_product(int row, int other) {
  const bool backward = row == Row::kW || row == Row::kS || row == Row::kSW || row == Row::kNW ||
                        row == Row::kEarlier;
  return backward ? other >= Row::kE && other < row - 1 : other <= row;
}

/// Adds the products of the rows `first` to `last`, whose sums must fit in the registers.
/// `values(row, i)` loads a vector.
template <class Count, int first, int last, class Values>
[[gnu::always_inline]] inline void add_products(Values values, ptrdiff_t begin, ptrdiff_t end,
                                                Sums sums) {
  WordProducts totals[last - first + 1][last + 1] = {};
  for (ptrdiff_t i = begin; i < end; i += kLanes<Count>) {
#pragma GCC unroll 16
    for (int j = last; j >= 0; --j) {
#pragma GCC unroll 16
      for (int row = first; row <= last; ++row) {
        if (has_product(row, j)) totals[row - first][j] += multiply(values(row, i), values(j, i));
      }
    }
  }
#pragma GCC unroll 16
  for (int row = first; row <= last; ++row) {
#pragma GCC unroll 16
    for (int j = 0; j <= row; ++j) {
      if (has_product(row, j)) sums[row][j] += sum_products(totals[row - first][j]);
    }
  }
}

template <class Count>
void spatial_products(TunnelRows<Count> rows, ptrdiff_t pixels, int largest, Sums sums) {
  const auto values = [=](int row, ptrdiff_t i) {
    return load(rows.values + row * rows.pitch + i);
  };
  __builtin_memset(sums + Row::kX, 0, Row::kNW * sizeof *sums);
  for (ptrdiff_t begin = 0, block = block_pixels<Count>(largest); begin < pixels; begin += block) {
    const ptrdiff_t end = min(begin + block, pixels);
    add_products<Count, Row::kX, Row::kW>(values, begin, end, sums);
    add_products<Count, Row::kN, Row::kS>(values, begin, end, sums);
    add_products<Count, Row::kNE, Row::kSW>(values, begin, end, sums);
    add_products<Count, Row::kSE, Row::kSE>(values, begin, end, sums);
    add_products<Count, Row::kNW, Row::kNW>(values, begin, end, sums);
  }
}

template <class Count, int own>
void temporal_products(TunnelRows<Count> rows, ptrdiff_t pixels, int largest, const Count* runs,
                       int longest, Sums sums) {
  const auto values = [=](int row, ptrdiff_t i) {
    return row == own ? min(load(runs + i), splat(Count(longest)))
                      : load(rows.values + row * rows.pitch + i);
  };
  __builtin_memset(sums + own, 0, sizeof *sums);
  if (longest == 0) return;
  for (ptrdiff_t begin = 0, block = block_pixels<Count>(largest); begin < pixels; begin += block) {
    add_products<Count, own, own>(values, begin, min(begin + block, pixels), sums);
  }
}

template <class Count>
constexpr TunnelKernels::Of<Count> kOf = {
    Sweeps<Count>::carry, Sweeps<Count>::measure, spatial_products<Count>,
    temporal_products<Count, Row::kLater>, temporal_products<Count, Row::kEarlier>};

}  // namespace

const TunnelKernels tunnel_kernels = {kOf<std::uint8_t>, kOf<std::uint16_t>};

}  // namespace logcov::simd::LOGCOV_ISA
