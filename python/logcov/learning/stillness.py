"""Which segments, clips and classes are still."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from logcov.learning.training import Codes, Training
from logcov.segments.segments import Segments

MOST_MOVING = 0.25
"""The share of a still clip's segments that may move. A judgement: a resting animal twitches, but
a brief action in a long clip is still an action."""


def moving(segments: Segments) -> NDArray[np.bool_]:
    """Return the rows that the first block saw. In the others only a posture was seen."""
    return segments.counts > 0


def is_still(moves: Any, rows: Any) -> NDArray[np.bool_]:
    """Return whether clips are still, given how many of their rows move."""
    return np.asarray(moves <= MOST_MOVING * rows)


def mostly(still_clips: NDArray[np.bool_], classes: Codes) -> NDArray[np.bool_]:
    """A class is still if most of its clips are."""
    return np.asarray(2 * np.bincount(classes, still_clips) > np.bincount(classes))


def still_classes(training: Training) -> NDArray[np.bool_]:
    moves = np.bincount(training.owners, moving(training.segments))
    return mostly(is_still(moves, np.bincount(training.owners)), training.clip_classes)


def taught(training: Training, still: NDArray[np.bool_]) -> tuple[NDArray[np.bool_], ...]:
    """Return the rows that move, and those that show the posture of one of the `still` classes."""
    moves, blocks = moving(training.segments), list(training.segments.blocks.values())
    posed = blocks[1].counts > 0 if len(blocks) > 1 else moves
    return moves, ~moves & posed & still[training.classes]


def least_change(training: Training) -> float:
    """A silhouette is still if it changes far less than the calmest class, which may be 0."""
    changes, classes = training.segments.changes, training.classes
    calmest = min(np.median(changes[classes == c]) for c in range(training.class_count))
    return float(calmest) * training.segments.descriptor.lead.still_share
