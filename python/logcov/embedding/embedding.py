"""Segments as vectors, between which straight distances mean something."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from logcov.embedding.charts import CovarianceChart, GaussianChart
from logcov.embedding.network_chart import NetworkChart
from logcov.features.network.network import NETWORK
from logcov.geometry.checks import Floats
from logcov.segments.segments import Segments

Form: TypeAlias = Literal["gaussian", "whitened", "plain"]

TYPICAL_SEGMENTS = 256
"""A weighted set is stood for by this many. A judgement: only means are taken from them."""
PIECE = 256
"""Rows that are worked on at once. A judgement: their tables then take a few megabytes."""


@dataclass(frozen=True)
class Vectors:
    """Tangent vectors, in two parts. A mirror keeps the `even` one and negates the `odd` one."""

    even: Floats
    odd: Floats

    def __getitem__(self, rows: Any) -> "Vectors":
        return Vectors(self.even[rows], self.odd[rows])

    def astype(self, dtype: type[np.floating]) -> "Vectors":
        return Vectors(self.even.astype(dtype, copy=False), self.odd.astype(dtype, copy=False))

    def squares(self) -> Floats:
        return np.asarray(np.vecdot(self.even, self.even) + np.vecdot(self.odd, self.odd))

    def clip_means(self, owners: NDArray[np.intp]) -> "Vectors":
        """Return each clip's mean. `owners` numbers the rows' clips, in order."""
        counts = np.bincount(owners)
        starts, parts = np.cumsum(counts) - counts, (self.even, self.odd)
        return Vectors(*(np.add.reduceat(part, starts) / counts[:, None] for part in parts))


@dataclass(frozen=True)
class Embedded:
    """Segments as far as learning needs them. Where a block saw nothing its vector is zero."""

    vectors: dict[str, Vectors]
    counts: dict[str, Floats]
    changes: Floats
    """Those of the first block."""
    start: Floats

    def __len__(self) -> int:
        return len(self.start)

    def __getitem__(self, rows: Any) -> "Embedded":
        vectors = {name: each[rows] for name, each in self.vectors.items()}
        counts = {name: each[rows] for name, each in self.counts.items()}
        return Embedded(vectors, counts, self.changes[rows], self.start[rows])

    @staticmethod
    def join(parts: Sequence["Embedded"]) -> "Embedded":
        vectors = {
            name: Vectors(
                np.vstack([part.vectors[name].even for part in parts]),
                np.vstack([part.vectors[name].odd for part in parts]),
            )
            for name in parts[0].vectors
        }
        counts = {name: np.hstack([p.counts[name] for p in parts]) for name in parts[0].counts}
        changes, start = np.hstack([p.changes for p in parts]), np.hstack([p.start for p in parts])
        return Embedded(vectors, counts, changes, start)


class Embedding:
    """Turns each block into vectors. It learns from `segments` what is typical.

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
        self._charts: dict[str, CovarianceChart | GaussianChart | NetworkChart] = {}
        sets, top = {s.name: s for s in segments.descriptor.sets}, segments.descriptor.view == "top"
        for name, block in segments.blocks.items():
            # A block that saw nothing is fitted to a row of zeros, and then embeds all as zeros.
            rows = np.flatnonzero(block.counts) if block.counts.any() else np.zeros(1, np.intp)
            if weights is not None:
                rows = rows[evenly(weights[rows], TYPICAL_SEGMENTS)]
            if name == NETWORK:
                self._charts[name] = NetworkChart(block.rows(rows))
            elif form == "gaussian":
                self._charts[name] = GaussianChart(block.rows(rows), sets[name], top, n_jobs)
            else:
                self._charts[name] = CovarianceChart(block.rows(rows), form == "whitened", n_jobs)

    def __call__(self, segments: Segments, n_jobs: int | None = None) -> Vectors:
        """Return the blocks' vectors, end to end."""
        parts = self.each(segments, n_jobs).vectors.values()
        return Vectors(np.hstack([p.even for p in parts]), np.hstack([p.odd for p in parts]))

    def each(
        self,
        segments: Segments,
        n_jobs: int | None = None,
        names: Iterable[str] | None = None,
        dtype: type[np.floating] = np.float64,
    ) -> Embedded:
        """Embed the blocks with these `names`, or all of them."""
        counts, vectors = {name: b.counts for name, b in segments.blocks.items()}, {}
        for name in self._charts if names is None else names:
            chart, seen = self._charts[name], np.flatnonzero(counts[name])
            even, odd = (
                np.zeros((len(segments), part.sum()), dtype) for part in (chart.even, ~chart.even)
            )
            for rows in pieces(seen):
                found = chart(segments.blocks[name].rows(rows), n_jobs)
                even[rows], odd[rows] = found[:, chart.even], found[:, ~chart.even]
            vectors[name] = Vectors(even, odd)
        return Embedded(vectors, counts, segments.changes, segments.start)


def pieces(rows: NDArray[np.intp]) -> list[NDArray[np.intp]]:
    return [rows[first : first + PIECE] for first in range(0, len(rows), PIECE)]


def evenly(weights: Floats, count: int) -> NDArray[np.intp]:
    """Return up to `count` distinct indices, at equal steps of the cumulative weight."""
    total = np.cumsum(weights)
    return np.unique(np.searchsorted(total, (np.arange(count) + 0.5) / count * total[-1]))
