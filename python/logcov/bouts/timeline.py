"""Bouts, and the timeline that they make."""

from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from logcov.base.clip import Crop
from logcov.base.labels import RESERVED
from logcov.base.times import Span
from logcov.bouts.tally import bin_edges, check_bin, tally

SLACK = 0.002  # Tables round to the millisecond, and BORIS leaves one between its states.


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
    """What happened in `source`, and when: bouts in order of their starts.

    Those of a model have no gaps. Those of a person's table may have gaps, and may overlap.
    """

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
    tracks: Any = field(default=None, compare=False, repr=False)
    """The Tracks, or their path, in which `actor` was followed."""
    start: float | None = None
    """Where the time that was looked at begins, if that is not for the bouts to show."""

    @property
    def name(self) -> str:
        """The source, with the actor or else the region."""
        part = self.actor or ",".join(map(str, self.crop or ()))
        return f"{self.source} ({part})" if part else self.source

    @property
    def complete(self) -> bool:
        """Whether it is a model's, and so accounts for all of the time that was looked at."""
        return any(bout.confidence is not None for bout in self.bouts) and all(
            abs(after.start - before.end) <= SLACK for before, after in pairwise(self.bouts)
        )

    @property
    def span(self) -> Span:
        """The time that was looked at."""
        last = max((bout.end for bout in self.bouts), default=0.0)
        if self.start is None and self.complete:
            return self.bouts[0].start, last
        return self.start or 0.0, self.length or last

    def summary(self, every: float | None = None) -> list[Total]:
        """Return each label's total time and number of bouts, whole or in bins of `every` seconds.

        Every class and reserved label has a total in every bin, so that means count the zeros.
        A bout that crosses bins shares its time among them, and counts in the first.
        """
        check_bin(every)
        if not self.bouts:
            return []
        edges = bin_edges(self.span, every)
        tallies = tally(self.bouts, edges)
        labels = dict.fromkeys([*self.classes, *(bout.label for bout in self.bouts), *RESERVED])
        totals = [
            Total(start, end, label, tallies[k, label, None].seconds, tallies[k, label, None].bouts)
            for k, (start, end) in enumerate(pairwise(edges))
            for label in labels
        ]
        return sorted(totals, key=lambda total: (total.start, -total.seconds))

    def _repr_html_(self) -> str:
        from logcov.report import timeline_html

        return timeline_html(self)
