"""Where each actor is in some frames, and when two may have been taken for each other."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class State(IntEnum):
    """What is known of an actor in a frame. The core uses the same numbers."""

    SEEN = 0
    DOUBTFUL = 1
    """Seen, but in a contact after which it may have another's name."""
    AWAY = 2
    """It has left the view, or has not come yet."""
    LOST = 3
    """Nothing is known, which must never pass for stillness."""


SEEN, DOUBTFUL, AWAY, LOST = State


class Whereabouts(NamedTuple):
    """Where A actors are in n frames."""

    times: NDArray[np.float64]
    boxes: NDArray[np.float32]
    """(n, A, 4): x, y, width and height in displayed pixels of the whole view. NaN if absent."""
    headings: NDArray[np.float32]
    """(n, A): radians, clockwise on the screen from the x axis. NaN if unknown."""
    states: NDArray[np.uint8]
    """(n, A): each a `State`."""

    @staticmethod
    def lost(times: NDArray[np.float64], actors: int) -> "Whereabouts":
        shape = len(times), actors
        boxes, headings = (np.full(each, np.nan, np.float32) for each in ((*shape, 4), shape))
        return Whereabouts(times, boxes, headings, np.full(shape, LOST, np.uint8))


class Doubt(NamedTuple):
    """A stretch, in seconds, after which these actors may have each other's names."""

    start: float
    end: float
    actors: tuple[str, ...]


_SAME_CONTACT = 1.0
"""Seconds within which two doubts of one actor count as one. A judgement: a user checks both in
the same look."""


def note_doubts(doubts: list[Doubt], actors: Sequence[str], seen: Whereabouts) -> None:
    """Extend `doubts`, which are in the order of their ends, by the frames that follow them."""
    doubtful = seen.states == DOUBTFUL
    for frame in np.flatnonzero(doubtful.any(axis=1)):
        time = float(seen.times[frame])
        for group in _neighbours(np.flatnonzero(doubtful[frame]), seen.boxes[frame]):
            start, names = time, {actors[i] for i in group}
            for i in range(len(doubts) - 1, -1, -1):
                if doubts[i].end < time - _SAME_CONTACT:
                    break
                if names.intersection(doubts[i].actors):
                    start, names = min(start, doubts[i].start), names.union(doubts.pop(i).actors)
            doubts.append(Doubt(start, time, tuple(sorted(names, key=actors.index))))


def _neighbours(members: NDArray[np.intp], boxes: NDArray[np.float32]) -> list[list[int]]:
    """Pair each member with the nearest other one."""
    if len(members) <= 2:
        return [members.tolist()]
    centres = boxes[members, :2] + boxes[members, 2:] / 2
    distances = np.linalg.norm(centres[:, None] - centres, axis=2)
    np.fill_diagonal(distances, np.inf)
    return np.column_stack([members, members[distances.argmin(axis=1)]]).tolist()  # type: ignore[no-any-return]
