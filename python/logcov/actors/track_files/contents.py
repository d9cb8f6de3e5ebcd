"""What a file of tracks holds, before it is fitted to its video."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from logcov.actors.arenas import MAX_ACTORS
from logcov.actors.tracks import Samples
from logcov.base import values
from logcov.base.errors import LogcovError
from logcov.base.long_tables import Block
from logcov.base.sheets import too_many

LONE_ACTOR = "1"
"""The name of an actor that the file does not name, as `logcov.track` would name it."""


@dataclass(frozen=True)
class Contents:
    actors: dict[str, Samples]
    counts_frames: bool = True
    """Whether the samples' times are frame numbers, from 0."""
    every_frame: bool = False
    """Whether the format has a row for each of the video's frames, even an empty one."""
    size: tuple[int, int] | None = None
    fps: float | None = None
    frames: int | None = None


def frame_numbers(block: Block, column: int, first: int = 0) -> NDArray[np.float64]:
    """Return a column of frames that count from `first`, counted from 0."""
    frames = block.numbers([column])[:, 0] - first
    block.refuse(~(frames >= 0) | (frames % 1 > 0), f"needs a whole frame number, from {first}")
    return frames


def by_actor(
    blocks: Iterable[tuple[list[str], NDArray[np.float64], NDArray[np.float64]]],
) -> Iterator[tuple[str, NDArray[np.float64], NDArray[np.float32]]]:
    """Gather rows of names, times and numbers into each actor's, in the order of time."""
    times: dict[str, list[NDArray[np.float64]]] = defaultdict(list)
    numbers: dict[str, list[NDArray[np.float32]]] = defaultdict(list)
    for names, when, what in blocks:
        codes = {text: code for code, text in enumerate(dict.fromkeys(names))}
        coded = np.array([codes[text] for text in names])
        for text, code in codes.items():
            name, own = actor_name(text), coded == code
            times[name].append(when[own])
            numbers[name].append(what[own].astype(np.float32))
            if len(times) > MAX_ACTORS:
                raise too_many(MAX_ACTORS, "actors")
    for name in list(times):
        when = np.concatenate(times.pop(name))
        order = np.argsort(when)
        yield name, when[order], np.concatenate(numbers.pop(name))[order]


def require_distinct(name: str, times: NDArray[np.float64], place: str) -> None:
    """`times` are in order, and `place` has a {} for one of them."""
    if len(twice := times[1:][np.diff(times) == 0]):
        raise LogcovError(f"the actor {name!r} has two rows {place.format(f'{twice[0]:.10g}')}")


def actor_name(text: str) -> str:
    if "\ufffd" in text:
        raise LogcovError(f"the name {text!r} is not in UTF-8. Save the file as CSV UTF-8")
    return values.name(text)
