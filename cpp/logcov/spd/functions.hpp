// Functions of symmetric positive definite matrices (section 3.2 of the thesis).
// Each refuses, by its index, a matrix that is not finite, symmetric and positive definite.
#pragma once

#include "logcov/spd/solver.hpp"

namespace logcov::spd {

/// One logarithm in each row, with all its size * size entries.
Rows logm(const Matrices& matrices, const Execution& execution = {});

/// The inverse of `logm`. It takes any symmetric matrix.
Rows expm(const Matrices& matrices, const Execution& execution = {});

/// The packed log(C) of each matrix, weighted so that distances between rows are log-Euclidean.
Rows tangent(const Matrices& matrices, const Execution& execution = {});

/// The same of R^-1/2 C R^-1/2, where R is the one matrix in `reference`.
Rows tangent(const Matrices& matrices, const Matrices& reference, const Execution& execution = {});

/// R^-1/2 for the one matrix in `reference`. It costs as much as dozens of tangent vectors.
Whitener inverse_root(const Matrices& reference, const Execution& execution = {});

/// The tangent vectors of W C W'.
Rows tangent(const Matrices& matrices, const Whitener& whitener, const Execution& execution);

/// The same, from packed factors.
Rows tangent(const Rows& factors, int size, const Whitener& whitener, const Execution& execution);

/// The matrices themselves, packed and weighted likewise. They may be singular.
Rows flatten(const Matrices& matrices, const Execution& execution = {});

}  // namespace logcov::spd
