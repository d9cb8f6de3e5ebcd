"""Segments in, bouts out, for one unbroken stretch of video."""

import math

import numpy as np

from logcov.base.errors import LogcovError
from logcov.base.labels import NO_MOTION, UNKNOWN
from logcov.base.times import TICKS_PER_SECOND, is_between
from logcov.bouts.evidence import Evidence
from logcov.bouts.smoother import Run, Smoother
from logcov.bouts.timeline import Bout
from logcov.bouts.waiting import Waiting
from logcov.geometry.checks import Floats
from logcov.learning.model import Model
from logcov.learning.scored import Scored
from logcov.segments.segments import Segments

MIN_BOUT = 0.4  # A judgement: about one segment, the least in which an action can be seen.
LONGEST_MIN_BOUT = 3600  # A judgement: it bounds the paths that the smoother holds.
LAG = 0.8
"""Seconds of evidence, after a bout's end, that make it final. A judgement: a longer wait would
delay a live stream's bouts."""


def checked_min_bout(seconds: float | None) -> float:
    if seconds is None:
        return MIN_BOUT
    if not is_between(seconds, 0, LONGEST_MIN_BOUT):
        raise LogcovError(f"min_bout must be from 0 to {LONGEST_MIN_BOUT} s, not {seconds!r}")
    return float(seconds)


class BoutFinder:
    """Cell k is one step long, and starts with segment k. A segment that never comes is still."""

    def __init__(self, model: Model, start: float, min_bout: float, n_jobs: int | None) -> None:
        self._judge, self._start, self._n_jobs = model.judge, start, n_jobs
        self._evidence = Evidence(model.judge, len(model.classes))
        self._labels = [*model.classes, UNKNOWN, NO_MOTION]
        self._step = model.descriptor.step / TICKS_PER_SECOND
        self._overlap = max(1, model.descriptor.length // model.descriptor.step)
        self._smoother = Smoother(
            self._evidence.tolls / self._step,
            width=len(self._evidence.still_row),
            shortest=max(1, self._cells_before(min_bout)),
            lag=self._cells_before(LAG),
        )
        self._waiting = Waiting(model.judge, self._evidence)
        self._context = self._cells_before(model.judge.scorer.weighing.seconds)
        self._known = self._passed = 0
        """The places whose segments have come, and those that the smoother has had."""
        self._recent = self._last = np.empty((0, len(self._evidence.still_row)))
        self._guess: list[Run] | None = None

    @property
    def begun(self) -> bool:
        return self._known > 0

    def push(
        self, segments: Segments | Scored, settled: float, hidden: Floats | float = 0.0
    ) -> list[Bout]:
        """Take the segments that start before `settled`, and return the bouts that become final."""
        places = np.rint((segments.start - self._start) / self._step).astype(np.intp)
        known = max(self._cells_before(settled - self._start), int(places.max(initial=-1)) + 1)
        if known <= self._known:
            return []
        if len(segments):
            if isinstance(segments, Segments):
                segments = self._judge.score(segments, self._n_jobs)
            self._waiting.add(segments, places, hidden)
        self._known, self._guess = known, None
        return self._pass(known - self._context)

    def close(self, end: float) -> list[Bout]:
        """Return the remaining bouts of a video that ends at `end`: none, if no segment fitted."""
        bouts, self._guess = self._pass(self._known), None
        room = math.floor(round((end - self._start) / self._step, 4)) - self._known
        # The last segment stands in for those that the video is too short to hold.
        bouts += self._advance(self._last.repeat(room, axis=0)) if self.begun and room > 0 else []
        return bouts + self.open_bouts(end)

    def open_bouts(self, now: float | None) -> list[Bout]:
        """Return the best guess at the bouts that are not final, the last extended to any `now`.

        The guess does not wait for the context.
        """
        if self._guess is None:
            rows = self._waiting.rows(self._passed, self._known)
            self._guess = self._smoother.open_runs(self._cells(rows)[0] if len(rows) else rows)
        return [self._bout(run, now if run is self._guess[-1] else None) for run in self._guess]

    def _pass(self, until: int) -> list[Bout]:
        if until <= self._passed:
            return []
        rows, self._passed = self._waiting.rows(self._passed, until), until
        self._waiting.forget(until - self._context)
        return self._advance(rows)

    def _advance(self, rows: Floats) -> list[Bout]:
        (cells, self._recent), self._last = self._cells(rows), rows[-1:]
        return [self._bout(run) for run in self._smoother.push(cells)]

    def _cells(self, rows: Floats) -> tuple[Floats, Floats]:
        """Return the next cells, and the rows that also cover those after them."""
        # The first segment stands in for those before it.
        recent = self._recent if len(self._last) else rows[:1].repeat(self._overlap - 1, axis=0)
        covering = np.concatenate([recent, rows])
        return self._evidence.of_cells(covering, self._overlap), covering[len(rows) :]

    def _bout(self, run: Run, end: float | None = None) -> Bout:
        return Bout(
            self._time(run.start),
            self._time(run.end) if end is None else round(end, 6),
            self._labels[run.state],
            round(self._evidence.confidence(run.state, run.mean), 6),
        )

    def _time(self, cell: int) -> float:
        return round(self._start + cell * self._step, 6)

    def _cells_before(self, seconds: float) -> int:
        return max(0, math.ceil(round(seconds / self._step, 4)))
