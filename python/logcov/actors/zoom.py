"""A closer look at a lone small actor, which would be lost when a large view is shrunk."""

import math
from collections import deque

from logcov import _core
from logcov.actors.windows import Box, Length, Window, Windows, places_of
from logcov.base.clip import Crop
from logcov.video.blocks import Gap
from logcov.video.frames import Frames, Pixels
from logcov.video.preparing import Preparer

# Lengths of all that moves, in pixels of the shrunken view. In Weizmann's waving, enlarged, an
# ordinary actor's arm is from 24 to 44. So between the two, only what travels is a small actor.
_SMALL, _LARGE = 24, 56
# Judgements: the frames in a row that begin a zoom, and that end one. A codec scatters its noise
# over the whole view for a few frames at a time.
_TO_BEGIN, _TO_END = 3, 6
_DOZE = 0.5
"""Seconds between looks while a large actor moves, so that ordinary video costs no more."""


class Zoom:
    """Replaces each shrunken frame of `region` by one of the same size, closer to what changes.

    It uses no later frame, so a stream gets what a file gets. It does nothing while anything large
    moves, the camera included.
    """

    def __init__(self, region: Crop) -> None:
        self._region, self._finder, self._length = region, _core.windows.ChangeFinder(), Length()
        self._window: Window | None = None
        self._due = self._time = -math.inf
        self._small = self._large = 0
        self._start: Box | None = None
        self._places: deque[tuple[float, float, float, float]] = deque()

    def __call__(self, time: float, pixels: Pixels, preparer: Preparer) -> Pixels:
        """Take the frame that `preparer` has just made."""
        height, width = pixels.shape
        factor = max(self._region[2:]) // max(width, height)
        if time >= self._due and (found := self._finder.push(pixels[None], [time])):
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
        places = places_of(frames)
        while self._places and self._places[0][0] <= frames.times[-1]:
            time, *place = self._places.popleft()
            places[frames.times == time, 0, :3] = place
        return [Windows(frames.pixels, frames.times, frames.end, places)]

    def close(self) -> list[Frames | Gap]:
        return []

    def _follow(self, time: float, box: Box, whole: Window) -> None:
        self._large = self._large + 1 if max(box[2:]) > _LARGE * whole.factor else 0
        if 0 < self._large < _TO_END:
            self._small = 0
            return
        # A pause is no sign that the actor has become smaller.
        length = self._length.update(box, min(time - self._time, 2 * _DOZE))
        self._time, self._start = time, self._start or box
        if self._large:
            self._due, self._finder = time + _DOZE, _core.windows.ChangeFinder()
        if length > _LARGE * whole.factor:
            self._window, self._start, self._small = None, None, 0
            return
        travelled = math.dist(box[:2], self._start[:2]) > 1.5 * length
        self._small = self._small + 1 if travelled or length <= _SMALL * whole.factor else 0
        if self._window or self._small >= _TO_BEGIN:
            factor = min(self._length.factor, whole.factor - 1)
            if self._window is None or factor > self._window.factor:
                self._window = whole._replace(x=-1, factor=factor)
            self._window = self._window.aimed(box, self._region[2:])
