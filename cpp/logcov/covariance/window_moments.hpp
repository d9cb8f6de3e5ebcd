// How a series of vectors changes within each of several windows.
#pragma once

#include <vector>

#include "logcov/rows.hpp"

namespace logcov {

/// Window k holds the rows from `first[k]` up to `last[k]`. Each row f becomes (f, t, 1), where t
/// runs from -1 to 1 across the window. Row k of the result is the flattened, weighted mean of
/// their outer products, and depends on no row outside the window. The weights must be positive.
Rows window_moments(const RowsView& series, const double* weights, const std::vector<Index>& first,
                    const std::vector<Index>& last);

}  // namespace logcov
