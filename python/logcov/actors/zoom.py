"""A closer look at a lone small actor, which would be lost when a large view is shrunk."""

import math
from collections import deque

import numpy as np

from logcov import _core
from logcov.actors.windows import Box, Length, Window, Windows
from logcov.base.clip import Crop
from logcov.video.blocks import Gap
from logcov.video.frames import Frames, Pixels
from logcov.video.preparing import Preparer

# Judgements. The zoom begins when all that moves has been this short, in pixels of the shrunken
# view, for a few frames. It ends at a length at which the whole view describes an actor well.
_SMALL, _LARGE, _SIGHTINGS = 36, 56, 3
_DOZE = 0.5
"""Seconds between looks while a large actor moves, so that ordinary video costs no more."""
_SHORTEST_INTERVAL = 0.026
"""Seconds. The describer thins faster video to this too."""


class Zoom:
    """Replaces each shrunken frame of `region` by one of the same size, closer to what changes.

    It uses no later frame, so a stream gets what a file gets. It does nothing while anything large
    moves, the camera included.
    """

    def __init__(self, region: Crop) -> None:
        self._region, self._finder, self._length = region, _core.windows.ChangeFinder(), Length()
        self._window: Window | None = None
        self._due, self._time, self._sightings = -math.inf, -math.inf, 0
        self._places: deque[tuple[float, float, float, float]] = deque()

    def __call__(self, time: float, pixels: Pixels, preparer: Preparer) -> Pixels:
        """Take the frame that `preparer` has just made."""
        height, width = pixels.shape
        factor = max(self._region[2:]) // max(width, height)
        if time >= self._due:
            self._due = time + _SHORTEST_INTERVAL
            if found := self._finder.push(pixels[None], [time]):
                x, y, across, down = (each * factor for each in found)
                self._follow(time, (x, y, across, down), Window(0, 0, width, height, factor))
        if (window := self._window) is None:
            return pixels
        self._places.append((time, window.x, window.y, window.factor / factor))
        x, y, across, down = window.crop
        crop = self._region[0] + x, self._region[1] + y, across, down
        return preparer.closer(crop, pixels.size)

    def push(self, frames: Frames) -> list[Frames | Gap]:
        """Give the frames that it has made their places."""
        if not self._places or self._places[0][0] > frames.times[-1]:
            return [frames]
        places = np.full((len(frames.times), 2, 4), np.nan, np.float32)
        places[:, 0, :3] = 0, 0, 1
        while self._places and self._places[0][0] <= frames.times[-1]:
            time, *place = self._places.popleft()
            places[frames.times == time, 0, :3] = place
        return [Windows(frames.pixels, frames.times, frames.end, places)]

    def close(self) -> list[Frames | Gap]:
        return []

    def _follow(self, time: float, box: Box, whole: Window) -> None:
        # A pause is no sign that the actor has become smaller.
        length = self._length.update(box, min(time - self._time, 2 * _DOZE)) / whole.factor
        self._time, self._sightings = time, self._sightings + 1 if length <= _SMALL else 0
        factor = min(self._length.factor, whole.factor - 1)
        if length > _LARGE:
            if max(box[2:]) / whole.factor > _LARGE:
                self._due, self._finder = time + _DOZE, _core.windows.ChangeFinder()
            self._window = None
        elif self._window or self._sightings >= _SIGHTINGS:
            if self._window is None or factor > self._window.factor:
                self._window = whole._replace(x=-1, factor=factor)
            self._window = self._window.aimed(box, self._region[2:])
