"""What the judge's view of the segments says about each cell of time.

The states are the classes, then `(unknown)`, then `(no motion)`. Evidence is in seconds: a state
that is plainly wrong for one second loses 1. The constants were tuned together on the
joined Weizmann clips and the KTH recordings of docs/accuracy.md, and serve every kind of footage.
"""

import numpy as np

from logcov.geometry.checks import Floats
from logcov.learning.judge import Assessment, Judge

TOLL = 0.125
"""What it costs to enter a state, and again to leave it."""
UNKNOWN_TOLL = 0.5
"""Higher, because a cut or an entrance is strange for a moment."""
SEQUENCE_TOLL, SEQUENCE_SLACK = 0.5, 1.2
"""For a class that is made of other actions. Without the first, one change between them would pass
for it. The second divides its strangeness, as its segments are no one class's."""
MARGIN = 0.01
"""Just enough evidence to lengthen a bout by a still cell."""
PLAINLY_WRONG = 3.0
"""A class this far behind the best, in log-probability, is no more wrong for being further."""
STRANGE_SLOPE = 3.0
"""The evidence for `(unknown)` for each unit of strangeness above 1."""
STRANGE_LIMIT = 0.45
"""The most evidence for `(unknown)` that one second can give."""
FAINT = 0.5
"""Below this share of its best class's usual pixels, a segment is less evidence for `(unknown)`: a
shadow, or an actor at the edge, looks like nothing that was taught."""
DOUBT = 4
"""Above 1, a segment's say among the classes falls with this power of its strangeness."""
HIDDEN_LOSS = 0.75
"""The share of its say that a segment loses when another actor passes over it. A judgement."""

# A row has the evidence for each state, the weighted support for each class, and then these.
_WEIGHT, _IS_STRANGE, _IS_RESTING, _IS_STILL = -4, -3, -2, -1


class Evidence:
    """Makes the smoother's rows, and reads a run's confidence from their mean."""

    def __init__(self, judge: Judge, classes: int) -> None:
        self._judge, self._classes, self._margins = judge, classes, judge.margins
        self._unknown, self._no_motion = classes, classes + 1
        self._support = slice(classes + 2, _WEIGHT)
        self.tolls = np.array([*[TOLL] * classes, UNKNOWN_TOLL, TOLL])
        self._sequences = np.isin(np.arange(classes), judge.scorer.weighing.sequences)
        self.tolls[:classes][self._sequences] = SEQUENCE_TOLL
        self._still = np.flatnonzero(judge.scorer.still_classes)
        self.still_row = np.zeros(2 * classes + 6)
        self.still_row[: self._no_motion], self.still_row[_IS_STILL] = -1, 1

    def of_segments(self, seen: Assessment, hidden: Floats | float = 0.0) -> Floats:
        """An actor that is `hidden` behind another looks strange, and says little of any class."""
        logs, best = seen.log_probabilities, seen.scores.argmax(axis=1)
        strangeness = seen.strangeness / np.where(self._sequences[best], SEQUENCE_SLACK, 1)
        rows = np.zeros((len(logs), len(self.still_row)))
        behind = np.maximum((logs - logs.max(axis=1, keepdims=True)) / PLAINLY_WRONG, -1)
        doubt = np.maximum(strangeness, 1)[:, None]
        rows[:, : self._classes] = behind * doubt**-DOUBT
        # Strange motion may be any action, but it is not keeping still.
        rows[:, self._still] = np.maximum(behind[:, self._still] - (doubt - 1), -1)
        unknown = np.clip(STRANGE_SLOPE * (strangeness - 1), -1, STRANGE_LIMIT)
        clear = seen.counts / (FAINT * self._judge.usual_counts[best])
        rows[:, self._unknown] = np.minimum(unknown, np.maximum(unknown, 0) * clear)
        rows[:, self._unknown] -= hidden * (rows[:, self._unknown] + 1)
        rows[:, : self._classes] *= 1 - HIDDEN_LOSS * np.reshape(hidden, (-1, 1))
        rows[:, self._no_motion] = -1
        support, weights = self._judge.scorer.ballots(seen.scores, seen.counts)
        rows[:, self._support], rows[:, _WEIGHT] = support * weights[:, None], weights
        rows[:, _IS_STRANGE], rows[:, _IS_RESTING] = strangeness > 1, seen.resting
        rows[seen.still] = self.still_row
        return rows

    def of_cells(self, rows: Floats, overlap: int) -> Floats:
        """Return the row of each cell that `overlap` consecutive segments share.

        One still segment makes its cells still, because the segments beside it see motion if any
        of their frames move. Otherwise every action would begin early and end late. The same
        holds for a segment of a still class. But a class whose marks have a margin gets one too.
        """
        covering = [rows[k : len(rows) - overlap + 1 + k] for k in range(overlap)]
        cells = sum(covering[1:], covering[0]) / overlap
        at_rest = (cells[:, _IS_RESTING] > 0) & (cells[:, _IS_STILL] == 0)
        cells[cells[:, _IS_STILL] > 0] = self.still_row
        if overlap > 1 and self._margins.any():
            still = np.array([each[:, _IS_STILL] for each in covering], bool)
            for classes, beside in zip(self._margins, (still[0], still[-1]), strict=True):
                cells[np.ix_(beside & (still.sum(axis=0) == 1), np.flatnonzero(classes))] = MARGIN
        if at_rest.any():
            resting = [each[at_rest] * each[at_rest][:, [_IS_RESTING]] for each in covering]
            sums = sum(resting[1:], resting[0])
            cells[at_rest] = sums / sums[:, [_IS_RESTING]]
        return cells

    def confidence(self, state: int, mean: Floats) -> float:
        """A class has the probability that the judge would give it for a clip of these cells."""
        if state >= self._classes:
            return float(mean[_IS_STRANGE if state == self._unknown else _IS_STILL])
        support = mean[self._support] / (mean[_WEIGHT] or 1)
        return float(self._judge.probabilities(support)[state])
