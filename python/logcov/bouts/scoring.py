"""A timeline against marked truth, by the measures of action segmentation.

Segmental F1 is that of Lea and others, "Temporal Convolutional Networks for Action Segmentation
and Detection", CVPR 2017. Both measures work on seconds, which is their limit as frames shorten.
"""

import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from logcov.base.errors import LogcovError
from logcov.base.labels import RESERVED
from logcov.bouts.timeline import Timeline

OVERLAPS = (0.1, 0.25, 0.5)  # Those that Lea and others report.
_ROUNDING = 1e-6  # Bouts are timed to the microsecond.


class Stretch(NamedTuple):
    start: float
    end: float
    label: Any


@dataclass(frozen=True)
class Score:
    """The counts behind the measures. Adding two scores pools their recordings."""

    seconds: float = 0.0
    seconds_correct: float = 0.0
    bouts: int = 0
    true_bouts: int = 0
    matches: tuple[int, ...] = (0,) * len(OVERLAPS)

    @property
    def frame_accuracy(self) -> float:
        return self.seconds_correct / self.seconds if self.seconds else 1.0

    @property
    def f1(self) -> dict[float, float]:
        """Segmental F1 at each overlap. It is 1 where there was nothing to find or to report."""
        both = self.bouts + self.true_bouts
        return {
            k: 2 * n / both if both else 1.0 for k, n in zip(OVERLAPS, self.matches, strict=True)
        }

    def __add__(self, other: "Score") -> "Score":
        return Score(
            self.seconds + other.seconds,
            self.seconds_correct + other.seconds_correct,
            self.bouts + other.bouts,
            self.true_bouts + other.true_bouts,
            tuple(a + b for a, b in zip(self.matches, other.matches, strict=True)),
        )

    def to_dict(self) -> dict[str, Any]:
        return {
            "frame_accuracy": self.frame_accuracy,
            "f1": {str(overlap): f1 for overlap, f1 in self.f1.items()},
            "seconds": round(self.seconds, 6),
            "bouts": self.bouts,
            "true_bouts": self.true_bouts,
        }


def score(
    timeline: Timeline | Iterable[Any], truth: Timeline | Iterable[Any], *, unmarked: Any = None
) -> Score:
    """Score one recording. Each side is a timeline, bouts, or (start, end, label) rows.

    The reserved labels and the class `unmarked` are background. Background is right where the
    truth marks nothing, and F1 leaves it out. Stretches of one label that touch are one bout.
    """
    background = RESERVED if unmarked is None else (*RESERVED, unmarked)
    found, marked = _joined(timeline, "the timeline"), _joined(truth, "the truth")
    seconds, correct = _agreement(found, marked, background)
    found, marked = ([s for s in side if s.label not in background] for side in (found, marked))
    return Score(seconds, correct, len(found), len(marked), _matches(found, marked))


def _joined(rows: Timeline | Iterable[Any], name: str) -> list[Stretch]:
    stretches = [
        _stretch(row, name) for row in (rows.bouts if isinstance(rows, Timeline) else rows)
    ]
    joined: list[Stretch] = []
    for stretch in sorted(stretches, key=lambda stretch: stretch.start):
        last = joined[-1] if joined else None
        if last and last.label == stretch.label and stretch.start <= last.end + _ROUNDING:
            joined[-1] = last._replace(end=max(last.end, stretch.end))
        elif last and stretch.start < last.end - _ROUNDING:
            raise LogcovError(
                f"{name} has both {last.label!r} and {stretch.label!r} at {stretch.start:g} s"
            )
        else:
            joined.append(stretch)
    return joined


def _stretch(row: Any, name: str) -> Stretch:
    try:
        start, end, label = (row.start, row.end, row.label) if hasattr(row, "label") else row
        stretch = Stretch(float(start), float(end), label)
    except (TypeError, ValueError):
        raise LogcovError(f"{name} needs rows of (start, end, label), not {row!r}") from None
    if not -math.inf < stretch.start < stretch.end < math.inf:
        raise LogcovError(f"{name} has a stretch that does not end after it starts: {row!r}")
    return stretch


def _agreement(
    found: list[Stretch], marked: list[Stretch], background: Collection[Any]
) -> tuple[float, float]:
    """Return the seconds that the two sides span, and those on which they agree."""
    edges = np.unique([time for stretch in found + marked for time in stretch[:2]])
    middles, lengths = (edges[1:] + edges[:-1]) / 2, np.diff(edges)

    def labels(stretches: list[Stretch]) -> list[Any]:
        latest = np.searchsorted([stretch.start for stretch in stretches], middles) - 1
        return [
            stretches[i].label if i >= 0 and time < stretches[i].end else None
            for i, time in zip(latest, middles, strict=True)
        ]

    right = [
        ours == theirs or (theirs is None and ours in background)
        for ours, theirs in zip(labels(found), labels(marked), strict=True)
    ]
    return float(lengths.sum()), float(lengths[np.array(right, bool)].sum())


def _matches(found: list[Stretch], marked: list[Stretch]) -> tuple[int, ...]:
    """Count, for each overlap, the true bouts that are some bout's best match by that much."""
    starts, ends = (np.array([stretch[side] for stretch in marked]) for side in (0, 1))
    best = np.zeros(len(marked))
    for start, end, label in found:
        touching = range(np.searchsorted(ends, start), np.searchsorted(starts, end))
        overlaps = {
            i: round(
                (min(end, ends[i]) - max(start, starts[i]))
                / (max(end, ends[i]) - min(start, starts[i])),
                9,
            )
            for i in touching
            if marked[i].label == label
        }
        if overlaps:
            match = max(overlaps, key=overlaps.__getitem__)
            best[match] = max(best[match], overlaps[match])
    return tuple(int((best >= overlap).sum()) for overlap in OVERLAPS)
