#include "logcov/covariance/window_moments.hpp"

#include <algorithm>

#include "logcov/error.hpp"

namespace logcov {

Rows window_moments(const RowsView& series, const double* weights, const std::vector<Index>& first,
                    const std::vector<Index>& last) {
  require(first.size() == last.size(), "expected as many ends of windows as starts");
  const Index features = series.cols(), size = features + 2;
  Rows moments = Rows::Zero(static_cast<Index>(first.size()), size * size);
  std::vector<double> sample(size, 1);
  for (Index k = 0; k < moments.rows(); ++k) {
    require(0 <= first[k] && first[k] < last[k] && last[k] <= series.rows(),
            "a window must hold some rows of the series");
    const double middle = (first[k] + last[k] - 1) / 2.0, half = (last[k] - first[k]) / 2.0;
    double* sums = &moments(k, 0);
    for (Index row = first[k]; row < last[k]; ++row) {
      std::copy_n(series.row(row).data(), features, sample.begin());
      sample[features] = (row - middle) / half;
      for (Index i = 0; i < size; ++i) {
        for (Index j = 0; j < size; ++j)
          sums[i * size + j] += weights[row] * (sample[i] * sample[j]);
      }
    }
    moments.row(k) /= double{sums[size * size - 1]};  // The sum of the weights.
  }
  return moments;
}

}  // namespace logcov
