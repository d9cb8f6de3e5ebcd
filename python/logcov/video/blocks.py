"""Frames gathered into blocks, which spread Python's cost, and the gaps between them."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from logcov.base.clip import Clip
from logcov.video.frames import SAME_TIME, Frames, Picture, Pixels
from logcov.video.preparing import Preparer
from logcov.video.thinning import Pace

# Judgements: enough frames to make the Python around a block cheap, in little enough memory.
_BLOCK_FRAMES = 32
_BLOCK_BYTES = 4 << 20
_BLOCK_PICTURES = 4  # These are at their full size.
_LONGEST_OVERRUN = 0.25
"""A frame held longer than this past a stretch ends with the stretch. A judgement."""

# Once glibc has freed an allocation this large, it keeps smaller ones for reuse (see mallopt(3)).
# Otherwise it returns each block to the system, and the page faults cost a third of the decoding.
np.empty(4 * _BLOCK_BYTES, np.uint8)


class Gap(NamedTuple):
    """In place of frames: nothing could be seen from `start` to `end`."""

    start: float
    end: float
    cause: str


class Lens(NamedTuple):
    """How one clip's frames are sized."""

    max_pixels: int | None = None
    zoom: Callable[[float, Pixels, Preparer], Pixels] | None = None
    """Given each frame's time, pixels and preparer, it returns the pixels to use. Where there is
    one, fast video is thinned by a Pace."""
    pictures: bool = False
    """Whether each block also holds its frames as the source stores them, in colour."""


class Gatherer:
    """Gathers the frames of the clip with this index."""

    def __init__(self, index: int, clip: Clip, lens: Lens, preparer: Preparer) -> None:
        self.index, self.preparer, self._lens = index, preparer, lens
        self.pace = Pace() if lens.zoom else None
        self.passed = 0
        self.start, self.end = clip.start or 0.0, clip.end or math.inf
        self._times: list[float] = []
        self._pixels: Pixels = np.empty(0, np.uint8)
        self._pictures: list[Picture] = []
        self.full = False

    def add(self, time: float, pixels: Pixels, picture: Picture) -> None:
        """Take the pixels that `preparer` has just made of the picture."""
        count, (_, zoom, pictures) = len(self._times), self._lens
        pixels = zoom(time, pixels, self.preparer) if zoom else pixels
        if count == 0:
            room = min(_BLOCK_FRAMES, 1 + _BLOCK_BYTES // pixels.size)
            self._pixels = np.empty((room, *pixels.shape), np.uint8)
        self._pixels[count] = pixels
        self._times.append(time)
        self._pictures += [picture] if pictures else []
        self.full = count + 1 == len(self._pixels) or len(self._pictures) == _BLOCK_PICTURES

    def flush(self, end: float) -> Iterator[tuple[int, Frames]]:
        times, self._times, self.full = self._times, [], False
        kept, self._pictures = self._pictures, []
        if times:
            end = self.end if end > self.end + _LONGEST_OVERRUN else end
            pixels, passed, self.passed = self._pixels[: len(times)], self.passed, 0
            yield self.index, Frames(pixels, np.array(times), end, pictures=kept, passed=passed)

    def gap(self, cause: str, start: float, end: float) -> Iterator[tuple[int, Gap]]:
        """Yield the part of a loss that lies in the clip."""
        start, end = max(start, self.start), min(end, self.end)
        self.pace = self.pace and Pace()
        if end > start + SAME_TIME:
            yield self.index, Gap(start, end, cause)
