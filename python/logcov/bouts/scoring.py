"""One timeline against another: a model's against a person's, or two people's.

Segmental F1 is that of Lea and others, "Temporal Convolutional Networks for Action Segmentation
and Detection", CVPR 2017. Every measure works on seconds, which is its limit as frames shorten.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from logcov.base.errors import LogcovError
from logcov.base.labels import RESERVED
from logcov.bouts.tally import ROUNDING
from logcov.bouts.timeline import Timeline

OVERLAPS = (0.1, 0.25, 0.5)  # Those that Lea and others report.
_BACKGROUND = {None, *RESERVED}


class Stretch(NamedTuple):
    start: float
    end: float
    label: Any


@dataclass(frozen=True)
class Score:
    """The counts behind the measures. Adding two scores pools their recordings."""

    confusion: Mapping[tuple[Any, Any], float] = field(default_factory=dict, hash=False)
    """The seconds of each (label, true label). None is unmarked time."""
    bouts: int = 0
    true_bouts: int = 0
    matches: tuple[int, ...] = (0,) * len(OVERLAPS)

    @property
    def seconds(self) -> float:
        return math.fsum(self.confusion.values())

    @property
    def seconds_correct(self) -> float:
        return math.fsum(
            seconds
            for pair, seconds in self.confusion.items()
            if pair[0] == pair[1] or (None in pair and _BACKGROUND.issuperset(pair))
        )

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

    @property
    def kappa(self) -> float | None:
        """Cohen's kappa over time. It is None if both sides have one and the same label throughout.

        Unmarked time is a label. Where there is any, the reserved labels count as unmarked too.
        """
        gaps = any(None in pair for pair in self.confusion)
        ours, theirs, shared = self._times(_BACKGROUND if gaps else set())
        if len({*ours, *theirs}) < 2:
            return None
        chance = sum(seconds * theirs[label] for label, seconds in ours.items()) / self.seconds
        return 1 - (sum(ours.values()) - sum(shared.values())) / (self.seconds - chance)

    @property
    def labels(self) -> dict[Any, dict[str, float | None]]:
        """Each behaviour's figures, over time. A ratio with nothing to divide by is None."""
        ours, theirs, shared = self._times(_BACKGROUND)
        return {
            label: {
                "precision": shared[label] / ours[label] if ours[label] else None,
                "recall": shared[label] / theirs[label] if theirs[label] else None,
                "f1": 2 * shared[label] / (ours[label] + theirs[label]),
                "seconds": round(ours[label], 6),
                "true_seconds": round(theirs[label], 6),
                "time_error": round(ours[label] - theirs[label], 6) + 0.0,
            }
            for label in sorted({*ours, *theirs} - {None}, key=str)
        }

    def _times(self, unmarked: set[Any]) -> list[defaultdict[Any, float]]:
        """Return each label's seconds in the timeline, in the truth, and in both at once."""
        ours, theirs, shared = times = [defaultdict[Any, float](float) for _ in range(3)]
        for pair, seconds in self.confusion.items():
            our, their = (None if label in unmarked else label for label in pair)
            ours[our] += seconds
            theirs[their] += seconds
            shared[our] += seconds * (our == their)
        return times

    def __add__(self, other: "Score") -> "Score":
        confusion = Counter[Any](self.confusion)
        confusion.update(other.confusion)
        matches = tuple(a + b for a, b in zip(self.matches, other.matches, strict=True))
        bouts, true_bouts = self.bouts + other.bouts, self.true_bouts + other.true_bouts
        return Score(dict(confusion), bouts, true_bouts, matches)

    def to_dict(self) -> dict[str, Any]:
        return {
            "frame_accuracy": self.frame_accuracy,
            "f1": {str(overlap): f1 for overlap, f1 in self.f1.items()},
            "kappa": self.kappa,
            "labels": self.labels,
            "seconds": round(self.seconds, 6),
            "bouts": self.bouts,
            "true_bouts": self.true_bouts,
        }


def score(
    timeline: Timeline | Iterable[Any],
    truth: Timeline | Iterable[Any],
    *,
    unmarked: Any = None,
    only_marked: bool = False,
    span: Sequence[float] = (),
) -> Score:
    """Score one recording. Each side is a timeline, bouts, or (start, end, label) rows.

    The reserved labels and the class `unmarked` are background. Background is right where the
    other side marks nothing, and F1 leaves it out. Stretches of one label that touch are one bout.
    Time runs from the first start to the last end, or further if `span` does. `only_marked` leaves
    out the time that the truth does not mark. What a model was not shown is left out too.
    """
    found, marked = _one_at_a_time(timeline, "the timeline"), _one_at_a_time(truth, "the truth")
    if isinstance(timeline, Timeline) and timeline.fps and not span:  # A model has just made it.
        marked = within(marked, timeline.span)
    cells = _cells(found, marked, span)
    if only_marked:
        cells = [cell for cell in cells if cell[3] is not None]
        found = joined(cell[:3] for cell in cells if cell[2] is not None)
    confusion: dict[tuple[Any, Any], float] = defaultdict(float)
    for start, end, ours, theirs in cells:
        pair = None if ours == unmarked else ours, None if theirs == unmarked else theirs
        confusion[pair] += end - start
    background = {*RESERVED, unmarked}
    found, marked = ([s for s in side if s.label not in background] for side in (found, marked))
    return Score(dict(confusion), len(found), len(marked), _matches(found, marked))


def joined(rows: Timeline | Iterable[Any], name: str = "the timeline") -> list[Stretch]:
    """Return the bouts in order of their starts. Rows of one label that touch are one bout."""
    stretches = [
        _checked(row, name) for row in (rows.bouts if isinstance(rows, Timeline) else rows)
    ]
    bouts: list[Stretch] = []
    latest: dict[Any, int] = {}
    for start, end, label in sorted(stretches, key=lambda stretch: stretch[0]):
        last = bouts[latest[label]] if label in latest else None
        if last and start <= last.end + ROUNDING:
            bouts[latest[label]] = Stretch(last.start, max(last.end, end), label)
        else:
            latest[label] = len(bouts)
            bouts.append(Stretch(start, end, label))
    return bouts


def within(rows: Iterable[Any], span: Sequence[float]) -> list[Stretch]:
    """Return the parts of (start, end, label) rows that lie in `span`."""
    cut = (Stretch(max(start, span[0]), min(end, span[1]), label) for start, end, label in rows)
    return [each for each in cut if each.end - each.start > ROUNDING]


def _checked(row: Any, name: str) -> tuple[float, float, Any]:
    try:
        start, end, label = (row.start, row.end, row.label) if hasattr(row, "label") else row
        start, end, _ = float(start), float(end), hash(label)
    except (TypeError, ValueError):
        raise LogcovError(f"{name} needs rows of (start, end, label), not {row!r}") from None
    if not -math.inf < start < end < math.inf:
        raise LogcovError(f"{name} has a stretch that does not end after it starts: {row!r}")
    return start, end, label


def _one_at_a_time(rows: Timeline | Iterable[Any], name: str) -> list[Stretch]:
    bouts = joined(rows, name)
    for before, after in pairwise(bouts):
        if after.start < before.end - ROUNDING:
            raise LogcovError(
                f"{name} has both {before.label!r} and {after.label!r} at {after.start:g} s. "
                "Choose behaviours that exclude one another, with --only-label"
            )
    return bouts


def _cells(
    found: list[Stretch], marked: list[Stretch], span: Sequence[float]
) -> list[tuple[float, float, Any, Any]]:
    """Cut time at every boundary of either side: (start, end, label, true label)."""
    edges = np.unique([*span, *(time for stretch in found + marked for time in stretch[:2])])
    real = np.diff(edges) > ROUNDING / 2  # A sliver between two bouts is not unmarked time.
    starts, ends = edges[:-1][real], edges[1:][real]
    middles = (starts + ends) / 2

    def labels(stretches: list[Stretch]) -> list[Any]:
        latest = np.searchsorted([stretch.start for stretch in stretches], middles) - 1
        return [
            stretches[i].label if i >= 0 and time < stretches[i].end else None
            for i, time in zip(latest.tolist(), middles.tolist(), strict=True)
        ]

    return list(zip(starts.tolist(), ends.tolist(), labels(found), labels(marked), strict=True))


def _matches(found: list[Stretch], marked: list[Stretch]) -> tuple[int, ...]:
    """Count, for each overlap, the true bouts that are some bout's best match by that much."""
    firsts = np.searchsorted([true.end for true in marked], [bout.start for bout in found])
    lasts = np.searchsorted([true.start for true in marked], [bout.end for bout in found])
    best = [0.0] * len(marked)
    for (start, end, label), first, last in zip(
        found, firsts.tolist(), lasts.tolist(), strict=True
    ):
        overlaps = {
            i: round(
                (min(end, until) - max(start, since)) / (max(end, until) - min(start, since)), 9
            )
            for i, (since, until, true_label) in enumerate(marked[first:last], first)
            if true_label == label
        }
        if overlaps:
            match = max(overlaps, key=overlaps.__getitem__)
            best[match] = max(best[match], overlaps[match])
    return tuple(sum(each >= overlap for each in best) for overlap in OVERLAPS)
