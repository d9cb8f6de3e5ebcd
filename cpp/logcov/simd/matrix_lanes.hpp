// What the matrix kernels share: moving matrices into and out of the lanes, and whitening.
#pragma once

#include "logcov/parallel.hpp"
#include "logcov/simd/lanes.hpp"
#include "logcov/simd/matrix_kernels.hpp"

#if LOGCOV_BYTES == 32
#include <immintrin.h>
#endif

namespace logcov::simd::LOGCOV_ISA::matrix {

constexpr int kWidth = kLanes<double>;
static_assert(kWidth <= 4, "workspace_length allows for four lanes");

using Mask = decltype(Doubles{} < Doubles{});

/// Lets Ctrl-C through, if matrices of this size take long. The limit is a judgement.
inline void pause_if_large(int d) {
  if (d > 64) checkpoint();
}

inline bool any(Mask mask) { return sum(mask) != 0; }

inline Doubles root(Doubles x) {
  for (int lane = 0; lane < kWidth; ++lane) x[lane] = __builtin_sqrt(x[lane]);
  return x;
}

/// The natural logarithm of positive, normal numbers, to about one rounding error.
inline Doubles log(Doubles x) {
  using Bits = Vector<std::uint64_t>;
  constexpr std::uint64_t kOne = 0x3ff0000000000000, kRootHalf = 0x3fe6a09e667f3bcd;
  // x = 2^exponent m, with m from sqrt(1/2) to sqrt(2). Then log m = 2 atanh((m - 1) / (m + 1)).
  const Bits biased = ((Bits)x + (kOne - kRootHalf)) >> 52;
  const Doubles exponent = (Doubles)(biased | 0x4330000000000000) - (0x1p52 + 1023);
  const Doubles m = (Doubles)((Bits)x - (biased << 52) + kOne);
  const Doubles s = (m - 1) / (m + 1);
  const Doubles square = s * s, fourth = square * square;
  Doubles even = splat(2.0 / 17), odd = splat(2.0 / 19);  // Two chains, each half as long.
  for (int power = 13; power > 0; power -= 4) {
    even = even * fourth + 2.0 / power;
    odd = odd * fourth + 2.0 / (power + 2);
  }
  return s * (even + odd * square) + 0.6931471805599453 * exponent;
}

/// A size that the compiler knows, so that it can unroll the short loops over it.
template <int N>
struct Fixed {
  static constexpr int value = N;
  constexpr operator int() const { return N; }
};

template <int Most, class Work>
[[gnu::always_inline]] inline void last_block(int first, int count, Work work) {
  if constexpr (Most > 0) {
    if (count == Most) return work(first, Fixed<Most>{});
    last_block<Most - 1>(first, count, work);
  }
}

/// Covers a range with calls of `work(first, Fixed<count>)`, so that each block fits in registers.
template <int Most, class Work>
[[gnu::always_inline]] inline void in_blocks(int begin, int end, Work work) {
  for (; begin + Most <= end; begin += Most) work(begin, Fixed<Most>{});
  last_block<Most - 1>(begin, end - begin, work);
}

/// Adds `weight` times the first entries of `column` to the sums.
template <int N, class T>
[[gnu::always_inline]] inline void add_multiple(Doubles (&sums)[N], const T* column,
                                                Doubles weight) {
  for (int r = 0; r < N; ++r) sums[r] += column[r] * weight;
}

inline int packed_length(int d) { return d * (d + 1) / 2; }

/// Entry (i, j) of a packed matrix is at `column_start(j, d) + i`, for i >= j.
inline int column_start(int j, int d) { return j * (2 * d - j - 1) >> 1; }

/// Puts the matrices from `first` on into the lanes. Spare lanes repeat the last one.
inline void gather(const MatrixBatch& batch, int first, Doubles* packed) {
  const double* from[kWidth];
  for (int lane = 0; lane < kWidth; ++lane) {
    from[lane] = batch.matrices[first + lane < batch.count ? first + lane : batch.count - 1];
  }
  const int length = packed_length(batch.size);
  int i = 0;
#if LOGCOV_BYTES == 32  // Two entries at a time take half the instructions.
  for (; i + 2 <= length; i += 2) {
    const Doubles even = _mm256_loadu2_m128d(from[2] + i, from[0] + i);
    const Doubles odd = _mm256_loadu2_m128d(from[3] + i, from[1] + i);
    packed[i] = _mm256_unpacklo_pd(even, odd);
    packed[i + 1] = _mm256_unpackhi_pd(even, odd);
  }
#endif
  for (; i < length; ++i) {
    Doubles entry{};
    for (int lane = 0; lane < kWidth; ++lane) entry[lane] = from[lane][i];
    packed[i] = entry;
  }
}

/// Writes each lane's `length` values to its result, unless the lane is `skipped`.
inline void scatter(const MatrixBatch& batch, int first, const Doubles* values, int length,
                    Mask skipped = Mask{}) {
  for (int lane = 0; lane < kWidth && first + lane < batch.count; ++lane) {
    if (skipped[lane]) continue;
    double* result = batch.results[first + lane];
    for (int i = 0; i < length; ++i) result[i] = values[i][lane];
  }
}

/// Writes G = W L in columns of d entries. If W is lower, those above the diagonal are not written.
inline void whiten(const Doubles* packed, int d, WhitenerView whitener, Doubles* columns) {
  for (int j = 0; j < d; ++j, columns += d) {
    pause_if_large(d);
    const Doubles* factor = packed + column_start(j, d);
    if (!whitener.columns) {
      for (int i = j; i < d; ++i) columns[i] = factor[i];
      continue;
    }
    in_blocks<8>(whitener.is_lower ? j : 0, d, [&](int i, auto rows) {
      constexpr int kRows = decltype(rows)::value;
      Doubles sums[kRows] = {};
      const double* w = whitener.columns + j * d + i;
      const Doubles *weight = factor + j, *end = factor + (whitener.is_lower ? i : d);
      for (; weight != end; ++weight, w += d) add_multiple(sums, w, *weight);
      if (whitener.is_lower) {
#pragma GCC unroll 8
        for (int k = 0; k < kRows; ++k, w += d) {
          for (int r = k; r < kRows; ++r) sums[r] += w[r] * weight[k];
        }
      }
      for (int r = 0; r < kRows; ++r) columns[i + r] = sums[r];
    });
  }
}

}  // namespace logcov::simd::LOGCOV_ISA::matrix
