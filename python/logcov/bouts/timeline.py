"""Bouts, and the timeline that they make."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import product
from typing import Any

from logcov.base.clip import Crop
from logcov.base.errors import LogcovError
from logcov.base.labels import RESERVED

SHORTEST_BIN = 0.1  # A judgement: shorter bins would hold a frame or two each.


@dataclass(frozen=True)
class Bout:
    """One action from `start` up to `end`, in seconds. `confidence` is from 0 to 1."""

    start: float
    end: float
    label: Any
    confidence: float | None = None
    zone: str | None = None
    """Where the actor was, if zones were given and it was in one."""

    @property
    def duration(self) -> float:
        return self.end - self.start


@dataclass(frozen=True)
class Total:
    """The seconds that a label takes between `start` and `end`, and the bouts that begin there."""

    start: float
    end: float
    label: Any
    seconds: float
    bouts: int


@dataclass(frozen=True)
class Timeline:
    """What happened in `source`, and when: bouts in order, without gaps."""

    source: str
    bouts: list[Bout]
    fps: float | None = None
    """The mean frame rate, if the timeline was made from frames."""
    crop: Crop | None = None
    """The region that was scored, if not the whole view."""
    actor: str | None = None
    given_fps: float | None = None
    """The frame rate that the user gave, on which the times rest."""
    classes: tuple[Any, ...] = ()
    """The labels that the model could have given."""
    length: float | None = None
    """Where the recording ends, in seconds, if that is known. Else it ends with the last bout."""
    tracks: str | None = None
    """The file that says where the actor was."""

    def summary(self, every: float | None = None) -> list[Total]:
        """Return each label's total time and number of bouts, whole or in bins of `every` seconds.

        Every class and reserved label has a total in every bin, so that means count the zeros.
        A bout that crosses bins shares its time among them, and counts in the first.
        """
        check_bin(every)
        if not self.bouts:
            return []
        first, last = self.bouts[0].start, max(bout.end for bout in self.bouts)
        origin, width = (first, last - first) if every is None else (0.0, every)

        def bins(start: float, end: float) -> range:
            # Rounding keeps a boundary at 0.3 s out of the bin that ends at 3 * 0.1 s.
            opening = math.floor(round((start - origin) / width, 6))
            return range(opening, max(opening + 1, math.ceil(round((end - origin) / width, 6))))

        def within(k: int, start: float, end: float) -> tuple[float, float]:
            return max(start, origin + k * width), min(end, origin + (k + 1) * width)

        seconds: dict[tuple[int, Any], float] = defaultdict(float)
        for bout in self.bouts:
            for k in bins(bout.start, bout.end):
                start, end = within(k, bout.start, bout.end)
                seconds[k, bout.label] += end - start
        begun = Counter((bins(bout.start, bout.end)[0], bout.label) for bout in self.bouts)
        labels = dict.fromkeys([*self.classes, *(bout.label for bout in self.bouts), *RESERVED])
        totals = []
        for k, label in product(bins(first, last), labels):
            start, end, time = (round(t, 6) for t in (*within(k, first, last), seconds[k, label]))
            totals.append(Total(start, end, label, time, begun[k, label]))
        return sorted(totals, key=lambda total: (total.start, -total.seconds))

    def _repr_html_(self) -> str:
        from logcov.report import timeline_html

        return timeline_html(self)


def check_bin(seconds: float | None) -> None:
    if seconds is not None and not SHORTEST_BIN <= seconds < math.inf:
        raise LogcovError(f"a time bin must last {SHORTEST_BIN} s or more, not {seconds}")
