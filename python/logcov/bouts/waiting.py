"""Scored segments that wait for their context."""

import numpy as np

from logcov.bouts.evidence import Evidence
from logcov.geometry.checks import Floats
from logcov.learning.judge import Judge
from logcov.learning.scored import Scored
from logcov.learning.training import Codes


class Waiting:
    """Each segment has a place on the grid. A place whose segment never comes is still."""

    def __init__(self, judge: Judge, evidence: Evidence) -> None:
        self._judge, self._evidence = judge, evidence
        self._scored: Scored
        self._places, self._hidden = np.zeros(0, np.intp), np.zeros(0)

    def add(self, scored: Scored, places: Codes, hidden: Floats | float) -> None:
        self._scored = Scored.join([self._scored, scored]) if len(self._places) else scored
        self._hidden = np.append(self._hidden, np.broadcast_to(hidden, len(places)))
        self._places = np.append(self._places, places)

    def rows(self, first: int, last: int) -> Floats:
        """Return the evidence from place `first` up to `last`, in the context of all that waits."""
        rows = np.tile(self._evidence.still_row, (last - first, 1))
        if (due := (self._places >= first) & (self._places < last)).any():
            seen = self._judge.assessment(self._judge.scorer.in_context(self._scored)[due])
            rows[self._places[due] - first] = self._evidence.of_segments(seen, self._hidden[due])
        return rows

    def forget(self, before: int) -> None:
        if (kept := self._places >= before).any():
            self._scored = self._scored[kept]
        self._places, self._hidden = self._places[kept], self._hidden[kept]
