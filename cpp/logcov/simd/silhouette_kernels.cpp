#include "logcov/simd/silhouette_kernels.hpp"

#include "logcov/simd/integer_lanes.hpp"

namespace logcov::simd::LOGCOV_ISA {
namespace {

using std::ptrdiff_t, std::uint16_t, std::uint64_t, std::uint8_t;
using Row = TunnelRows::Row;
using Bytes = Vector<uint8_t>;

constexpr int kBytes = kLanes<uint8_t>, kWords = kLanes<uint16_t>;
constexpr uint16_t kRamp[kSpanPixels] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
/// From element kSpanPixels - n on, this is a mask of n pixels.
constexpr uint16_t kFirst[2 * kSpanPixels] = {0xffff, 0xffff, 0xffff, 0xffff, 0xffff, 0xffff,
                                              0xffff, 0xffff, 0xffff, 0xffff, 0xffff, 0xffff,
                                              0xffff, 0xffff, 0xffff, 0xffff};

Words words(int value) { return splat(static_cast<uint16_t>(value)); }
int length(const Span& span) { return min<int>(span.rest, kSpanPixels); }

ptrdiff_t place(Canvas canvas, const Span& span) {
  return canvas.origin + span.y * canvas.stride + span.x;
}

void end_with_zeros(uint16_t* end) {
  for (int i = 0; i < kSpanPixels; i += kWords) store(end + i, Words{});
}

uint64_t foreground_bits(Bytes pixels) { return zero_bits(pixels) ^ ((uint64_t{1} << kBytes) - 1); }

/// Adds to the mask's box the foreground of the rows from `top` to `bottom`.
inline void bound_rows(Bounding& mask, int top, int bottom) {
  constexpr int kAhead = 768;  // Bytes. Measured against none, half and twice as many.
  auto [pixels, stride, width, height, box] = mask;
  const int last = width - kBytes;
  for (int y = top; y < bottom; ++y) {
    const uint8_t* const row = pixels + y * stride;
    Bytes any = load(row + last);
    for (int x = 0; x < last; x += kBytes) {
      __builtin_prefetch(row + x + kAhead);
      any |= load(row + x);
    }
    if (!foreground_bits(any)) continue;
    box.top = min(box.top, y);
    box.bottom = y + 1;
  }
  for (int next = 0; next < width && box.bottom > top; next += kBytes) {
    const int x = min(next, last);
    Bytes any{};
    for (int y = top; y < bottom; ++y) any |= load(pixels + y * stride + x);
    if (const uint64_t bits = foreground_bits(any)) {
      box.left = min(box.left, x + __builtin_ctzll(bits));
      box.right = max(box.right, x + 64 - __builtin_clzll(bits));
    }
  }
  mask.box = box;
}

void bound(Bounding* masks, int count) {
  constexpr int kTurn = 4;  // Rows of one mask before the next mask's. Measured against 2 and 8.
  int tallest = 0;
  for (int i = 0; i < count; ++i) tallest = max(tallest, masks[i].height);
  for (int first = 0; first < tallest; first += kTurn) {
    for (Bounding* mask = masks; mask != masks + count; ++mask) {
      if (first + kTurn <= mask->height) {
        bound_rows(*mask, first, first + kTurn);  // Apart, so that it is unrolled.
      } else {
        bound_rows(*mask, first, mask->height);
      }
    }
  }
}

void pack(const Bounding& mask, uint64_t* bits) {
  const auto [pixels, stride, width, height, box] = mask;
  const int pitch = (box.right - box.left) / 64 + 1;
  for (int column = 0; column < box.right - box.left; column += kBytes) {
    const int x = min(box.left + column, width - kBytes), overlap = box.left + column - x;
    // The caller's pixels may have changed since they were bounded, and no bit may leave the box.
    const uint64_t inside = (uint64_t{1} << min(kBytes, box.right - box.left - column)) - 1;
    uint64_t* word = bits + column / 64;
    for (int y = box.top; y < box.bottom; ++y, word += pitch) {
      *word |= (foreground_bits(load(pixels + y * stride + x)) >> overlap & inside) << column % 64;
    }
  }
}

/// A span in one register, where its fields can be set and stepped together.
uint64_t as_word(Span span) {
  uint64_t word;
  store(&word, span);
  return word;
}

Spans find_spans(const uint64_t* bits, Box box, Span* const first) {
  const uint64_t one_x = as_word({1, 0, 0, 0}), one_y = as_word({0, 1, 0, 0}),
                 one_west = as_word({0, 0, 1, 0}), one_rest = as_word({0, 0, 0, 1});
  Span* last = first;
  ptrdiff_t area = 0;
  for (ptrdiff_t y = box.top; y < box.bottom; ++y) {
    ptrdiff_t x = box.left;
    do {
      for (uint64_t edges = *bits ^ *bits << 1; edges; edges &= edges - 1) {
        const ptrdiff_t start = x + __builtin_ctzll(edges);
        // A run that reaches the end of its word ends in a later one.
        for (edges &= edges - 1; __builtin_expect(!edges, 0); x += 64) {
          ++bits;
          edges = *bits ^ (*bits << 1 | 1);
        }
        ptrdiff_t rest = x + __builtin_ctzll(edges) - start;
        area += rest;
        uint64_t span = start * one_x + y * one_y + rest * one_rest;
        // With a plain `rest -= kSpanPixels`, GCC vectorises this loop, which seldom runs at all.
        for (store(last++, span); rest > kSpanPixels; rest -= min<ptrdiff_t>(rest, kSpanPixels)) {
          store(last++, span += kSpanPixels * (one_x + one_west - one_rest));
        }
      }
      ++bits;
    } while ((x += 64) <= box.right);
  }
  return {first, last, area};
}

// Every span is written at full width. What spills past its end is overwritten by the next span.
void carry(Spans spans, const uint16_t* before, Canvas canvas, uint16_t* packed) {
  const Words floor = words(canvas.floor), earlier = words(canvas.floor - Canvas::kFloorStep);
  for (const Span* span = spans.first; span != spans.last; ++span) {
    const ptrdiff_t at = place(canvas, *span), pixels = length(*span);
    for (int i = 0; i < kSpanPixels; i += kWords) {
      const Words run = max(load(before + at + i), earlier) - earlier;
      const Words painted = floor + min<Words>(run + 1, words(Canvas::kLongestRun));
      store(packed + i, run);
      store(canvas.values + at + i, painted & load(kFirst + kSpanPixels - pixels + i));
    }
    packed += pixels;
  }
  end_with_zeros(packed);
}

/// From each pixel, the runs towards its three neighbours in the row above, or in the row below.
struct Runs {
  Words west, straight, east;
};

/// Each run is one longer than its neighbour's. `canvas` points into the neighbours' row, and
/// `lines` holds the runs of the last two rows.
inline Runs extend_runs(const uint16_t* canvas, Words floor, int y, uint16_t* lines) {
  using Signed = Vector<std::int16_t>;  // x86 has no unsigned comparison.
  const ptrdiff_t odd = (y & 1) * kLinePitch;
  const uint16_t* previous = lines + kLinePitch - odd;
  Words runs[3];
  for (int k = 0; k < 3; ++k) {
    const Words inside = Words(Signed(load(canvas + k - 1)) > Signed(floor));
    runs[k] = (load(previous + 2 * k * kLinePitch + k - 1) + 1) & inside;
  }
  for (int k = 0; k < 3; ++k) store(lines + odd + 2 * k * kLinePitch, runs[k]);
  return {runs[0], runs[1], runs[2]};
}

void measure(Spans spans, Canvas canvas, int left, int top, uint16_t* scratch, TunnelRows rows) {
  const ptrdiff_t pitch = rows.pitch;
  const Words floor = words(canvas.floor);
  uint16_t* const lines = scratch + 2 * kSpanPixels;
  uint16_t *head = rows.values, *tail = head + spans.pixels;
  // A row waits for the lines that the one before it stored. So a sweep down and a sweep up share
  // the loop. The time goes in its 16 stores.
  for (const Span *down = spans.first, *up = spans.last; down != spans.last; ++down) {
    const Span &ahead = *down, &behind = *--up;
    // The sweep up runs backwards, so its vectors end where the span ends and spill to the west.
    const ptrdiff_t pixels = length(ahead), spill = kSpanPixels - length(behind);
    for (int i = 0; i < kSpanPixels; i += kWords) {
      const Words ramp = load(kRamp + i);
      uint16_t *const front = head + i, *const back = tail - kSpanPixels + i;
      store(front + Row::kX * pitch, words(ahead.x) + (ramp - words(left)));
      store(front + Row::kY * pitch, words(ahead.y) - words(top));
      store(front + Row::kE * pitch, words(ahead.rest) - (ramp + 1));
      store(front + Row::kW * pitch, words(ahead.west) + ramp);
      const Runs north = extend_runs(canvas.values + place(canvas, ahead) - canvas.stride + i,
                                     floor, ahead.y, lines + ahead.x + i);
      const Runs south =
          extend_runs(canvas.values + place(canvas, behind) + canvas.stride - spill + i, floor,
                      behind.y, lines + 6 * kLinePitch + behind.x - spill + i);
      store(front + Row::kNW * pitch, north.west);
      store(front + Row::kN * pitch, north.straight);
      store(front + Row::kNE * pitch, north.east);
      store(back + Row::kSW * pitch, south.west);
      store(back + Row::kS * pitch, south.straight);
      store(back + Row::kSE * pitch, south.east);
    }
    head += pixels;
    tail -= kSpanPixels - spill;
  }
  for (int row = Row::kX; row <= Row::kNW; ++row) end_with_zeros(head + row * pitch);
}

/// Pixels whose products fit in 32 bits together, and whose rows fit in the first-level cache.
ptrdiff_t block_pixels(int largest) {
  const uint64_t safe = 0xffffffff / max<uint64_t>(1, uint64_t(largest) * largest);
  return min<uint64_t>(safe, 1280) / kSpanPixels * kSpanPixels;
}

/// Of a row with itself and those before it, but for a backward row's that follow from others.
constexpr bool has_product(int row, int other) {
  const bool backward = row == Row::kW || row == Row::kS || row == Row::kSW || row == Row::kNW ||
                        row == Row::kEarlier;
  return backward ? other >= Row::kE && other < row - 1 : other <= row;
}

/// Adds the products of the rows `first` to `last`, whose sums must fit in the registers.
/// `values(row, i)` loads a vector.
template <int first, int last, class Values>
[[gnu::always_inline]] inline void add_products(Values values, ptrdiff_t begin, ptrdiff_t end,
                                                Sums sums) {
  WordProducts totals[last - first + 1][last + 1] = {};
  for (ptrdiff_t i = begin; i < end; i += kWords) {
#pragma GCC unroll 16
    for (int j = last; j >= 0; --j) {
#pragma GCC unroll 16
      for (int row = first; row <= last; ++row) {
        if (has_product(row, j))
          totals[row - first][j] += multiply_words(values(row, i), values(j, i));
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

void spatial_products(TunnelRows rows, ptrdiff_t pixels, int largest, Sums sums) {
  const auto values = [=](int row, ptrdiff_t i) {
    return load(rows.values + row * rows.pitch + i);
  };
  __builtin_memset(sums + Row::kX, 0, Row::kNW * sizeof *sums);
  for (ptrdiff_t begin = 0, block = block_pixels(largest); begin < pixels; begin += block) {
    const ptrdiff_t end = min(begin + block, pixels);
    add_products<Row::kX, Row::kW>(values, begin, end, sums);
    add_products<Row::kN, Row::kS>(values, begin, end, sums);
    add_products<Row::kNE, Row::kSW>(values, begin, end, sums);
    add_products<Row::kSE, Row::kSE>(values, begin, end, sums);
    add_products<Row::kNW, Row::kNW>(values, begin, end, sums);
  }
}

template <int own>
void temporal_products(TunnelRows rows, ptrdiff_t pixels, int largest, const uint16_t* runs,
                       int longest, Sums sums) {
  const auto values = [=](int row, ptrdiff_t i) {
    return row == own ? min(load(runs + i), words(longest))
                      : load(rows.values + row * rows.pitch + i);
  };
  __builtin_memset(sums + own, 0, sizeof *sums);
  if (longest == 0) return;
  for (ptrdiff_t begin = 0, block = block_pixels(largest); begin < pixels; begin += block) {
    add_products<own, own>(values, begin, min(begin + block, pixels), sums);
  }
}

}  // namespace

const SilhouetteKernels silhouette_kernels = {bound,
                                              pack,
                                              find_spans,
                                              carry,
                                              measure,
                                              spatial_products,
                                              temporal_products<Row::kLater>,
                                              temporal_products<Row::kEarlier>};

}  // namespace logcov::simd::LOGCOV_ISA
