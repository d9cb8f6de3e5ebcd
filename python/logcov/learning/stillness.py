"""Which segments, clips and classes are still."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from logcov.geometry.checks import Floats
from logcov.learning.training import Codes, Training
from logcov.segments.segments import Segments

MOST_MOVING = 0.25
"""The share of a still clip's segments that may move. A judgement: a resting animal twitches, but
a brief action in a long clip is still an action."""
STIRRING_PART, STIRRING_CHANGE = 0.15, 0.65
"""The limits of stirring: the part of the actor whose motion lasts, and the share of the motion
that does. Three in four standing flies are within both. A waving arm is as small, but over 0.8."""


def moving(segments: Segments) -> NDArray[np.bool_]:
    """Return the rows that the first block saw. In the others only a posture was seen."""
    return segments.counts > 0


def acting(segments: Segments) -> NDArray[np.bool_]:
    """Return the rows that do more than stir."""
    return moving(segments) & ~stirs(segments.counts, segments.changes, _figure(segments))


def stirs(counts: Floats, changes: Floats, figure: Floats) -> NDArray[np.bool_]:
    """Return where little of the `figure`'s pixels moves, and that little in no one way."""
    return (counts * changes < STIRRING_PART * figure) & (changes < STIRRING_CHANGE)


def is_still(moves: Any, rows: Any) -> NDArray[np.bool_]:
    """Return whether clips are still, given how many of their rows act."""
    return np.asarray(moves <= MOST_MOVING * rows)


def mostly(still_clips: NDArray[np.bool_], classes: Codes) -> NDArray[np.bool_]:
    """A class is still if most of its clips are."""
    return np.asarray(2 * np.bincount(classes, still_clips) > np.bincount(classes))


def still_classes(training: Training) -> NDArray[np.bool_]:
    """A class that always stirs says nothing of what it is to keep still, and is not one."""
    acts = np.bincount(training.owners, acting(training.segments))
    stops = np.bincount(training.classes, ~moving(training.segments)) > 0
    return mostly(is_still(acts, np.bincount(training.owners)), training.clip_classes) & stops


def taught(training: Training, still: NDArray[np.bool_]) -> tuple[NDArray[np.bool_], ...]:
    """Return the rows that move, and those that show the posture of one of the `still` classes."""
    of = training.segments
    return moving(of), ~acting(of) & (_figure(of) > 0) & still[training.classes]


def least_change(training: Training) -> float:
    """A silhouette is still if it changes far less than the calmest class, which may be 0."""
    changes, classes = training.segments.changes, training.classes
    calmest = min(np.median(changes[classes == c]) for c in range(training.class_count))
    return float(calmest) * training.segments.descriptor.lead.still_share


def _figure(segments: Segments) -> Floats:
    """Return the pixels of the second block, which sees the actor whether or not it moves."""
    blocks = list(segments.blocks.values())
    return blocks[1].counts if len(blocks) > 1 else np.zeros(len(segments))
