"""Frames in, bouts out: the one path for files and live streams."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from logcov.base.clip import Clip
from logcov.base.labels import NO_SIGNAL
from logcov.bouts.finder import BoutFinder, checked_min_bout
from logcov.bouts.timeline import Bout
from logcov.learning.model import Model
from logcov.segments.segments import Segments, join
from logcov.segments.stream import SegmentStream
from logcov.video import Frames


@dataclass
class _Take:
    """Video between two losses of the signal. Each has its own grid, so a gap costs nothing."""

    start: float
    describer: SegmentStream
    finder: BoutFinder
    unjudged: list[Segments] = field(default_factory=list)

    def judge(self, latest: Segments) -> list[Bout]:
        segments, self.unjudged = join([*self.unjudged, latest]), []
        return self.finder.push(segments, self.describer.settled)


class Tracker:
    """Frames more than `longest_pause` seconds apart have `(no signal)` between them.

    Segments are judged once `batch` of them are due, which changes when a bout comes, but not
    what it is. `interval` is the time between frames, until their times tell.
    """

    def __init__(
        self,
        model: Model,
        clip: Clip | None = None,
        *,
        min_bout: float | None,
        n_jobs: int | None,
        longest_pause: float,
        batch: int = 1,
        interval: float = 1 / 25,
    ) -> None:
        self._model, self._clip, self._n_jobs = model, clip, n_jobs
        self._min_bout = checked_min_bout(min_bout)
        self._longest_pause, self._batch, self._interval = longest_pause, batch, interval
        self._take: _Take | None = None
        self._lost_since: float | None = None
        self._latest = 0.0
        self.describer = model.segment_stream(n_jobs, clip)
        self.now = 0.0
        """When the latest frame ends."""

    def push(self, frames: Frames) -> list[Bout]:
        """Take the next frames, and return the bouts that become final."""
        bouts = []
        for block in self._unbroken(frames):
            start = float(block.times[0])
            if self._take and start - self._latest > self._longest_pause:
                self.now = self._latest + min(self._interval, self._longest_pause / 2)
                bouts += self.lose_signal()
            take = self._take or self._begin(start)
            self._advance_clock(block)
            segments = take.describer.push(block)
            if take.finder.due(take.describer.settled) >= self._batch:
                bouts += self._after_gap(take, take.judge(segments))
            elif len(segments):
                take.unjudged.append(segments)
        return bouts

    def lose_signal(self) -> list[Bout]:
        """End the video with its latest frame. The time up to any later frame is `(no signal)`."""
        take, self._take = self._take, None
        if take is None:
            return []
        bouts = take.judge(take.describer.close(self.now)) + take.finder.close(self.now)
        bouts = self._after_gap(take, bouts)
        if self._lost_since is None:  # Too few frames to describe are as good as none.
            self._lost_since = self.now if bouts else take.start
        self.describer = self._model.recipe.stream(self._n_jobs, self._clip)
        return bouts

    def close(self, end: float | None = None) -> list[Bout]:
        """Return the remaining bouts, with `(no signal)` from the latest frame to a later `end`."""
        bouts = self.lose_signal() + self._gap(self.now if end is None else max(self.now, end))
        self._lost_since = None
        return bouts

    def abandon(self) -> list[Bout]:
        """Return the open bouts as far as they were judged. Safe after an interrupted `push`."""
        return self._take.finder.open_bouts(None) if self._take else []

    def current(self) -> Bout | None:
        """Return the best guess at the bout under way."""
        bouts = self._take.finder.open_bouts(self.now) if self._take else []
        if bouts or self._lost_since is None:
            return bouts[-1] if bouts else None
        return Bout(round(self._lost_since, 6), round(self.now, 6), NO_SIGNAL, 1.0)

    def _begin(self, start: float) -> _Take:
        finder = BoutFinder(self._model, start, self._min_bout, self._n_jobs)
        self._take, self._latest = _Take(start, self.describer, finder), start
        return self._take

    def _advance_clock(self, block: Frames) -> None:
        latest = float(block.times[-1])
        before = float(block.times[-2]) if len(block.times) > 1 else self._latest
        self._interval = latest - before or self._interval
        self._latest, self.now = latest, block.end

    def _unbroken(self, frames: Frames) -> Iterator[Frames]:
        times = frames.times
        if times[-1] - times[0] <= self._longest_pause:
            yield frames
            return
        jumps = np.flatnonzero(np.diff(times) > self._longest_pause) + 1
        for first, last in pairwise([0, *jumps, len(times)]):
            end = frames.end if last == len(times) else float(times[last])
            yield Frames(frames.pixels[first:last], times[first:last], end)

    def _after_gap(self, take: _Take, bouts: list[Bout]) -> list[Bout]:
        if not take.finder.begun:
            return bouts
        gap, self._lost_since = self._gap(take.start), None
        return gap + bouts

    def _gap(self, end: float) -> list[Bout]:
        if self._lost_since is None or end <= self._lost_since:
            return []
        return [Bout(round(self._lost_since, 6), round(end, 6), NO_SIGNAL, 1.0)]
