"""Several feature sets on one grid of segments."""

import math
from collections.abc import Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from logcov.actors.windows import Windows
from logcov.features.feature_set import CoreDescriber, FeatureSet, Setup
from logcov.geometry.checks import Floats
from logcov.video.frames import Frames, Pixels


class Block(NamedTuple):
    """One feature set's view of n segments. Where it saw nothing, the row is all zeros."""

    counts: Floats
    """(n,) selected pixels."""
    changes: Floats
    """(n,) the share of those pixels that move: 0 for an unchanging silhouette."""
    means: Floats
    """(n, d) mean feature vectors."""
    covariances: Floats
    """(n, d, d), before any regularisation. A block that is only a vector has (n, 0, 0)."""

    @property
    def variances(self) -> Floats:
        return np.diagonal(self.covariances, 0, 1, 2)

    def rows(self, chosen: Any) -> "Block":
        return Block(*(array[chosen] for array in self))

    @staticmethod
    def zeros(count: int, size: int, vector: bool = False) -> "Block":
        shapes = (), (), (size,), (0, 0) if vector else (size, size)
        return Block(*(np.zeros((count, *shape)) for shape in shapes))


class BlockDescriber:
    """Describes unbroken video with each feature set. Ticks count from its first frame."""

    def __init__(
        self,
        sets: Sequence[FeatureSet],
        length: int,
        step: int,
        centre: bool,
        top: bool,
        others: Pixels | None = None,
    ) -> None:
        self._sets, self._step, self._closed = sets, step, False
        self._first_reached, self._last_motion = math.inf, -math.inf
        wanted: dict[Any, tuple[int, ...]] = {}
        for each in sets:
            key = each.describer, each.version
            wanted[key] = *wanted.get(key, ()), each.part
        self._cores: dict[object, CoreDescriber] = {
            (maker, version): maker(Setup(length, step, centre, top, version, parts, others))
            for (maker, version), parts in wanted.items()
        }
        self.settled = 0
        """No segment that starts before this tick is still to come."""

    def push(self, frames: Frames, threads: int) -> None:
        places = frames.places if isinstance(frames, Windows) else None
        given = frames.pixels, frames.times, threads, places
        self.settled = min([core.push(*given) for core in self._cores.values()])

    def close(self, end: float) -> None:
        reached = [core.close(end) for core in self._cores.values()]
        self.settled, self._first_reached, self._closed = min(reached), reached[0], True

    def drain(self) -> tuple[Floats, dict[str, Block]]:
        """Hand over the finished segments that any set saw: their first ticks, and the blocks."""
        until = math.inf if self._closed else self.settled
        taken = {key: core.take(until) for key, core in self._cores.items()}
        found = [taken[each.describer, each.version][each.part] for each in self._sets]
        if len(found) == 1:
            return found[0][0], {self._sets[0].name: Block(*found[0][1:])}
        self._last_motion = found[0][0].max(initial=self._last_motion)
        if self._last_motion + self._step >= self._first_reached:
            # The flow cannot describe a slow camera's last pictures, which must not pass for still.
            found = [tuple(part[rows[0] < self._first_reached] for part in rows) for rows in found]
        ticks = reduce(np.union1d, (rows[0] for rows in found))
        blocks = {each.name: Block.zeros(len(ticks), each.size) for each in self._sets}
        for block, (own, *arrays) in zip(blocks.values(), found, strict=True):
            rows = np.searchsorted(ticks, own)
            for target, array in zip(block, arrays, strict=True):
                target[rows] = array
        return ticks, blocks
