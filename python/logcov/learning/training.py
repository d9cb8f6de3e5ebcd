"""The training clips, as the scorers and the validation see them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from logcov.embedding.embedding import Embedded, evenly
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
    spans: Floats
    """Each clip's start and end."""
    embedded: Embedded | None = None
    """The segments as an index has embedded them. What is learnt then scores only the like."""

    @classmethod
    def of(
        cls, clips: Sequence[Segments], classes: Codes, groups: Codes, labels: Sequence[object]
    ) -> "Training":
        owners = np.repeat(np.arange(len(clips)), [len(clip) for clip in clips])
        spans = np.array([clip.span for clip in clips])
        return cls(chained(clips), owners, classes, groups, labels, spans)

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

    def sample(
        self, budget: int, among: NDArray[np.bool_] | None = None, every_clip: bool = True
    ) -> Codes:
        """Return about `budget` of the rows `among`, spread evenly over classes, clips and time.

        A clip keeps two rows, if it has them. Where the clips are too many for that, either
        `every_clip` keeps its two all the same, or some keep none.
        """
        rows = np.arange(len(self.owners)) if among is None else np.flatnonzero(among)
        clips, starts, lengths = np.unique(self.owners[rows], return_index=True, return_counts=True)
        classes, chosen = self.clip_classes[clips], [rows[:0]]
        order, sizes = np.argsort(classes, kind="stable"), np.unique_counts(classes).counts
        for members in np.split(order, np.cumsum(sizes))[:-1]:
            share = budget // len(sizes)
            kept = members if every_clip else members[_some(len(members), max(2, share // 2))]
            chosen += [starts[k] + _some(lengths[k], max(2, share // len(kept))) for k in kept]
        return rows[np.sort(np.concatenate(chosen))]

    def subset(self, rows: Codes) -> "Training":
        embedded = self.embedded and self.embedded[rows]
        return replace(
            self, segments=self.segments[rows], owners=self.owners[rows], embedded=embedded
        )

    def renumbered(self) -> tuple["Training", Codes]:
        """Drop the clips and classes that a subset lacks. Return the classes' old numbers too."""
        clips, owners = np.unique(self.owners, return_inverse=True)
        present, classes = np.unique(self.clip_classes[clips], return_inverse=True)
        labels, groups = [self.labels[code] for code in present], self.clip_groups[clips]
        spans = self.spans[clips]
        return Training(
            self.segments, owners, classes, groups, labels, spans, self.embedded
        ), present


def _some(count: int, most: int) -> Codes:
    return evenly(np.ones(count), most) if count > most else np.arange(count)
