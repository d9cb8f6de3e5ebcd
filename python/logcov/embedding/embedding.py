"""Segments as vectors, between which straight distances mean something."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from logcov.embedding.charts import CovarianceChart, GaussianChart
from logcov.geometry.checks import Floats
from logcov.segments.segments import Segments

Form: TypeAlias = Literal["gaussian", "whitened", "plain"]

TYPICAL_SEGMENTS = 256
"""A weighted set is stood for by this many. A judgement: only means are taken from them."""


@dataclass(frozen=True)
class Vectors:
    """Tangent vectors, in two parts. A mirror keeps the `even` one and negates the `odd` one."""

    even: Floats
    odd: Floats

    def __getitem__(self, rows: NDArray[np.intp]) -> "Vectors":
        return Vectors(self.even[rows], self.odd[rows])

    def squares(self) -> Floats:
        return np.asarray(np.square(self.even).sum(axis=1) + np.square(self.odd).sum(axis=1))

    def clip_means(self, owners: NDArray[np.intp]) -> "Vectors":
        """Return each clip's mean. `owners` numbers the rows' clips, in order."""
        counts = np.bincount(owners)
        starts, parts = np.cumsum(counts) - counts, (self.even, self.odd)
        return Vectors(*(np.add.reduceat(part, starts) / counts[:, None] for part in parts))


class Embedding:
    """Embeds each block, and joins the vectors. It learns from `segments` what is typical.

    `weights` says how much each segment counts in that. `form` is "gaussian" for the defaults,
    "whitened" for `LogCovariance`, or "plain" for the thesis. Only the first has an odd part.
    """

    def __init__(
        self,
        segments: Segments,
        weights: Floats | None = None,
        *,
        form: Form = "gaussian",
        n_jobs: int | None = None,
    ) -> None:
        self._charts: dict[str, CovarianceChart | GaussianChart] = {}
        for features in segments.descriptor.sets:
            block = segments.blocks[features.name]
            # A block that saw nothing is fitted to a row of zeros, and then embeds all as zeros.
            rows = np.flatnonzero(block.counts) if block.counts.any() else np.zeros(1, np.intp)
            if weights is not None:
                rows = rows[evenly(weights[rows], TYPICAL_SEGMENTS)]
            self._charts[features.name] = (
                GaussianChart(block.rows(rows), features, segments.descriptor.view == "top", n_jobs)
                if form == "gaussian"
                else CovarianceChart(block.rows(rows), form == "whitened", n_jobs)
            )
        self._even = np.concatenate([chart.even for chart in self._charts.values()])

    def __call__(self, segments: Segments, n_jobs: int | None = None) -> Vectors:
        """Where a block saw nothing its part is zero, which favours no direction."""
        blocks = [(chart, segments.blocks[name]) for name, chart in self._charts.items()]
        vectors = np.hstack([chart(b, n_jobs) * (b.counts > 0)[:, None] for chart, b in blocks])
        return Vectors(vectors.compress(self._even, axis=1), vectors.compress(~self._even, axis=1))


def evenly(weights: Floats, count: int) -> NDArray[np.intp]:
    """Return up to `count` distinct indices, at equal steps of the cumulative weight."""
    total = np.cumsum(weights)
    return np.unique(np.searchsorted(total, (np.arange(count) + 0.5) / count * total[-1]))
