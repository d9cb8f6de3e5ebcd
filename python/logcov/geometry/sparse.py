"""Sparse linear approximation by the homotopy method."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from logcov import _core
from logcov.base.threads import thread_count
from logcov.geometry.checks import Floats, as_rows, checked_epsilon


@dataclass(frozen=True, eq=False)
class Solution:
    coefficients: Floats
    """(m, n): one row for each query, one column for each atom."""
    reached: NDArray[np.bool_]
    """(m,): False where epsilon is out of reach, and the row is the least-squares point."""


def solve(
    atoms: ArrayLike, queries: ArrayLike, epsilon: float = 0.04, *, n_jobs: int | None = None
) -> Solution:
    """Minimise |a|_1 subject to |a @ atoms - query|_2 <= epsilon (eq. 3.9), for each query.

    `atoms` is (n, k) and `queries` is (m, k). Nothing is scaled.
    """
    epsilon, threads = checked_epsilon(epsilon), thread_count(n_jobs)
    dictionary = _core.sparse.Dictionary(as_rows(atoms, "the atoms"))
    return Solution(*dictionary.solve(as_rows(queries, "the queries"), epsilon, threads))
