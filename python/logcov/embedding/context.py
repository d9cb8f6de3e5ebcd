"""How segments change over a second or more, as the log-covariance of their own vectors."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from logcov import _core
from logcov.embedding.embedding import Embedded, Vectors
from logcov.geometry import spd
from logcov.geometry.checks import Floats
from logcov.geometry.products import rowwise_product

Rows: TypeAlias = NDArray[np.intp]

CUES_OF_THE_FIRST, CUES_OF_ANOTHER, RIDGE = 12, 4, 0.3
"""The leading directions that are kept of each block, and the share of their variance that counts
as noise. Chosen on KTH, YouTube and alternating Weizmann actions."""
STILLNESS = 2.0
"""The cue of a segment in which nothing moves. If half are such, it varies as the others do."""
TREND = 2.0
"""The cues' change with time counts so much more, because it is few of a vector's entries. That
helped on the staged falls and the alternating actions of docs/accuracy.md."""
LONGEST_BREAK = 0.5
"""Seconds without a segment after which a context begins anew. A judgement: an actor stands for
less than that between two steps of one action."""


class Cues:
    """The few directions in which each block's vectors vary most. A mirror changes none."""

    def __init__(self, typical: Embedded, names: list[str]) -> None:
        self._axes: dict[str, tuple[Floats, Floats]] = {}
        for name in names:
            if len(even := typical.vectors[name].even[typical.counts[name] > 0]):
                even = even[:: 1 + len(even) // 2000].astype(float)  # So many show the directions.
                count = CUES_OF_ANOTHER if self._axes else CUES_OF_THE_FIRST
                mean = even.mean(axis=0)
                variances, axes = np.linalg.eigh((even - mean).T @ (even - mean) / len(even))
                spreads = np.sqrt(np.maximum(variances[-count:], 1e-3 * variances[-1] + 1e-9))
                self._axes[name] = mean, np.ascontiguousarray((axes[:, -count:] / spreads).T)

    @property
    def names(self) -> list[str]:
        return list(self._axes)

    def __call__(self, embedded: Embedded) -> Floats:
        """The last cue says whether nothing moves."""
        motion, *_ = embedded.counts.values()
        cues = [
            rowwise_product(embedded.vectors[name].even - mean, axes)
            * (embedded.counts[name] > 0)[:, None]
            for name, (mean, axes) in self._axes.items()
        ]
        return np.column_stack([*cues, STILLNESS * (motion == 0)])


def windows(start: Floats, seconds: float, owners: Rows | int = 0) -> tuple[Rows, Rows]:
    """Return the first row of each window, and the row after its last.

    A window lasts `seconds`, or else is the whole of a shorter run. None crosses a break or has
    two owners, and none lies within another.
    """
    steps = np.diff(start, prepend=-np.inf)
    breaks = (steps <= 0) | (steps > LONGEST_BREAK)
    breaks[1:] |= np.diff(owners + np.zeros(len(start), np.intp)) != 0
    milliseconds = np.cumsum(np.rint(1000 * np.where(breaks, seconds, steps)))
    last = np.searchsorted(milliseconds, milliseconds + round(1000 * seconds))
    first = np.flatnonzero(np.diff(last, prepend=0))
    return first, last[first]


def context_vectors(cues: Floats, first: Rows, last: Rows) -> Vectors:
    """Return the logarithm of each window's Gaussian, of the cues and the time."""
    moments = _core.covariance.window_moments(cues, np.ones(len(cues)), first, last)
    ridge = np.diag(np.append(np.full(cues.shape[1] + 1, RIDGE), 0))
    stress = np.where(np.triu_indices(len(ridge))[1] == cues.shape[1], TREND, 1)
    return Vectors(spd.tangent(moments + ridge, None, n_jobs=1) * stress, np.zeros((len(first), 0)))
