"""Sparse linear approximation by an active-set method."""

from dataclasses import dataclass
from typing import Any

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


class SparseCoder:
    """Approximates a vector by labelled ones, all scaled to length 1. Threads may share it."""

    def __init__(self, vectors: Floats, classes: ArrayLike, epsilon: float) -> None:
        self._vectors, self._classes = vectors, np.array(classes, np.intp)
        self._epsilon = checked_epsilon(epsilon)
        self._dictionary = _core.sparse.Dictionary(_directions(vectors))

    def residuals(self, queries: Floats, n_jobs: int | None = None) -> Floats:
        """Return the (m, classes) residuals of eq. 3.10. A class with no part in a code gives 1."""
        return self._dictionary.class_residuals(
            _directions(queries), self._classes, self._epsilon, thread_count(n_jobs)
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._vectors, self._classes, self._epsilon)


def _directions(vectors: Floats) -> Floats:
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    # The identity's logarithm is zero but for rounding, and has no direction.
    return np.asarray(vectors / np.where(lengths > 1e-12, lengths, np.inf)[:, None])
