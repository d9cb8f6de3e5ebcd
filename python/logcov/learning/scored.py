"""What a scorer makes of some segments."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from logcov.geometry.checks import Floats


@dataclass(frozen=True)
class Scored:
    scores: Floats
    """(n, classes). Higher is better."""
    novelty: Floats
    """(n,) how unlike the examples the motion is."""
    counts: Floats
    """(n,) selected pixels."""
    changes: Floats
    moving: NDArray[np.bool_]
    resting: NDArray[np.bool_]
    """(n,). True where nothing moves, and the posture is that of a still class."""
    start: Floats
    cues: Floats
    """(n, k) for the context, if it counts."""

    def __len__(self) -> int:
        return len(self.start)

    def __getitem__(self, rows: Any) -> Self:
        return type(self)(*(column[rows] for column in vars(self).values()))

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))

    @staticmethod
    def of_motion(
        scores: Floats, novelty: Floats, counts: Floats, changes: Floats, start: Floats
    ) -> "Scored":
        moving, cues = counts > 0, np.zeros((len(start), 0))
        return Scored(scores, novelty, counts, changes, moving, np.zeros_like(moving), start, cues)
