"""How unlike the examples a segment is.

The constants were tuned together, with classes left out of Weizmann and KTH (docs/accuracy.md).
"""

import numpy as np

from logcov.geometry.checks import Floats
from logcov.learning.training import Codes

NEIGHBOURS = 5
"""The nearest landmarks, which show how thinly the examples lie there."""
LEAST_DISTANCE, SHARED_REACH = 1.0, 0.2
"""A held-out segment counts as at least this far from the examples, and a class's usual distance is
drawn this far towards that of all classes."""
LEAST_MISFIT = 0.15
"""Far from every example, scores can still be a pure class's by chance."""
LEAST_HELD_OUT_MISFIT = 0.35
"""Otherwise an easy set would learn an unknown threshold that the slightest difference crosses."""
MARGIN = 1.05
"""It lowers the threshold, to where as many new actions are found as in version 1."""
_NONE = 1e12


class Remoteness:
    """Measures the distance to the nearest landmark. `among` has the squares between them.

    With `neighbours` it allows for where they lie thinly, as they do for an actor half in view.
    """

    def __init__(self, among: Floats, folds: Codes, neighbours: int) -> None:
        self._folds, self._neighbours = folds, min(neighbours, len(folds))
        elsewhere = among.min(axis=1, where=folds[:, None] != folds, initial=_NONE)
        self._spacing = np.maximum(np.sqrt(elsewhere), LEAST_DISTANCE)

    def __call__(self, squares: Floats, without: int | None = None) -> Floats:
        """`without` is a fold whose landmarks do not count, unless there are no others."""
        if without is not None:
            squares, own = np.maximum(squares, LEAST_DISTANCE**2), self._folds == without
            squares = squares if own.all() else np.where(own, _NONE, squares)
        distances: Floats = np.sqrt(squares.min(axis=1))
        if not self._neighbours:
            return distances
        nearest = np.argpartition(squares, self._neighbours - 1, axis=1)[:, : self._neighbours]
        return np.asarray(distances / np.sqrt(self._spacing[nearest].mean(axis=1)))


def reach(distances: Floats, classes: Codes, class_count: int) -> Floats:
    """Return how far a held-out example of each class usually lies from the others."""
    present = np.unique(classes)
    medians = np.array([np.median(distances[classes == code]) for code in present])
    usual = np.full(class_count, medians.mean())
    usual[present] += (1 - SHARED_REACH) * (medians - medians.mean())
    return usual


def novelty(scores: Floats, distances: Floats, held_out: bool, version: int) -> Floats:
    """Motion is new if it is far from every example, and no class scores as a pure one would."""
    least, classes = LEAST_HELD_OUT_MISFIT if held_out else LEAST_MISFIT, scores.shape[1]
    if version == 1:  # A stored threshold is for the measure that it was fitted to.
        pure = (np.arange(classes) == scores.argmax(axis=1)[:, None]) - 1 / classes
        misfit = np.linalg.norm(scores - pure, axis=1)
        return np.asarray(distances * np.sqrt(np.maximum(misfit, least)))
    shortfall = np.maximum(1 - 1 / classes - scores.max(axis=1), least)
    return np.asarray(distances * shortfall**0.25 / (MARGIN if held_out else 1))
