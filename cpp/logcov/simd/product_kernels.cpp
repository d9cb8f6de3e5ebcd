#include "logcov/simd/product_kernels.hpp"

#include "logcov/simd/lanes.hpp"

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

/// Tiles of 3 by 4 products fill the registers. A tile that overhangs repeats the last row, so
/// every product comes from the same instructions.
template <class T>
void table_products(const T* rows, std::ptrdiff_t row_count, const T* table,
                    std::ptrdiff_t table_count, std::ptrdiff_t length, T* products) {
  const std::ptrdiff_t whole = length / kLanes<T> * kLanes<T>;
  for (std::ptrdiff_t j = 0; j < table_count; j += 4) {
    for (std::ptrdiff_t i = 0; i < row_count; i += 3) {
      const T *x[3], *y[4];
      for (int a = 0; a < 3; ++a) x[a] = rows + min(i + a, row_count - 1) * length;
      for (int b = 0; b < 4; ++b) y[b] = table + min(j + b, table_count - 1) * length;
      Vector<T> sums[3][4] = {};
      for (std::ptrdiff_t k = 0; k < whole; k += kLanes<T>) {
        for (int b = 0; b < 4; ++b) {
          for (int a = 0; a < 3; ++a) sums[a][b] += load(x[a] + k) * load(y[b] + k);
        }
      }
      Vector<T, 4> totals[3];
      for (int a = 0; a < 3; ++a) {
        totals[a] = Vector<T, 4>{fold<T>(sums[a][0]), fold<T>(sums[a][1]), fold<T>(sums[a][2]),
                                 fold<T>(sums[a][3])};
      }
      for (std::ptrdiff_t k = whole; k < length; ++k) {
        const Vector<T, 4> entries{y[0][k], y[1][k], y[2][k], y[3][k]};
        for (int a = 0; a < 3; ++a) totals[a] += x[a][k] * entries;
      }
      for (int a = 0; a < 3 && i + a < row_count; ++a) {
        for (int b = 0; b < 4 && j + b < table_count; ++b) {
          products[(i + a) * table_count + j + b] = totals[a][b];
        }
      }
    }
  }
}

/// Four vectors of sums for each query stay in registers. A query's products are the same bits
/// however many queries there are.
template <int Queries>
void multiply_panel(const float* panel, int length, const float* queries, float* products,
                    std::ptrdiff_t stride) {
  for (int first = 0; first < kPanel; first += 4 * kFloats) {
    Floats sums[Queries][4] = {};
    for (int i = 0; i < length; ++i) {
      for (int v = 0; v < 4; ++v) {
        const Floats entries = load(panel + i * kPanel + first + v * kFloats);
        for (int q = 0; q < Queries; ++q) sums[q][v] += entries * queries[q * length + i];
      }
    }
    for (int q = 0; q < Queries; ++q) {
      for (int v = 0; v < 4; ++v) store(products + q * stride + first + v * kFloats, sums[q][v]);
    }
  }
}

void panel_products(const float* panels, std::ptrdiff_t panel_count, int length,
                    const float* queries, int query_count, float* products, std::ptrdiff_t stride) {
  for (std::ptrdiff_t p = 0; p < panel_count; ++p) {
    const float* panel = panels + p * kPanel * length;
    float* out = products + p * kPanel;
    int q = 0;
    for (; q + 2 <= query_count; q += 2) {
      multiply_panel<2>(panel, length, queries + q * length, out + q * stride, stride);
    }
    if (q < query_count) {
      multiply_panel<1>(panel, length, queries + q * length, out + q * stride, stride);
    }
  }
}

void row_products(const double* rows, const std::ptrdiff_t* chosen, std::ptrdiff_t row_count,
                  int length, const double* vector, double* products) {
  if (length < kDoubles) {
    return plain::product_kernels.row_products(rows, chosen, row_count, length, vector, products);
  }
  // The last vector of a row overlaps the one before, and has zeros where it does.
  const int whole = length / kDoubles * kDoubles;
  Doubles tail{};
  for (int i = whole; i < length; ++i) tail[i - length + kDoubles] = vector[i];

  constexpr int kRows = 8;
  for (std::ptrdiff_t first = 0; first < row_count; first += kRows) {
    const double* row[kRows];
    for (int r = 0; r < kRows; ++r) {
      const std::ptrdiff_t place = first + r < row_count ? first + r : first;
      row[r] = rows + (chosen ? chosen[place] : place) * length;
    }
    Doubles sums[kRows] = {};
    for (int i = 0; i < whole; i += kDoubles) {
      for (int r = 0; r < kRows; ++r) sums[r] += load(row[r] + i) * load(vector + i);
    }
    for (int r = 0; r < kRows; ++r) {
      if (whole < length) sums[r] += load(row[r] + length - kDoubles) * tail;
      if (first + r < row_count) products[first + r] = sum(sums[r]);
    }
  }
}

template <int Rows>
void subtract_some(const double* rows, int length, const double* weights, double* vector) {
  double held[Rows];
  for (int r = 0; r < Rows; ++r) held[r] = weights[r];
  int i = 0;
  for (; i + kDoubles <= length; i += kDoubles) {
    Doubles rest = load(vector + i);
    for (int r = 0; r < Rows; ++r) rest -= held[r] * load(rows + r * length + i);
    store(vector + i, rest);
  }
  for (; i < length; ++i) {
    for (int r = 0; r < Rows; ++r) vector[i] -= held[r] * rows[r * length + i];
  }
}

void subtract_rows(const double* rows, std::ptrdiff_t row_count, int length, const double* weights,
                   double* vector) {
  std::ptrdiff_t r = 0;
  for (; r + 4 <= row_count; r += 4) {
    subtract_some<4>(rows + r * length, length, weights + r, vector);
  }
  for (; r < row_count; ++r) subtract_some<1>(rows + r * length, length, weights + r, vector);
}

}  // namespace

const ProductKernels product_kernels{table_products<float>, table_products<double>, panel_products,
                                     row_products, subtract_rows};

}  // namespace logcov::simd::LOGCOV_ISA
