#include "logcov/simd/silhouette_kernels.hpp"

#include "logcov/simd/integer_lanes.hpp"

namespace logcov::simd::LOGCOV_ISA {
namespace {

using std::ptrdiff_t, std::uint16_t, std::uint64_t, std::uint8_t;
using Row = TunnelRows::Row;

constexpr int kWords = kLanes<uint16_t>;
constexpr uint16_t kRamp[kSpanPixels] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
/// From element kSpanPixels - n on, this is a mask of n pixels.
constexpr uint16_t kFirst[2 * kSpanPixels] = {0xffff, 0xffff, 0xffff, 0xffff, 0xffff, 0xffff,
                                              0xffff, 0xffff, 0xffff, 0xffff, 0xffff, 0xffff,
                                              0xffff, 0xffff, 0xffff, 0xffff};

Words words(int value) { return splat(static_cast<uint16_t>(value)); }
int length(const Span& span) { return min<int>(span.rest, kSpanPixels); }
uint16_t* at(Canvas canvas, const Span& span) {
  return canvas.values + (canvas.origin + span.y * canvas.stride + span.x);
}

uint64_t foreground_bits(const uint8_t* pixels) {
  uint64_t background = 0;
  for (int i = 0; i < 64; i += kLanes<uint8_t>)
    background |= uint64_t{zero_bits(load(pixels + i))} << i;
  return ~background;
}

/// The bits of the pixels from x to the row's end, of which there are fewer than 64.
uint64_t last_bits(const uint8_t* row, int x, int width) {
  if (x == width) return 0;
  if (width > 64) return foreground_bits(row + width - 64) >> (x + 64 - width);
  uint8_t padded[64] = {};
  __builtin_memcpy(padded, row, width);
  return foreground_bits(padded);
}

void pack(Packing* masks, int count) {
  constexpr int kTurn = 4;  // Rows of one mask before the next mask's. A judgement.
  int tallest = 0;
  for (int i = 0; i < count; ++i) tallest = max(tallest, masks[i].height);
  for (int first = 0; first < tallest; first += kTurn) {
    for (Packing* mask = masks; mask != masks + count; ++mask) {
      auto [pixels, stride, width, height, bits, rows] = *mask;
      const int whole = width / 64;
      bits += first * (whole + 1);
      for (int y = first; y < min(first + kTurn, height); ++y) {
        const uint8_t* const row = pixels + y * stride;
        uint64_t any = 0;
        for (int k = 0; k < whole; ++k) any |= * bits++ = foreground_bits(row + 64 * k);
        any |= * bits++ = last_bits(row, 64 * whole, width);
        if (any) rows = {min(rows.top, y), y + 1};
      }
      mask->rows = rows;
    }
  }
}

Span* find_spans(const uint64_t* bits, int pitch, int left, Rows rows, Span* spans) {
  for (int y = rows.top; y < rows.bottom; ++y) {
    uint64_t inside = 0;
    int start = 0;
    for (int x = left; x < left + 64 * pitch; x += 64, ++bits) {
      for (uint64_t edges = *bits ^ (*bits << 1 | inside); edges; edges &= edges - 1) {
        const int edge = x + __builtin_ctzll(edges);
        if ((inside ^= 1)) {
          start = edge;
          continue;
        }
        for (int from = start; from != edge; from = min(from + kSpanPixels, edge)) {
          *spans++ = {std::int16_t(from), std::int16_t(y), std::int16_t(from - start),
                      std::int16_t(edge - from)};
        }
      }
    }
  }
  return spans;
}

// Every span is packed at full width. What spills past its end is overwritten by the next span.
void carry(Spans spans, Canvas canvas, uint16_t* packed) {
  const Words floor = words(canvas.floor), earlier = words(canvas.floor - Canvas::kFloorStep);
  for (const Span* span = spans.first; span != spans.last; ++span) {
    uint16_t* const values = at(canvas, *span);
    const int pixels = length(*span);
    for (int i = 0; i < kSpanPixels; i += kWords) {
      const Words old = load(values + i), run = max(old, earlier) - earlier;
      const Words painted = floor + min<Words>(run + 1, words(Canvas::kLongestRun));
      store(packed + i, run);
      store(values + i, max<Words>(old, painted & load(kFirst + kSpanPixels - pixels + i)));
    }
    packed += pixels;
  }
}

/// From each pixel, the runs towards its three neighbours in the row above, or in the row below.
struct Runs {
  Words west, straight, east;
};

/// Each run is one longer than its neighbour's. `canvas` points into the neighbours' row, and
/// `lines` holds the runs of the last two rows.
inline Runs extend_runs(const uint16_t* canvas, Words floor, int y, uint16_t* lines) {
  const uint16_t* previous = lines + (~y & 1) * kLinePitch;
  uint16_t* current = lines + (y & 1) * kLinePitch;
  Words runs[3];
  for (int k = 0; k < 3; ++k) {
    const Words outside = Words(load(canvas + k - 1) <= floor);
    runs[k] = (load(previous + 2 * k * kLinePitch + k - 1) + 1) & ~outside;
  }
  for (int k = 0; k < 3; ++k) store(current + 2 * k * kLinePitch, runs[k]);
  return {runs[0], runs[1], runs[2]};
}

void measure(Spans spans, Canvas canvas, int left, int top, uint16_t* scratch, TunnelRows rows) {
  const ptrdiff_t pitch = rows.pitch;
  const Words floor = words(canvas.floor);
  uint16_t* const lines = scratch + 2 * kSpanPixels;
  uint16_t *head = rows.values, *tail = head + spans.pixels;
  // A row waits for the lines that the one before it stored. So a sweep down and a sweep up share
  // the loop, and all the other stores come after theirs.
  for (const Span *down = spans.first, *up = spans.last; down != spans.last; ++down) {
    const Span ahead = *down, behind = *--up;
    // The sweep up runs backwards, so its vectors end where the span ends and spill to the west.
    const int spill = kSpanPixels - length(behind);
    for (int i = 0; i < kSpanPixels; i += kWords) {
      const Runs north =
          extend_runs(at(canvas, ahead) - canvas.stride + i, floor, ahead.y, lines + ahead.x + i);
      const Runs south = extend_runs(at(canvas, behind) + canvas.stride - spill + i, floor,
                                     behind.y, lines + 6 * kLinePitch + behind.x - spill + i);
      const Words ramp = load(kRamp + i);
      uint16_t *const front = head + i, *const back = tail - kSpanPixels + i;
      store(front + Row::kX * pitch, words(ahead.x - left) + ramp);
      store(front + Row::kY * pitch, words(ahead.y - top));
      store(front + Row::kE * pitch, words(ahead.rest - 1) - ramp);
      store(front + Row::kW * pitch, words(ahead.west) + ramp);
      store(front + Row::kNW * pitch, north.west);
      store(front + Row::kN * pitch, north.straight);
      store(front + Row::kNE * pitch, north.east);
      store(back + Row::kSW * pitch, south.west);
      store(back + Row::kS * pitch, south.straight);
      store(back + Row::kSE * pitch, south.east);
    }
    head += length(ahead);
    tail -= length(behind);
  }
  for (int row = Row::kX; row <= Row::kNW; ++row) {
    for (int i = 0; i < kSpanPixels; i += kWords) store(head + row * pitch + i, Words{});
  }
}

/// Pixels whose products fit in 32 bits together, and whose rows fit in the first-level cache.
ptrdiff_t block_pixels(int largest) {
  const uint64_t safe = 0xffffffff / max<uint64_t>(1, uint64_t(largest) * largest);
  return min<uint64_t>(safe, 1280) / kSpanPixels * kSpanPixels;
}

constexpr bool is_backward(int row) {
  return row == Row::kW || row == Row::kS || row == Row::kSW || row == Row::kNW ||
         row == Row::kEarlier;
}

/// Adds the products of each row from `row` to `last` with itself and the rows before it, but for
/// those of a backward row that follow from others.
template <int row, int last>
inline void add_products(const uint16_t* values, ptrdiff_t pitch, ptrdiff_t pixels, double* sums,
                         int sums_pitch) {
  constexpr int kBegin = is_backward(row) ? Row::kE : 0, kEnd = row + (is_backward(row) ? -1 : 1);
  WordProducts totals[row + 1] = {};
  for (ptrdiff_t i = 0; i < pixels; i += kWords) {
    const Words own = load(values + row * pitch + i);
#pragma GCC unroll 16
    for (int j = kBegin; j < kEnd; ++j)
      totals[j] += multiply_words(own, load(values + j * pitch + i));
  }
#pragma GCC unroll 16
  for (int j = kBegin; j < kEnd; ++j) sums[row * sums_pitch + j] += sum_products(totals[j]);
  if constexpr (row < last) add_products<row + 1, last>(values, pitch, pixels, sums, sums_pitch);
}

template <int first, int last>
void set_products(TunnelRows rows, ptrdiff_t pixels, int largest, double* sums, int sums_pitch) {
  __builtin_memset(sums + first * sums_pitch, 0, sizeof(double) * (last - first + 1) * sums_pitch);
  const ptrdiff_t block = block_pixels(largest);
  for (ptrdiff_t i = 0; i < pixels; i += block) {
    add_products<first, last>(rows.values + i, rows.pitch, min(block, pixels - i), sums,
                              sums_pitch);
  }
}

void cut_runs(const uint16_t* runs, ptrdiff_t pixels, int longest, uint16_t* cut) {
  for (ptrdiff_t i = 0; i < pixels; i += kWords)
    store(cut + i, min(load(runs + i), words(longest)));
  store(cut + pixels, Words{});
}

void temporal_products(TunnelRows rows, ptrdiff_t pixels, int largest, const uint16_t* later,
                       int most_later, const uint16_t* earlier, int most_earlier, double* sums,
                       int sums_pitch) {
  cut_runs(later, pixels, most_later, rows.values + Row::kLater * rows.pitch);
  cut_runs(earlier, pixels, most_earlier, rows.values + Row::kEarlier * rows.pitch);
  set_products<Row::kLater, Row::kEarlier>(rows, pixels, largest, sums, sums_pitch);
}

}  // namespace

const SilhouetteKernels silhouette_kernels = {
    pack, find_spans, carry, measure, set_products<Row::kX, Row::kNW>, temporal_products};

}  // namespace logcov::simd::LOGCOV_ISA
