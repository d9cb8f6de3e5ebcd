#include "logcov/simd/product_kernels.hpp"

#include "logcov/simd/integer_lanes.hpp"
#include "logcov/simd/matrix_lanes.hpp"

namespace logcov::simd::LOGCOV_ISA {
namespace {

constexpr int kFloats = kLanes<float>;
constexpr int kDoubles = kLanes<double>;

/// The sum of the lanes, by halves, which takes fewer steps than one lane after another.
template <class T, int N = kLanes<T>>
inline T fold(Vector<T, N> lanes) {
  if constexpr (N <= 2) {
    return sum(lanes);
  } else {
    Vector<T, N / 2> halves[2];
    __builtin_memcpy(halves, &lanes, sizeof lanes);
    return fold<T, N / 2>(halves[0] + halves[1]);
  }
}

/// A tile of Rows by Columns products stays in registers. One that overhangs repeats the last row,
/// so every product comes from the same instructions.
template <class T, int Rows, int Columns>
void table_products(const T* rows, std::ptrdiff_t row_count, const T* table,
                    const std::ptrdiff_t* chosen, std::ptrdiff_t table_count, std::ptrdiff_t length,
                    T* products) {
  const std::ptrdiff_t whole = length / kLanes<T> * kLanes<T>;
  for (std::ptrdiff_t j = 0; j < table_count; j += Columns) {
    const T *x[Rows], *y[Columns];
    for (int b = 0; b < Columns; ++b) {
      const std::ptrdiff_t place = min(j + b, table_count - 1);
      y[b] = table + (chosen ? chosen[place] : place) * length;
    }
    for (std::ptrdiff_t i = 0; i < row_count; i += Rows) {
      for (int a = 0; a < Rows; ++a) x[a] = rows + min(i + a, row_count - 1) * length;
      Vector<T> sums[Rows][Columns] = {};
      for (std::ptrdiff_t k = 0; k < whole; k += kLanes<T>) {
        for (int b = 0; b < Columns; ++b) {
          for (int a = 0; a < Rows; ++a) sums[a][b] += load(x[a] + k) * load(y[b] + k);
        }
      }
#pragma GCC unroll 2
      for (int b = 0; b < Columns; b += 4) {
        Vector<T, 4> totals[Rows];
        for (int a = 0; a < Rows; ++a) {
          totals[a] = Vector<T, 4>{fold<T>(sums[a][b]), fold<T>(sums[a][b + 1]),
                                   fold<T>(sums[a][b + 2]), fold<T>(sums[a][b + 3])};
        }
        for (std::ptrdiff_t k = whole; k < length; ++k) {
          const Vector<T, 4> entries{y[b][k], y[b + 1][k], y[b + 2][k], y[b + 3][k]};
          for (int a = 0; a < Rows; ++a) totals[a] += x[a][k] * entries;
        }
        for (int a = 0; a < Rows && i + a < row_count; ++a) {
          for (int c = 0; c < 4 && j + b + c < table_count; ++c) {
            products[(i + a) * table_count + j + b + c] = totals[a][c];
          }
        }
      }
    }
  }
}

inline Ints load_pairs(const std::int16_t* from) {
  Ints pairs;
  __builtin_memcpy(&pairs, from, sizeof pairs);
  return pairs;
}

/// Each lane holds two signed entries, and gets the sum of their two products.
inline Ints multiply_pairs(Ints a, Ints b) {
#if LOGCOV_BYTES == 0
  return Ints{std::int16_t(a[0]) * std::int16_t(b[0]) + (a[0] >> 16) * (b[0] >> 16)};
#elif defined(__x86_64__)
  return Ints(multiply_words(Words(a), Words(b)));  // There it takes them as signed, in pairs.
#else
  const int16x8_t x = int16x8_t(a), y = int16x8_t(b);
  return vpaddq_s32(vmull_s16(vget_low_s16(x), vget_low_s16(y)), vmull_high_s16(x, y));
#endif
}

/// Four vectors of sums for each query stay in registers.
template <int Queries>
void multiply_panel(const std::int16_t* panel, const float* scales, std::ptrdiff_t stride,
                    int pairs, const std::int16_t* queries, float* products) {
  for (int first = 0; first < kPanel; first += 4 * kFloats) {
    Ints sums[Queries][4] = {};
    for (std::ptrdiff_t i = 0; i < pairs; ++i) {
      for (int q = 0; q < Queries; ++q) {
        std::int32_t pair;
        __builtin_memcpy(&pair, queries + 2 * (q * pairs + i), sizeof pair);
        for (int v = 0; v < 4; ++v) {
          sums[q][v] += multiply_pairs(load_pairs(panel + 2 * (i * kPanel + first + v * kFloats)),
                                       splat(pair));
        }
      }
    }
    for (int q = 0; q < Queries; ++q) {
      for (int v = 0; v < 4; ++v) {
        const int at = first + v * kFloats;
        store(products + q * stride + at,
              __builtin_convertvector(sums[q][v], Floats) * load(scales + at));
      }
    }
  }
}

void panel_products(const std::int16_t* panels, const float* scales, std::ptrdiff_t stride,
                    int pairs, const std::int16_t* queries, int query_count, float* products) {
  for (std::ptrdiff_t first = 0; first < stride; first += kPanel) {
    for (int q = 0; q < query_count; q += 2) {
      const auto multiply = q + 1 < query_count ? multiply_panel<2> : multiply_panel<1>;
      multiply(panels + 2 * first * pairs, scales + first, stride, pairs, queries + 2 * q * pairs,
               products + q * stride + first);
    }
  }
}

void subtract_rows(const double* rows, std::ptrdiff_t row_count, int length, const double* weights,
                   double* vector) {
  matrix::in_blocks<12>(0, length / kDoubles, [&](int first, auto count) {
    Doubles sums[decltype(count)::value] = {};
    const double* row = rows + first * kDoubles;
    for (std::ptrdiff_t r = 0; r < row_count; ++r, row += length) {
      for (int v = 0; v < count; ++v) sums[v] += weights[r] * load(row + v * kDoubles);
    }
    double* part = vector + first * kDoubles;
    for (int v = 0; v < count; ++v) store(part + v * kDoubles, load(part + v * kDoubles) - sums[v]);
  });
}

void rotate_rows(double* first, double* second, int length, double cosine, double sine) {
  for (int i = 0; i < length; i += kDoubles) {
    const Doubles x = load(first + i), y = load(second + i);
    store(first + i, cosine * x + sine * y);
    store(second + i, cosine * y - sine * x);
  }
}

}  // namespace

const ProductKernels product_kernels{table_products<float, 3, 4>,
                                     table_products<double, 3, 4>,
                                     table_products<double, 1, 8>,
                                     panel_products,
                                     subtract_rows,
                                     rotate_rows};

}  // namespace logcov::simd::LOGCOV_ISA
