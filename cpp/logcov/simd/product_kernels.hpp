// Inner products of a few vectors with many: the inner loop of both classifiers.
#pragma once

#include <cstddef>
#include <cstdint>

#include "logcov/simd/kernel_table.hpp"

namespace logcov::simd {

/// A panel holds this many vectors: the first two entries of each, then the next two, and so on.
constexpr int kPanel = 32;
/// The length of the rows that are subtracted or rotated is a multiple of this.
constexpr int kRowStep = 4;

/// Sets products[i * table_count + j] to the product of row i with the table's row chosen[j], or
/// its row j if that is null. A product is the same bits whatever the other rows are.
template <class T>
using TableProducts = void (*)(const T* rows, std::ptrdiff_t row_count, const T* table,
                               const std::ptrdiff_t* chosen, std::ptrdiff_t table_count,
                               std::ptrdiff_t length, T* products);

struct ProductKernels {
  TableProducts<float> float_table_products;
  TableProducts<double> double_table_products;
  TableProducts<double> one_row_products;  ///< Faster for a single row.
  /// Sets products[q * stride + i] to the product of query q with vector i of the panels, times
  /// scales[i]. Each has `pairs` pairs of entries, and no product may reach 2^31.
  void (*panel_products)(const std::int16_t* panels, const float* scales, std::ptrdiff_t stride,
                         int pairs, const std::int16_t* queries, int query_count, float* products);
  /// Subtracts weights[i] times row i from `vector`, for each row.
  void (*subtract_rows)(const double* rows, std::ptrdiff_t row_count, int length,
                        const double* weights, double* vector);
  /// A Givens rotation.
  void (*rotate_rows)(double* first, double* second, int length, double cosine, double sine);
};

LOGCOV_DECLARE_KERNELS(ProductKernels, product_kernels)

}  // namespace logcov::simd
