"""The covariance of a stream of vectors."""

from numbers import Integral
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from logcov import _core
from logcov.base.errors import LogcovError
from logcov.geometry.checks import Floats, as_rows


class Covariance:
    """The mean and covariance (eq. 3.1) of vectors with `d` features, which are never stored.

    It stays accurate when the mean is far larger than the spread.
    """

    _sums: _core.covariance.Sums

    def __init__(self, d: int) -> None:
        if not isinstance(d, Integral) or not 1 <= d <= _core.spd.MAX_SIZE:
            raise LogcovError(f"d must be a whole number from 1 to {_core.spd.MAX_SIZE}, not {d!r}")
        self._sums = _core.covariance.Sums(np.empty((0, int(d))))

    def update(self, samples: ArrayLike) -> Self:
        """Add (n, d) vectors, or one vector. If they are refused, none is added."""
        rows, d = as_rows(samples, "the samples"), len(self._sums.mean())
        if rows.shape[1] != d:
            raise LogcovError(f"the samples must have shape (n, {d}), not {np.shape(samples)}")
        self._sums.merge(_core.covariance.Sums(rows))
        return self

    def merge(self, other: "Covariance") -> Self:
        """Add every vector that `other` has seen."""
        if not isinstance(other, Covariance):
            raise LogcovError(f"only a Covariance can be merged, not {type(other).__name__}")
        self._sums.merge(other._sums)
        return self

    @property
    def count(self) -> int:
        return int(self._sums.count())

    @property
    def mean(self) -> Floats:
        if self.count == 0:
            raise LogcovError("a mean needs at least one sample")
        return self._sums.mean()

    @property
    def covariance(self) -> Floats:
        """The (d, d) matrix, with divisor `count - 1`."""
        return self._sums.covariance()

    def __getstate__(self) -> tuple[float, Floats, Floats]:
        return self._sums.count(), self._sums.mean(), self._sums.scatter()

    def __setstate__(self, state: tuple[float, Floats, Floats]) -> None:
        self._sums = _core.covariance.Sums(*state)
