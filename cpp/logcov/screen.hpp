// A 16-bit copy of many vectors, whose products with a query rule most of them out.
// The error is bounded, so a search that allows for it stays exact.
#pragma once

#include <cstdint>
#include <vector>

#include "logcov/rows.hpp"

namespace logcov {

class Screen {
 public:
  Screen() = default;
  /// Keeps the vectors divided by `radius`, which no vector's length may exceed.
  Screen(RowsView vectors, double radius);

  /// The number of vectors, rounded up to whole panels.
  Index stride() const { return scales_.size(); }
  /// The product of a and q is right to within tolerance() * |a| * |q|, apart from underflow.
  float tolerance() const;
  /// Writes stride() products for each of the consecutive queries, as if it had length 1.
  void multiply(const double* queries, int count, float* products) const;

 private:
  struct alignas(64) CacheLine {
    std::int16_t values[32];
  };

  std::vector<CacheLine> panels_;
  Eigen::ArrayXf scales_;
  int length_ = 0, pairs_ = 0;
};

}  // namespace logcov
