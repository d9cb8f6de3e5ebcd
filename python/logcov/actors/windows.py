"""One actor's frames, cut out of the view by a window that follows it.

The core places the window, aligns consecutive ones, and leaves out the other actors' pixels.
"""

from dataclasses import dataclass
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
from logcov.video.planes import planes_of

Box: TypeAlias = tuple[float, float, float, float]
Length: TypeAlias = _core.windows.Length

_FIRST_BLANK = 64, 64  # A judgement: any size would do.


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


class ActorWindow:
    """Turns full-size frames of `region` into those of one actor.

    Where the actor is away they are blank, and where it is lost there is a Gap. With `in_place`,
    masks keep their size, and only lose the pixels that are not the actor's.
    """

    def __init__(
        self, locator: Locator, actor: str, region: Crop, view: tuple[int, int], in_place: bool
    ) -> None:
        self._locator, self._in_place, self._shape = locator, in_place, _FIRST_BLANK
        self._framer = _core.windows.Framer(locator.actors.index(actor), region, view, not in_place)
        self._cause = f"the actor {actor!r} is lost, or missing from the tracks"

    def push(self, frames: Frames) -> list[Frames | Gap]:
        """Take frames of the block that the locator has last seen."""
        seen, times, first = self._locator.latest, [*frames.times.tolist(), frames.end], 0
        row = seen.times.searchsorted(times[0])
        stays = self._framer.push(*(each[row : row + len(frames.times)] for each in seen))
        blocks: list[Frames | Gap] = []
        for stop, state, window, places in stays:
            own = Frames(frames.pixels[first:stop], frames.times[first:stop], times[stop])
            if state == LOST:
                blocks.append(Gap(times[first], own.end, self._cause))
            else:
                blocks.append(
                    self._blank(own) if state == AWAY else self._cut(own, Window(*window), places)
                )
            first = stop
        return blocks

    def close(self) -> list[Frames | Gap]:
        return []

    def hidden(self, starts: Floats, ends: Floats) -> Floats:
        """Return how far a passer-by spoils each of the next segments, from 0 to 1."""
        return np.fromiter(map(self._framer.hidden, starts.tolist(), ends.tolist()), float)

    def _cut(self, frames: Frames, window: Window, places: NDArray[np.float32]) -> Frames:
        x, y, width, height = window.crop
        inside = np.s_[:, y : y + height, x : x + width]
        pixels = np.asarray(frames.pixels[inside])
        if window.factor > 1:
            pixels = _core.windows.gather(*planes_of(pixels), window.factor)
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
