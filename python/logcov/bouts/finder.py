"""Segments in, bouts out, for one unbroken stretch of video."""

import math

import numpy as np

from logcov.base.errors import LogcovError
from logcov.base.labels import NO_MOTION, UNKNOWN
from logcov.base.times import TICKS_PER_SECOND, is_between
from logcov.bouts.evidence import Evidence
from logcov.bouts.smoother import Run, Smoother
from logcov.bouts.timeline import Bout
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
        self._seen, self._settled, self._context = 0, start, model.judge.scorer.weighing.seconds
        self._held: tuple[Scored, Floats] | None = None
        """The segments that wait for a context or are a part of one, and how hidden they are."""
        self._recent = self._last = np.empty((0, len(self._evidence.still_row)))

    @property
    def begun(self) -> bool:
        return self._seen > 0

    def push(self, segments: Segments, settled: float, hidden: Floats | float = 0.0) -> list[Bout]:
        """Take the segments that start before `settled`, and return the bouts that become final."""
        if len(segments):
            scored = self._judge.score(segments, self._n_jobs)
            hidden = np.broadcast_to(hidden, len(scored))
            if self._held is not None:
                scored, hidden = (
                    Scored.join([self._held[0], scored]),
                    np.append(self._held[1], hidden),
                )
            self._held = scored, hidden
        self._settled = max(self._settled, settled)
        return self._judge_until(settled - self._context, everything=not self._context)

    def _judge_until(self, time: float, everything: bool) -> list[Bout]:
        """Pass on the cells before `time`, and with `everything` those of every segment held."""
        count, places = self._cells_before(time - self._start) - self._seen, np.zeros(0, np.intp)
        if self._held is not None:
            places = (
                np.rint((self._held[0].start - self._start) / self._step).astype(np.intp)
                - self._seen
            )
        if (count := max(count, places.max(initial=-1) + 1) if everything else count) <= 0:
            return []
        rows = np.tile(self._evidence.still_row, (count, 1))
        if self._held is not None:
            (scored, hidden), due = self._held, (places >= 0) & (places < count)
            if due.any():
                seen = self._judge.assessment(self._judge.scorer.in_context(scored)[due])
                rows[places[due]] = self._evidence.of_segments(seen, hidden[due])
            needed = places >= count - self._cells_before(self._context)
            self._held = (scored[needed], hidden[needed]) if needed.any() else None
        if not self.begun:  # The first segment stands in for those before it.
            self._recent = rows[:1].repeat(self._overlap - 1, axis=0)
        return self._advance(rows)

    def close(self, end: float) -> list[Bout]:
        """Return the remaining bouts of a video that ends at `end`: none, if no segment fitted."""
        bouts = self._judge_until(self._settled, everything=True)
        room = math.floor(round((end - self._start) / self._step, 4)) - self._seen
        # The last segment stands in for those that the video is too short to hold.
        bouts += self._advance(self._last.repeat(room, axis=0)) if self.begun and room > 0 else []
        return bouts + self.open_bouts(end)

    def open_bouts(self, now: float | None) -> list[Bout]:
        """Return the best guess at the bouts that are not final, the last extended to any `now`."""
        runs = self._smoother.open_runs()
        return [self._bout(run, now if run is runs[-1] else None) for run in runs]

    def _advance(self, rows: Floats) -> list[Bout]:
        self._seen += len(rows)
        covering = np.concatenate([self._recent, rows])
        self._recent, self._last = covering[len(rows) :], rows[-1:]
        cells = self._evidence.of_cells(covering, self._overlap)
        return [self._bout(run) for run in self._smoother.push(cells)]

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
