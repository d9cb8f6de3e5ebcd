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
  const auto excess = [](auto p, auto q, auto least) -> decltype(p) {
    return max(decltype(p)(max(p, q) - min(p, q)), least) - least;
  };
  int energy = 0, i = 0;  // A row of kMaxFrameSide pixels fits.
#if LOGCOV_BYTES
  WordProducts sums{};
  for (; i + LOGCOV_BYTES <= count; i += LOGCOV_BYTES) {
    const Words pairs = Words(excess(load(a + i), load(b + i), splat(limit)));
    sums += multiply_words(pairs & 255, pairs & 255) + multiply_words(pairs >> 8, pairs >> 8);
  }
  energy = static_cast<int>(sum_products(sums));
#endif
  for (; i < count; ++i) {
    const std::int16_t over = excess(a[i], b[i], limit);
    energy += over * over;
  }
  return energy;
}

/// Calls `work(first, count)` on blocks that cover a row. All have one length, if need be by
/// overlapping, so that no pixels are left over for a scalar loop.
template <class Work>
inline void in_blocks(int count, Work work) {
  constexpr int kBlock = 32;
  if (count < kBlock) return work(0, count);
  for (int first = 0; first < count - kBlock; first += kBlock) work(first, kBlock);
  work(count - kBlock, kBlock);
}

inline void scale_up(const std::uint8_t* __restrict from, int count, Sixteenths* __restrict to) {
  for (int i = 0; i < count; ++i) to[i] = 16 * from[i];
}

void widen(const std::uint8_t* from, int count, Sixteenths* to) {
  in_blocks(count, [=](int x, int n) { scale_up(from + x, n, to + x); });
}

inline void blur_down(const std::uint8_t* above, const std::uint8_t* row, const std::uint8_t* below,
                      int count, Sixteenths* __restrict sums) {
  int x = 0;
#if LOGCOV_BYTES == 32  // The compiler's own widening takes twice as many instructions.
  for (; x + 16 <= count; x += 16) {
    const auto wide = [x](const std::uint8_t* from) {
      return Words(_mm256_cvtepu8_epi16(__m128i(load<std::uint8_t, 16>(from + x))));
    };
    store(sums + x, wide(above) + 2 * wide(row) + wide(below));
  }
#endif
  for (; x < count; ++x) sums[x] = above[x] + 2 * row[x] + below[x];
}

inline void blur_across(const Sixteenths* sums, int count, Sixteenths* __restrict to) {
  for (int x = 0; x < count; ++x) to[x] = sums[x - 1] + 2 * sums[x] + sums[x + 1];
}

void blur_row(const std::uint8_t* above, const std::uint8_t* row, const std::uint8_t* below,
              int count, Sixteenths* sums, Sixteenths* to) {
  sums[-1] = above[0] + 2 * row[0] + below[0];
  sums[count] = above[count - 1] + 2 * row[count - 1] + below[count - 1];
  in_blocks(count, [=](int x, int n) { blur_down(above + x, row + x, below + x, n, sums + x); });
  in_blocks(count, [=](int x, int n) { blur_across(sums + x, n, to + x); });
}

void convert_tile(const Sixteenths* __restrict from, std::ptrdiff_t stride, int rows,
                  float* __restrict to) {
  for (int y = 0; y < rows; ++y, from += stride, to += stride) {
#pragma GCC unroll 1  // Unrolled, it would not be vectorised.
    for (int x = 0; x < kTile; ++x) to[x] = from[x] / 16.f;
  }
}

/// Every other lane of `a` and then of `b`, from lane `first`. With AVX2 their order is left mixed
/// until `unmixed`, since moving lanes between the halves of a vector is slow.
template <int first>
inline Floats alternate(Floats a, Floats b) {
#if LOGCOV_BYTES == 0
  return first ? b : a;
#elif LOGCOV_BYTES == 32
  return _mm256_shuffle_ps(a, b, first ? 0xdd : 0x88);
#else
  return Floats{a[first], a[first + 2], b[first], b[first + 2]};
#endif
}

inline Floats unmixed(Floats lanes) {
#if LOGCOV_BYTES == 32
  return Floats(_mm256_permute4x64_pd(__m256d(lanes), 0xd8));
#else
  return lanes;
#endif
}

void halve_row(const float* from, std::ptrdiff_t stride, int count, float* to) {
  constexpr int kStep = kLanes<float>;
  for (int x = 0; x < count; x += kStep) {
    const auto down = [&](int first) {
      const auto row = [&](int y) { return load(from + y * stride + 2 * x + first); };
      return row(-1) + 3 * (row(0) + row(1)) + row(2);
    };
    const Floats a = down(-1), b = down(kStep - 1), c = down(1), d = down(kStep + 1);
    const Floats inner = alternate<1>(a, b) + alternate<0>(c, d);
    store(to + x, unmixed(alternate<0>(a, b) + 3 * inner + alternate<1>(c, d)) / 64);
  }
}

void halve_frame_row(const Sixteenths* from, std::ptrdiff_t stride, int count, float* to) {
  constexpr int kStep = kLanes<float>;
  for (int x = 0; x < count; x += kStep) {
    // Each lane holds the sums of two neighbouring columns, which stay below 2^15.
    const auto pairs = [&](int first) {
      const auto row = [&](int y) {
        return load<Sixteenths, 2 * kStep>(from + y * stride + 2 * x + first);
      };
      return Ints(row(-1) + 3 * (row(0) + row(1)) + row(2));
    };
    const Ints left = pairs(-1), right = pairs(1);
#if LOGCOV_BYTES && defined(__x86_64__)
    const Ints sums = Ints(multiply_words(Words(left), Words(splat(0x30001))) +
                           multiply_words(Words(right), Words(splat(0x10003))));
#else
    const Ints sums = (left & 0xffff) + 3 * ((left >> 16) + (right & 0xffff)) + (right >> 16);
#endif
    store(to + x, __builtin_convertvector(sums, Floats) / (16 * 64));
  }
}

template <class V>
inline bool any(V mask) {
#if LOGCOV_BYTES == 32
  return _mm256_movemask_epi8(__m256i(mask));
#elif LOGCOV_BYTES
  return zero_bits(Vector<std::uint8_t>(mask)) != 0xffff;
#else
  return mask[0];
#endif
}

/// A grey level is `kLevel` of T.
template <class T, int kLevel>
int cell_peaks(const T* a, std::ptrdiff_t a_stride, const T* b, std::ptrdiff_t b_stride, int width,
               int row, T least, Peak* peaks) {
  constexpr int kSpan = kLanes<T> > kTile ? kLanes<T> : kTile;
  int count = 0;
  for (int x = 0; x < width; x += kSpan) {
    T most[kSpan];
    Vector<T> highest{};
    for (int k = 0; k < kSpan; k += kLanes<T>) {
      const auto change = [&](int y) {
        const Vector<T> p = load(a + y * a_stride + x + k), q = load(b + y * b_stride + x + k);
        return sizeof(T) == 1 ? max(p, q) - min(p, q) : abs(p - q);
      };
      const Vector<T> largest = max(max(change(0), change(1)), max(change(2), change(3)));
      store(most + k, largest);
      highest = max(highest, largest);
    }
    if (!any(highest >= least)) continue;
    for (int k = 0; k < kSpan && x + k < width; k += kCell) {
      // Always written and sometimes kept: a branch here would be a coin toss.
      const T peak = max(max(most[k], most[k + 1]), max(most[k + 2], most[k + 3]));
      peaks[count] = {(x + k) / kCell, row, float(peak) / kLevel};
      count += peak >= least;
    }
  }
  return count;
}

int patch_squares(const Sixteenths* a, const Sixteenths* b, std::ptrdiff_t stride) {
  int squares[4] = {};
  for (int y = 0; y < kPatch; ++y, a += stride, b += stride) {
#if LOGCOV_BYTES && defined(__x86_64__)
    const __m128i change = __m128i(load<Sixteenths, kPatch>(a) - load<Sixteenths, kPatch>(b));
    store(squares, load<int, 4>(squares) + Vector<int, 4>(_mm_madd_epi16(change, change)));
#else
    for (int x = 0; x < kPatch; ++x) squares[x / 2] += (a[x] - b[x]) * (a[x] - b[x]);
#endif
  }
  return squares[0] + squares[1] + squares[2] + squares[3];
}

/// Adds up the lanes of three vectors at once, and scales the three sums.
template <class Sums>
inline Sums sum_each(Floats a, Floats b, Floats c, Vector<float, 4> scale) {
  using Four = Vector<float, 4>;
  const auto fold = [](Floats lanes) {
    Four parts[(kLanes<float> + 3) / 4] = {};
    store(parts, lanes);
    return kLanes<float> > 4 ? parts[0] + parts[kLanes<float> / 8] : parts[0];
  };
  const Four p = fold(a), q = fold(b), r = fold(c);
  const Four pq = Four{p[0], q[0], p[1], q[1]} + Four{p[2], q[2], p[3], q[3]};
  const Four rr = r + Four{r[2], r[3], r[2], r[3]};
  const Four sums = (Four{pq[0], pq[1], rr[0], rr[0]} + Four{pq[2], pq[3], rr[1], rr[1]}) * scale;
  Sums each;
  store(&each, sums);
  return each;
}

/// Calls `visit(offset, above, below)` with the two shares of each interpolated pixel of a patch,
/// a vector at a time.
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
      visit(y * stride + x, above * (1 - down), below * down);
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
  return sum_each<Structure>(xx, xy, yy, Vector<float, 4>{0.25f, 0.25f, 0.25f});
}

[[gnu::always_inline]] inline Mismatch mismatch(const float* a, const float* b,
                                                std::ptrdiff_t stride, float right, float down) {
  Floats x{}, y{}, squares{};
  interpolate(b, stride, right, down, [&](std::ptrdiff_t offset, Floats above, Floats below) {
    const Floats error = above - load(a + offset) + below;
    x += error * difference(a + offset, 1);
    y += error * difference(a + offset, stride);
    squares += error * error;
  });
  return sum_each<Mismatch>(x, y, squares, Vector<float, 4>{0.5f, 0.5f, 1});
}

void mismatches(const Match* matches, int count, std::ptrdiff_t stride, Mismatch* errors) {
  for (int k = 0; k < count; ++k)
    errors[k] = mismatch(matches[k].a, matches[k].b, stride, matches[k].right, matches[k].down);
}

void resample(const float* from, std::ptrdiff_t stride, float right, float down, float* to) {
  interpolate(from, stride, right, down, [&](std::ptrdiff_t offset, Floats above, Floats below) {
    store(to + offset, above + below);
  });
}

}  // namespace

const FlowKernels flow_kernels{count_changed,
                               change_energy,
                               widen,
                               blur_row,
                               convert_tile,
                               halve_row,
                               halve_frame_row,
                               cell_peaks<std::uint8_t, 1>,
                               cell_peaks<Sixteenths, 16>,
                               cell_peaks<float, 1>,
                               patch_squares,
                               structure,
                               mismatch,
                               mismatches,
                               resample};

}  // namespace logcov::simd::LOGCOV_ISA
