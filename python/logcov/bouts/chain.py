"""Pieces in, bouts out: the takes of one recording, with `(no signal)` between them."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, takewhile

from logcov.actors.whereabouts import Doubt
from logcov.base.clip import Crop
from logcov.base.labels import NO_SIGNAL
from logcov.bouts.finder import BoutFinder, checked_min_bout
from logcov.bouts.timeline import Bout
from logcov.learning.model import Model
from logcov.learning.scored import Scored
from logcov.segments.describer import Describer, Piece
from logcov.segments.segments import Segments, join

IN_DOUBT = 0.5
"""What is left of a bout's confidence where two actors met: the odds are even that it is the
other's."""


@dataclass(frozen=True)
class ActorBout(Bout):
    """A bout of a stream that has several actors. `crop` is the actor's arena, if it has one."""

    actor: str | None = None
    crop: Crop | None = None


def doubted(bouts: Sequence[Bout], describer: Describer) -> list[Bout]:
    """Lower the confidence of the bouts in which the actor may have been taken for another."""

    def weighed(bout: Bout) -> Bout:
        doubts = reversed(describer.locator.doubts if describer.locator else [])
        since = takewhile(lambda doubt: doubt.end >= bout.start, doubts)
        if any(each.start < bout.end and describer.clip.actor in each.actors for each in since):
            return replace(bout, confidence=IN_DOUBT * (bout.confidence or 0))
        return bout

    return [bout if bout.label == NO_SIGNAL else weighed(bout) for bout in bouts]


def warn_of_doubts(doubts: Sequence[Doubt], name: str) -> None:
    if doubts:
        from logcov.actors.tracking.recordings import doubts_text  # Late: it is slow to import.

        warnings.warn(f"{name}: {doubts_text(doubts)}", stacklevel=2)


def scored_together(
    model: Model, pieces: Iterable[Piece], n_jobs: int | None
) -> dict[Segments, Scored]:
    """Score several actors' pieces in one call, which costs less and changes no score."""
    parts = [piece.segments for piece in pieces if len(piece.segments)]
    if len(parts) < 2:
        return {}
    scored, ends = model.judge.score(join(parts), n_jobs), accumulate(map(len, parts))
    return {part: scored[end - len(part) : end] for part, end in zip(parts, ends, strict=True)}


class BoutChain:
    """The one path for files and live streams. How the pieces are cut changes no bout."""

    def __init__(self, model: Model, min_bout: float | None, n_jobs: int | None) -> None:
        self.model, self._min_bout, self._n_jobs = model, checked_min_bout(min_bout), n_jobs
        self._finder: BoutFinder | None = None
        self._accounted: float | None = None
        """Where the time ends that earlier takes have covered with bouts."""
        self.fitted = False
        """Whether any take has had room for a segment."""

    def push(self, pieces: Iterable[Piece], scored: Mapping[Segments, Scored] = {}) -> list[Bout]:
        """Return the bouts that become final. Some of the segments may be `scored` already."""
        bouts = []
        for segments, (start, end), settled, closes, hidden in pieces:
            if self._accounted is None:
                self._accounted = segments.span[0]
            finder = self._finder or BoutFinder(self.model, start, self._min_bout, self._n_jobs)
            self._finder = finder
            found = finder.push(scored.get(segments, segments), settled, hidden)
            found += finder.close(end) if closes else []
            if finder.begun:  # Too few frames to describe are as good as none.
                bouts += self.lost(self._accounted, start) + found
                self._accounted, self.fitted = end if closes else start, True
            if closes:
                self._finder = None
        return bouts

    def lost(self, first: float, now: float) -> list[Bout]:
        """Return the time up to `now` that no take covers, of a video that began at `first`."""
        start = round(first if self._accounted is None else self._accounted, 6)
        return [Bout(start, round(now, 6), NO_SIGNAL, 1.0)] if round(now, 6) > start else []

    def open_bouts(self, now: float | None = None) -> list[Bout]:
        """Return the best guess at the bouts that are not final, the last extended to any `now`.

        It is safe after an interrupted `push`.
        """
        return self._finder.open_bouts(now) if self._finder else []
