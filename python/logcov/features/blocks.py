"""Several feature sets on one grid of segments."""

from collections.abc import Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from logcov.actors.windows import Windows
from logcov.features.feature_set import CoreDescriber, FeatureSet, Rows, Setup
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


_ARRAYS = 1 + len(Block._fields)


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
        self._sets = sets
        self._cores: list[CoreDescriber] = []
        self._members: list[list[int]] = []
        """The places of the sets that each core serves."""
        for maker, version in dict.fromkeys(keys := [(s.describer, s.version) for s in sets]):
            self._members.append([i for i, key in enumerate(keys) if key == (maker, version)])
            parts = tuple(sets[i].part for i in self._members[-1])
            self._cores.append(maker(Setup(length, step, centre, top, version, parts, others)))
        self._kept: list[list[Rows]] = [[] for _ in sets]
        self._closed = False

    @property
    def settled(self) -> int:
        """No segment that starts before this tick is still to come."""
        return min(core.settled() for core in self._cores)

    def push(self, frames: Frames, threads: int) -> None:
        places = frames.places if isinstance(frames, Windows) else None
        self._keep(
            [core.push(frames.pixels, frames.times, threads, places) for core in self._cores]
        )

    def close(self, end: float) -> None:
        self._keep([core.close(end) for core in self._cores])
        self._closed = True

    def drain(self) -> tuple[NDArray[np.int64], dict[str, Block]]:
        """Hand over the finished segments that any set saw: their first ticks, and the blocks."""
        found = [_joined(kept, each) for kept, each in zip(self._kept, self._sets, strict=True)]
        if len(found) == 1:
            self._kept = [[]]
            return found[0][0], {self._sets[0].name: Block(*found[0][1:])}
        until = np.inf if self._closed else self.settled
        self._kept = [[tuple(array[rows[0] >= until] for array in rows)] for rows in found]
        ticks = reduce(np.union1d, (rows[0][rows[0] < until] for rows in found))
        blocks = {each.name: Block.zeros(len(ticks), each.size) for each in self._sets}
        for block, (own, *arrays) in zip(blocks.values(), found, strict=True):
            for target, array in zip(block, arrays, strict=True):
                target[np.searchsorted(ticks, own[own < until])] = array[own < until]
        return ticks, blocks

    def _keep(self, results: list[Rows]) -> None:
        for rows, members in zip(results, self._members, strict=True):
            for i in members:
                first = _ARRAYS * self._sets[i].part
                self._kept[i].append(rows[first : first + _ARRAYS])


def _joined(parts: list[Rows], features: FeatureSet) -> Rows:
    parts = [part for part in parts if len(part[0])]
    if len(parts) == 1:
        return parts[0]
    parts = parts or [(np.zeros(0, np.int64), *Block.zeros(0, features.size))]
    return tuple(map(np.concatenate, zip(*parts, strict=True)))
