#include "logcov/simd/silhouette_kernels.hpp"

#include "logcov/simd/integer_lanes.hpp"

namespace logcov::simd::LOGCOV_ISA {
namespace {

using std::ptrdiff_t, std::uint16_t, std::uint64_t, std::uint8_t;
using Bytes = Vector<uint8_t>;

constexpr int kBytes = kLanes<uint8_t>;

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

}  // namespace

const SilhouetteKernels silhouette_kernels = {bound, pack, find_spans};

}  // namespace logcov::simd::LOGCOV_ISA
