"""A window that follows one actor, at a resolution chosen for its size.

It is cut at whole pixels and moves only now and then, so no picture is ever resampled. The core
aligns consecutive windows by their places, and leaves out the other actors' pixels.
"""

import math
from collections import deque
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from logcov import _core
from logcov.actors.locator import Locator
from logcov.actors.whereabouts import AWAY, LOST
from logcov.base.clip import Crop
from logcov.geometry.checks import Floats
from logcov.video.blocks import Gap
from logcov.video.frames import Frames

Box: TypeAlias = tuple[float, float, float, float]

ACTOR_PIXELS = 100
"""The length to which a larger actor is shrunk: about that of the people in Weizmann and KTH."""
# Judgements. A window's side, in lengths of the actor: most of it must be scene, from which the
# noise is measured. It is made anew when the actor has grown or shrunk by more than the slack.
_ROOM, _SLACK, _SMALLEST_SIDE = 2.6, 1.4, 64
_HALF_LIFE = 3.0
"""Seconds. A judgement: an actor that folds its arms, or curls up, keeps its window for a while."""
# Judgements: another actor that covers this share of the box spoils the view, and one that stays
# for longer than this many seconds is no passer-by, but a part of what is going on.
_SPOILING_SHARE, _PASSING_SECONDS = 0.1, 2.0


@dataclass(frozen=True)
class Windows(Frames):
    """Frames that show a part of the view."""

    places: NDArray[np.float32]
    """(n, 2 + rivals, 4) in their own pixels: the window's x, y and scale, and the actor's heading;
    then the actor's box, and each rival's. NaN is what is unknown or absent."""


def places_of(frames: Frames) -> NDArray[np.float32]:
    """Return the places of any frames. Plain ones show the whole view, at a scale of 1."""
    if isinstance(frames, Windows):
        return frames.places
    places = np.full((len(frames.times), 2, 4), np.nan, np.float32)
    places[:, 0, :3] = 0, 0, 1
    return places


class Window(NamedTuple):
    """A part of a region that has been shrunk by `factor`, in the pixels that this leaves."""

    x: int
    y: int
    width: int
    height: int
    factor: int

    @property
    def crop(self) -> Crop:
        """The same part, in the region's own pixels."""
        x, y, width, height = (each * self.factor for each in self[:4])
        return x, y, width, height

    def aimed(self, box: Box, size: tuple[int, int]) -> "Window":
        """Stay while all within the actor's reach is seen, or else centre on it.

        `size` is the region's width and height.
        """
        reach = _core.windows.REACH * max(box[2:]) / self.factor
        holds, corner, sides = True, [], []
        for axis in (0, 1):
            low, length = box[axis] / self.factor, box[axis + 2] / self.factor
            limit = max(size[axis] // self.factor, 1)
            side = min(self[axis + 2], limit)
            holds &= side == self[axis + 2] and 0 <= self[axis] <= max(low - reach, 0)
            holds &= min(low + length + reach, limit) <= self[axis] + side <= limit
            corner.append(min(max(round(low + (length - side) / 2), 0), limit - side))
            sides.append(side)
        return self if holds else Window(corner[0], corner[1], sides[0], sides[1], self.factor)


class Length:
    """An actor's greatest length of late."""

    def __init__(self) -> None:
        self.pixels = 0.0

    def update(self, box: Box, seconds: float) -> float:
        self.pixels = max(*box[2:], self.pixels * 0.5 ** (seconds / _HALF_LIFE))
        return self.pixels

    @property
    def factor(self) -> int:
        return min(max(round(self.pixels / ACTOR_PIXELS), 1), _core.image.MAX_FACTOR)


class ActorWindow:
    """Turns full-size frames of `region` into those of one actor.

    Where the actor is away they are blank, and where it is lost there is a Gap. With `in_place`,
    masks keep their size, and only lose the pixels that are not the actor's.
    """

    def __init__(
        self, locator: Locator, actor: str, region: Crop, view: tuple[int, int], in_place: bool
    ) -> None:
        self._locator, self._region, self._view, self._in_place = locator, region, view, in_place
        own = locator.actors.index(actor)
        self._order = [own, *(i for i in range(len(locator.actors)) if i != own)]
        self._cause = f"the actor {actor!r} is lost, or missing from the tracks"
        self._window = Window(0, 0, _SMALLEST_SIDE, _SMALLEST_SIDE, 1)
        self._length, self._made_for, self._time = Length(), 0.0, -math.inf
        self._shape = _SMALLEST_SIDE, _SMALLEST_SIDE
        self._covers: deque[tuple[float, float]] = deque()
        self._clear_at = -math.inf

    def push(self, frames: Frames) -> list[Frames | Gap]:
        """Take frames of the block that the locator has last seen."""
        seen = self._locator.latest
        rows = np.searchsorted(seen.times, frames.times)
        boxes, states = seen.boxes[rows][:, self._order], seen.states[rows, self._order[0]]
        # Tracks that leave the picture say nothing of it, but an actor may well leave a crop.
        states = np.where(_touch(boxes[:, 0], self._region), states, np.maximum(states, AWAY))
        states[np.isfinite(boxes[:, 0, 0]) & ~_touch(boxes[:, 0], (0, 0, *self._view))] = LOST
        boxes[..., :2] -= self._region[:2]
        self._note_covers(frames.times, boxes)
        times = [*frames.times.tolist(), frames.end]
        keys = map(self._follow, times, boxes[:, 0].tolist(), states.tolist())
        blocks: list[Frames | Gap] = []
        first = 0
        for key, run in groupby(keys):
            part = slice(first, first := first + len(list(run)))
            own = Frames(frames.pixels[part], frames.times[part], times[part.stop])
            if isinstance(key, Window):
                headings = seen.headings[rows[part], self._order[0]]
                blocks.append(self._cut(own, key, boxes[part], headings))
            else:
                lost = Gap(times[part.start], own.end, self._cause)
                blocks.append(lost if key == LOST else self._blank(own))
        return blocks

    def close(self) -> list[Frames | Gap]:
        return []

    def hidden(self, starts: Floats, ends: Floats) -> Floats:
        """Return how far a passer-by spoils each of the next segments, from 0 to 1."""
        times, shares = np.reshape(self._covers, (-1, 2)).T
        while self._covers and len(starts) and self._covers[0][0] < starts[-1]:
            self._covers.popleft()
        within = (starts[:, None] <= times) & (times <= ends[:, None])
        return np.asarray((within * shares).max(axis=1, initial=0))

    def _note_covers(self, times: Floats, boxes: NDArray[np.float32]) -> None:
        low, high = boxes[..., :2], boxes[..., :2] + boxes[..., 2:]
        sides = np.minimum(high[:, 1:], high[:, :1]) - np.maximum(low[:, 1:], low[:, :1])
        areas = np.nansum(sides.clip(0).prod(axis=2), axis=1)
        shares = areas / boxes[:, 0, 2:].prod(axis=1) / _SPOILING_SHARE
        for time, share in zip(times.tolist(), shares.tolist(), strict=True):
            if not share > 0 or self._clear_at == -math.inf:
                self._clear_at = time
            if share > 0 and time - self._clear_at <= _PASSING_SECONDS:
                self._covers.append((time, min(share, 1)))

    def _follow(self, time: float, box: Box, state: int) -> Window | int:
        if state >= AWAY:
            return state
        length = self._length.update(box, time - self._time)
        self._time, size = time, self._region[2:]
        if not self._made_for / _SLACK <= length <= self._made_for * _SLACK:
            factor = 1 if self._in_place else min(self._length.factor, *size)
            side = max(math.ceil(_ROOM * length / factor), _SMALLEST_SIDE)
            self._window, self._made_for = Window(-1, -1, side, side, factor), length
        self._window = self._window.aimed(box, size)
        return self._window

    def _cut(
        self,
        frames: Frames,
        window: Window,
        boxes: NDArray[np.float32],
        headings: NDArray[np.float32],
    ) -> Frames:
        x, y, width, height = window.crop
        inside = np.s_[:, y : y + height, x : x + width]
        pixels = frames.pixels[inside]
        if window.factor > 1:
            pixels = np.stack([_core.image.shrink(each, window.factor, False) for each in pixels])
        near = np.r_[True, _touch(boxes[:, 1:], window.crop).any(axis=0)]
        places = np.empty((len(pixels), 1 + near.sum(), 4), np.float32)
        places[:, 0, :3], places[:, 0, 3] = (window.x, window.y, window.factor), headings
        places[:, 1:] = (boxes[:, near] - (x, y, 0, 0)) / window.factor
        if self._in_place:
            masks = np.zeros(frames.pixels.shape, np.uint8)
            masks[inside] = _core.windows.isolate(pixels, places)
            return Frames(masks, frames.times, frames.end)
        self._shape = window.height, window.width
        return Windows(pixels, frames.times, frames.end, places)

    def _blank(self, frames: Frames) -> Frames:
        if self._in_place:
            return Frames(np.zeros(frames.pixels.shape, np.uint8), frames.times, frames.end)
        places = places_of(frames)
        places[:, 0, 2] = 0  # At a scale of its own, so that leaving is not taken for motion.
        pixels = np.zeros((len(places), *self._shape), np.uint8)
        return Windows(pixels, frames.times, frames.end, places)


def _touch(boxes: NDArray[np.float32], region: Crop) -> NDArray[np.bool_]:
    """Return which boxes reach into the region."""
    corner, size = boxes[..., :2] - region[:2], boxes[..., 2:]
    return np.asarray(((corner + size > 0) & (corner < region[2:])).all(axis=-1))
