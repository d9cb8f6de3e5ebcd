"""Which segments, clips and classes are still."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from logcov.base.times import TICKS_PER_SECOND
from logcov.geometry.checks import Floats
from logcov.learning.training import Training
from logcov.segments.segments import Segments

MOST_MOVING = 0.25
"""The share of a still clip's segments that may move. A judgement: a resting animal twitches."""
LONGEST_TWITCH, TWITCH_SHARE = 0.5, 0.025
"""Unbroken motion that lasts over so many seconds, and this share of its clip, is an action.
Judgements: a fall takes about a second, and an animal that rests for minutes shifts for as long."""
LOOSE_MARK = 0.3
"""The seconds at each end of a clip that may belong to the behaviour beside it. A judgement."""
OFTEN = 0.5
"""A still class that moves for this share of its time has its full weight there. A judgement."""
PAUSES = 0.1
"""A class pauses if nothing moves for this share of its time. A judgement."""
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
    """Return whether stretches are mostly at rest, given how many of their rows move."""
    return np.asarray(moves <= MOST_MOVING * rows)


def holds_action(acts: NDArray[np.bool_], start: Floats) -> bool:
    """Return whether a clip shows more than twitches, however long it rests before and after."""
    if not acts.any():
        return False
    inside = acts & (start > start[0] + LOOSE_MARK) & (start < start[-1] - LOOSE_MARK)
    edges = np.flatnonzero(np.diff(inside, prepend=False, append=False))
    longest = (start[edges[1::2] - 1] - start[edges[::2]]).max(initial=0)
    return bool(longest > max(LONGEST_TWITCH, TWITCH_SHARE * (start[-1] - start[0])))


def keeps_still(acts: NDArray[np.bool_], start: Floats) -> bool:
    """Return whether a clip is still, given which of its rows act."""
    return bool(is_still(acts.sum(), len(acts))) and not holds_action(acts, start)


def posture_decides(moves: NDArray[np.bool_], rests: NDArray[np.bool_], acts: bool) -> bool:
    """Return whether a clip is named by its rows at rest. `acts` is from `holds_action`."""
    return not moves.any() or (not acts and bool(is_still(moves.sum(), (moves | rests).sum())))


def still_clips(training: Training) -> NDArray[np.bool_]:
    """Return `keeps_still` for each clip, without a look at those that mostly move."""
    acts, start, owners = acting(training.segments), training.segments.start, training.owners
    still = is_still(np.bincount(owners, acts), np.bincount(owners))
    for clip in np.flatnonzero(still):
        rows = slice(*np.searchsorted(owners, [clip, clip + 1]))
        still[clip] = keeps_still(acts[rows], start[rows])
    return still


def still_classes(training: Training) -> NDArray[np.bool_]:
    """A class is still if most of its clips are.

    One that always stirs says nothing of what it is to keep still, and is not one.
    """
    classes = training.clip_classes
    stops = np.bincount(training.classes, ~moving(training.segments)) > 0
    return stops & (2 * np.bincount(classes, still_clips(training)) > np.bincount(classes))


def pausing(training: Training) -> NDArray[np.bool_]:
    """Return the classes that are not still, and yet pause.

    There are none if some class's pauses were left out, as those between marks are. Any pause
    would then speak against that class.
    """
    of, classes = training.segments, training.classes
    rests = np.bincount(classes, ~moving(of) * training.weights) * training.class_count
    seen = np.bincount(training.owners) * of.descriptor.step / TICKS_PER_SECOND + 2 * LOOSE_MARK
    unseen = 1 - seen / np.maximum(np.ptp(training.spans, axis=1), seen)
    gaps = np.bincount(training.clip_classes, unseen) / np.bincount(training.clip_classes)
    left_out = (rests == 0) & (gaps > PAUSES)
    return np.asarray((rests > PAUSES) & ~still_classes(training) & ~left_out.any())


def taught(training: Training, still: NDArray[np.bool_]) -> tuple[NDArray[np.bool_], ...]:
    """Return the rows that move, and those that show the posture of one of the `still` classes."""
    of = training.segments
    return moving(of), ~acting(of) & (_figure(of) > 0) & still[training.classes]


def weights_in_motion(training: Training, still: NDArray[np.bool_]) -> Floats:
    """Return each class's weight where something moves: less if it is `still`, and seldom does.

    Otherwise the few steps at the loose ends of its marks would count as much as all the walks.
    """
    shares = np.bincount(training.classes, moving(training.segments) * training.weights)
    return np.where(still, np.minimum(shares * len(still) / OFTEN, 1), 1)


def least_change(training: Training) -> float:
    """A silhouette is still if it changes far less than the calmest class, which may be 0."""
    changes, classes = training.segments.changes, training.classes
    calmest = min(np.median(changes[classes == c]) for c in range(training.class_count))
    return float(calmest) * training.segments.descriptor.lead.still_share


def _figure(segments: Segments) -> Floats:
    """Return the pixels of the second block, which sees the actor whether or not it moves."""
    blocks = list(segments.blocks.values())
    return blocks[1].counts if len(blocks) > 1 else np.zeros(len(segments))
