"""Bouts, and the timeline that they make."""

import math
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from logcov.base.clip import Crop
from logcov.base.errors import LogcovError

SHORTEST_BIN = 0.1


@dataclass(frozen=True)
class Bout:
    """One action from `start` up to `end`, in seconds. `confidence` is from 0 to 1."""

    start: float
    end: float
    label: Any
    confidence: float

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

    def summary(self, every: float | None = None) -> list[Total]:
        """Return each label's total time and number of bouts, whole or in bins of `every` seconds.

        A bout that crosses bins shares its time among them, and counts in the first.
        """
        check_bin(every)
        if not self.bouts:
            return []
        first, last = self.bouts[0].start, self.bouts[-1].end
        origin, width = (first, last - first) if every is None else (0.0, every)
        shares: dict[tuple[int, Any], list[tuple[float, bool]]] = defaultdict(list)
        for bout in self.bouts:
            # Rounding keeps a boundary at 0.3 s out of the bin that ends at 3 * 0.1 s.
            opening = math.floor(round((bout.start - origin) / width, 6))
            closing = math.ceil(round((bout.end - origin) / width, 6))
            for k in range(opening, max(closing, opening + 1)):
                low, high = origin + k * width, origin + (k + 1) * width
                seconds = min(bout.end, high) - max(bout.start, low)
                shares[k, bout.label].append((seconds, k == opening))
        totals = [
            Total(
                start=round(max(first, origin + k * width), 6),
                end=round(min(last, origin + (k + 1) * width), 6),
                label=label,
                seconds=round(sum(seconds for seconds, _ in parts), 6),
                bouts=sum(begins for _, begins in parts),
            )
            for (k, label), parts in shares.items()
        ]
        return sorted(totals, key=lambda total: (total.start, -total.seconds))

    def _repr_html_(self) -> str:
        from logcov.report import timeline_html

        return timeline_html(self)


def check_bin(seconds: float | None) -> None:
    if seconds is not None and not SHORTEST_BIN <= seconds < math.inf:
        raise LogcovError(f"a time bin must last {SHORTEST_BIN} s or more, not {seconds}")
