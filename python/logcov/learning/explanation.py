"""What a model says about a clip."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from logcov.learning.examples import Label
from logcov.segments.segments import Segments


@dataclass(frozen=True, eq=False)
class Prediction:
    """`probabilities` follows the model's classes. For `(no motion)` they are all equal."""

    label: Label
    confidence: float
    probabilities: NDArray[np.float64]
    segment_labels: list[Label]


@dataclass(frozen=True)
class Neighbour:
    """A training clip, with its place among the model's examples and its distance from the clip."""

    source: str
    start: float | None
    end: float | None
    label: Label
    group: Label | None
    index: int
    distance: float


@dataclass(frozen=True)
class Counted:
    """A block of features, its share in a clip's scores, and the label that it favours alone."""

    name: str
    weight: float
    label: Label


@dataclass(frozen=True, eq=False)
class Explanation(Prediction):
    """Why a clip got its label."""

    segments: Segments
    neighbours: list[Neighbour]
    """The closest training clips, closest first."""
    blocks: list[Counted]
    """What counted for this clip."""

    @property
    def votes(self) -> dict[Label, int]:
        """The number of segments with each label, most first."""
        return dict(Counter(self.segment_labels).most_common())
