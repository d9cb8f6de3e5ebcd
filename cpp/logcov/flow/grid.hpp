#pragma once

#include <cstddef>
#include <vector>

#include "logcov/simd/flow_kernels.hpp"

namespace logcov::flow {

inline int cells_across(int pixels) { return (pixels + simd::kCell - 1) / simd::kCell; }

/// The position of a cell or of a corner in its grid.
struct Place {
  int column;
  int row;
};

/// A value for each cell or corner from `first` on, with a margin of one that keeps the value
/// `T{}`.
template <class T>
class Grid {
 public:
  Grid() = default;
  Grid(int columns, int rows, Place first = {0, 0})
      : columns_(columns),
        rows_(rows),
        first_(first),
        values_(std::size_t(columns + 2) * (rows + 2)) {}

  int columns() const { return columns_; }
  int rows() const { return rows_; }
  Place first() const { return first_; }
  T& operator()(int column, int row) { return values_[index(column, row)]; }
  const T& operator()(int column, int row) const { return values_[index(column, row)]; }
  /// The same at any place.
  T or_blank(int column, int row) const {
    const int i = column - first_.column, j = row - first_.row;
    return i >= 0 && i < columns_ && j >= 0 && j < rows_ ? (*this)(column, row) : T{};
  }

 private:
  std::size_t index(int column, int row) const {
    return std::size_t(row - first_.row + 1) * (columns_ + 2) + (column - first_.column + 1);
  }

  int columns_ = 0;
  int rows_ = 0;
  Place first_{0, 0};
  std::vector<T> values_;
};

}  // namespace logcov::flow
