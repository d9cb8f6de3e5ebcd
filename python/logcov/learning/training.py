"""The training clips, as the scorers and the validation see them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from logcov.embedding.embedding import Vectors, evenly
from logcov.geometry.checks import Floats
from logcov.segments.chaining import chained
from logcov.segments.segments import Segments

Codes: TypeAlias = NDArray[np.intp]


@dataclass(frozen=True)
class Training:
    """Classes and groups are numbered from 0. Every clip has a segment, and every class a clip."""

    segments: Segments
    """Those of all the clips, clip after clip. Only the rows that are selected are copied."""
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
        return cls(chained(clips), owners, classes, groups, labels)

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
        clips_in_class = np.bincount(self.clip_classes[np.unique(self.owners)])[self.classes]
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
                rows[_some(len(rows), quota)]
                for rows, quota in zip(self.rows_of_clips(), quotas, strict=True)
            ]
        )

    def bounded_sample(self, budget: int) -> Codes:
        """Like `sample`, but a class whose clips cannot all have two rows keeps only some of them.

        So there are at most `budget` rows, or four for each class, however many clips there are.
        """
        most = max(2, budget // (2 * self.class_count))
        lengths, order = np.bincount(self.owners), np.argsort(self.clip_classes, kind="stable")
        starts, rows = np.cumsum(lengths) - lengths, []
        for members in np.split(order, np.cumsum(np.bincount(self.clip_classes))[:-1]):
            clips = members[_some(len(members), most)]
            quota = max(2, budget // (self.class_count * len(clips)))
            rows += [starts[clip] + _some(lengths[clip], quota) for clip in clips]
        return np.sort(np.concatenate(rows))

    def subset(self, rows: Codes) -> "Training":
        vectors = self.vectors and self.vectors[rows]
        return replace(
            self, segments=self.segments[rows], owners=self.owners[rows], vectors=vectors
        )


def _some(count: int, most: int) -> Codes:
    return evenly(np.ones(count), most) if count > most else np.arange(count)
