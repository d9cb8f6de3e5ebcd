"""Exact nearest neighbours among positive definite matrices."""

from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from logcov import _core
from logcov.base.errors import LogcovError
from logcov.base.threads import thread_count
from logcov.geometry.checks import Floats, checked_metric


class NearestSearch:
    """Of equals, the first wins. It never changes, so several threads may query at once."""

    def __init__(self, matrices: Floats, metric: str, n_jobs: int | None = None) -> None:
        self._arguments, self._count = (matrices, metric, n_jobs), len(matrices)
        self._search = _core.spd.NearestSearch(
            matrices, checked_metric(metric), thread_count(n_jobs)
        )

    def neighbours(
        self, queries: Floats, k: int = 1, n_jobs: int | None = None
    ) -> tuple[Floats, NDArray[np.intp]]:
        """Return the (m, k) distances and indices of the nearest, the nearest first."""
        if not isinstance(k, Integral) or not 1 <= k <= self._count:
            raise LogcovError(
                f"the number of neighbours must be from 1 to {self._count}, not {k!r}"
            )
        return self._search.nearest(queries, int(k), thread_count(n_jobs))

    def class_distances(
        self, queries: Floats, classes: ArrayLike, n_jobs: int | None = None
    ) -> Floats:
        """Return the (m, classes) distances to the nearest of each class.

        `classes` has a code from 0 up for each training matrix. An unused code gives infinity.
        """
        codes = np.asarray(classes, np.intp)
        return self._search.class_distances(queries, codes, thread_count(n_jobs))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._arguments
