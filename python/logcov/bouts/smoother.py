"""A fixed-lag Viterbi smoother, in constant memory.

Time is a row of equal cells. A path gives each cell a state. Its score is the evidence for those
states, less a toll for each change, and each of its runs lasts `shortest` cells or more. A run
is final once the best path has it ending `lag` cells ago. Until then both its state and its end
may change, so a long run is named by all of its evidence, and not by its first second.
"""

from collections import deque
from dataclasses import dataclass

import numpy as np

from logcov.geometry.checks import Floats


@dataclass(frozen=True)
class Run:
    """The cells from `start` up to `end` have `state`. `mean` is the mean of their rows."""

    start: int
    end: int
    state: int
    mean: Floats


@dataclass(slots=True, eq=False)
class _Path:
    """A path through the first `end` cells: `before`, then one run of `state`."""

    end: int
    state: int
    score: float
    sums: Floats
    before: "_Path | None"

    def since(self, origin: "_Path") -> "list[_Path] | None":
        """Return the steps that lead from `origin` to here, or None if it is not on the way."""
        steps, path = [], self
        while path.before is not None:
            steps.append(path)
            path = path.before
        return steps[::-1] if path is origin else None

    def last_run(self) -> Run:
        assert self.before is not None
        mean = (self.sums - self.before.sums) / (self.end - self.before.end)
        return Run(self.before.end, self.end, self.state, mean)


class Smoother:
    """Turns rows of evidence into runs.

    A change pays the `tolls` of both its states. A row has `width` numbers: first each
    state's evidence, and then any that are only to be averaged.
    """

    def __init__(self, tolls: Floats, width: int, shortest: int, lag: int) -> None:
        self._states = states = len(tolls)
        self._tolls, self._shortest, self._lag = tolls, shortest, lag
        self._final = self._best = _Path(0, -1, 0.0, np.zeros(width), None)
        # The best path that ends in state s leaves `_entries[s]` for s. Its score is `_offsets[s]`
        # plus all the evidence ever seen for s, so staying in a state needs no update.
        self._entries = [self._final] * states
        self._offsets = np.zeros(states)
        self._waiting: deque[_Path] = deque()

    def push(self, rows: Floats) -> list[Run]:
        """Add a cell for each row, and return the runs that become final."""
        final = []
        for row in rows:
            self._extend(row)
            oldest = self._open_steps()[0]
            if self._best.end - oldest.end >= self._lag:
                final.append(oldest.last_run())
                self._finalise(oldest)
        return final

    def open_runs(self) -> list[Run]:
        """Return the best guess at the runs that are not yet final."""
        return [step.last_run() for step in self._open_steps()]

    def _open_steps(self) -> list[_Path]:
        return self._best.since(self._final) or []

    def _extend(self, row: Floats) -> None:
        end, sums = self._best.end + 1, self._best.sums + row
        if self._waiting and end - self._waiting[0].end >= self._shortest:
            self._offer(self._waiting.popleft())
        scores = self._offsets + sums[: self._states]
        self._best = self._best_of(scores, end, sums)
        if end >= self._shortest:
            self._waiting.append(self._best_of(scores - self._tolls, end, sums))

    def _best_of(self, scores: Floats, end: int, sums: Floats) -> _Path:
        state = int(scores.argmax())
        return _Path(end, state, scores[state], sums, self._entries[state])

    def _offer(self, path: _Path) -> None:
        """Let every other state begin where `path` ends, if that beats the way it has."""
        offsets = (path.score - self._tolls) - path.sums[: self._states]
        offsets[path.state] = -np.inf
        for state in (offsets > self._offsets).nonzero()[0].tolist():
            self._entries[state] = path
        np.maximum(self._offsets, offsets, out=self._offsets)

    def _finalise(self, path: _Path) -> None:
        """Forget the past, and every path that disagrees with `path`."""
        self._final, path.before = path, None
        self._waiting = deque(other for other in self._waiting if other.since(path))
        for state, entry in enumerate(self._entries):
            if entry.since(path) is None:
                self._entries[state], self._offsets[state] = path, -np.inf
        self._offer(path)
