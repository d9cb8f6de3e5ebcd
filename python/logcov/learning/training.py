"""The training clips, as the scorers and the validation see them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from logcov.embedding.embedding import Vectors, evenly
from logcov.geometry.checks import Floats
from logcov.segments.segments import Segments, join

Codes: TypeAlias = NDArray[np.intp]


@dataclass(frozen=True)
class Training:
    """Classes and groups are numbered from 0. Every clip has a segment, and every class a clip."""

    segments: Segments
    """Those of all the clips, clip after clip."""
    owners: Codes
    """Each segment's clip."""
    clip_classes: Codes
    clip_groups: Codes
    labels: Sequence[object]
    """Each class's name."""
    vectors: Vectors | None = None
    """The segments as an index has embedded them. What is learnt then scores only such vectors."""

    @classmethod
    def of(
        cls, clips: Sequence[Segments], classes: Codes, groups: Codes, labels: Sequence[object]
    ) -> "Training":
        owners = np.repeat(np.arange(len(clips)), [len(clip) for clip in clips])
        return cls(join(clips), owners, classes, groups, labels)

    @property
    def classes(self) -> Codes:
        """Each segment's class."""
        return self.clip_classes[self.owners]

    @property
    def class_count(self) -> int:
        return len(self.labels)

    @property
    def weights(self) -> Floats:
        """Each segment's share of 1: classes count alike, and so do the clips of one class."""
        clips_in_class = np.bincount(self.clip_classes)[self.classes]
        return 1 / (self.class_count * clips_in_class * np.bincount(self.owners)[self.owners])

    def rows_of_clips(self) -> list[Codes]:
        return np.split(np.arange(len(self.owners)), np.cumsum(np.bincount(self.owners))[:-1])

    def sample(self, budget: int) -> Codes:
        """Return about `budget` rows, spread evenly over classes, clips and time.

        Every clip keeps two rows, if it has them. A short clip keeps all of its own.
        """
        clips_in_class = np.bincount(self.clip_classes)[self.clip_classes]
        quotas = np.maximum(2, budget // (self.class_count * clips_in_class))
        return np.concatenate(
            [
                rows[evenly(np.ones(len(rows)), quota)] if len(rows) > quota else rows
                for rows, quota in zip(self.rows_of_clips(), quotas, strict=True)
            ]
        )

    def subset(self, rows: Codes) -> "Training":
        vectors = self.vectors and self.vectors[rows]
        return replace(
            self, segments=self.segments[rows], owners=self.owners[rows], vectors=vectors
        )
