// Stacks of symmetric matrices, and the packed form in which the core keeps them: the upper
// triangle row after row, which is also the lower one column after column.
#pragma once

#include <string>

#include "logcov/rows.hpp"

namespace logcov::spd {

constexpr int kMaxSize = 512;

/// Borrows `count` consecutive matrices of `size` x `size`.
class Matrices {
 public:
  /// Messages call one of them `name`, followed by its index.
  Matrices(const double* data, Index count, Index size, std::string name = "matrix");

  Index count() const { return count_; }
  int size() const { return size_; }
  RowsView operator[](Index i) const { return {data_ + i * size_ * size_, size_, size_}; }

  /// Packs matrix i, with its features in the given order if any. Refuses it unless it is finite
  /// and symmetric.
  void pack(Index i, double* packed, const int* order = nullptr) const;
  /// Writes the features of matrix i by falling variance.
  void order_by_variance(Index i, int* order) const;
  [[noreturn]] void refuse(Index i, const std::string& cause) const;

 private:
  const double* data_;
  Index count_;
  int size_;
  std::string name_;
};

constexpr int packed_length(int size) { return size * (size + 1) / 2; }

void unpack_symmetric(const double* packed, int size, double* matrix, const int* order = nullptr);
Rows unpack_symmetric(const double* packed, int size);
Rows unpack_lower(const double* packed, int size);

/// Multiplies the entries off the diagonal by sqrt(2), so that the vector has the matrix's norm.
void weight_off_diagonal(double* packed, int size);

/// How many matrices of this size make one chunk of a parallel loop.
Index grain_for(int size);

/// Room for a batch's results. Like NumPy, it asks Linux for huge pages: an allocation this large
/// is fresh from the system every time, and faulting it in by small pages is slow.
Rows large_rows(Index count, Index length);

}  // namespace logcov::spd
