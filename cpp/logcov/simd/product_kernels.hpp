// Inner products of a few vectors with many: the inner loop of both classifiers.
#pragma once

#include <cstddef>

#include "logcov/simd/kernel_table.hpp"

namespace logcov::simd {

/// A panel holds this many vectors: the first entry of each, then the second of each, and so on.
constexpr int kPanel = 32;

/// Sets products[i * table_count + j] to the product of row i with row j of the table.
template <class T>
using TableProducts = void (*)(const T* rows, std::ptrdiff_t row_count, const T* table,
                               std::ptrdiff_t table_count, std::ptrdiff_t length, T* products);

struct ProductKernels {
  TableProducts<float> float_table_products;
  TableProducts<double> double_table_products;
  /// Sets products[q * stride + i] to the product of query q with vector i of the panels.
  void (*panel_products)(const float* panels, std::ptrdiff_t panel_count, int length,
                         const float* queries, int query_count, float* products,
                         std::ptrdiff_t stride);
  /// Sets products[i] to the product of `vector` with row chosen[i], or row i if that is null.
  void (*row_products)(const double* rows, const std::ptrdiff_t* chosen, std::ptrdiff_t row_count,
                       int length, const double* vector, double* products);
  /// Subtracts weights[i] times row i from `vector`, for each row.
  void (*subtract_rows)(const double* rows, std::ptrdiff_t row_count, int length,
                        const double* weights, double* vector);
};

LOGCOV_DECLARE_KERNELS(ProductKernels, product_kernels)

}  // namespace logcov::simd
