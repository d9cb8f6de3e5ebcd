"""Frames gathered into blocks, which spread Python's cost, and the gaps between them."""

import math
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple, cast

import numpy as np

from logcov.base.clip import Clip, Crop
from logcov.video.frames import SAME_TIME, Frames, Picture, Pixels
from logcov.video.planes import Planes
from logcov.video.preparing import Preparer
from logcov.video.thinning import Pace

# Judgements: enough frames to make the Python around a block cheap, in little enough memory.
_BLOCK_FRAMES = 32
_BLOCK_BYTES = 4 << 20
_LENT_BYTES = 24 << 20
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
    lends: bool = False
    """Whether a block's pixels may be `Planes`, because only parts of them will be read. With a
    zoom, a block may have only its pictures, which the caller takes to the zoom."""


class Gatherer:
    """Gathers the frames of the clip with this index."""

    def __init__(self, index: int, clip: Clip, lens: Lens, preparer: Preparer) -> None:
        self.indices, self.preparer, self._lens = [index], preparer, lens
        self.pace = Pace() if lens.zoom else None
        self.passed = 0
        self.start, self.end = clip.start or 0.0, clip.end or math.inf
        self._times: list[float] = []
        self._pixels: Pixels = np.empty(0, np.uint8)
        self._pictures: list[Picture] = []
        self.full = False

    def add(self, time: float, picture: Picture, prepared: dict[Preparer, Pixels]) -> None:
        """`prepared` holds what has been made of this picture so far."""
        preparer, count, zoom = self.preparer, len(self._times), self._lens.zoom
        if preparer not in prepared:
            prepared[preparer] = preparer.prepare(picture)
        pixels = zoom(time, prepared[preparer], preparer) if zoom else prepared[preparer]
        if count == 0:
            room = min(_BLOCK_FRAMES, 1 + _BLOCK_BYTES // pixels.size)
            self._pixels = np.empty((room, *pixels.shape), np.uint8)
        self._pixels[count] = pixels
        self._note(time, picture, len(self._pixels))

    def _note(self, time: float, picture: Picture, room: int) -> None:
        self._times.append(time)
        if self._lens.pictures:
            self._pictures.append(picture)
            room = min(room, _BLOCK_PICTURES)
        self.full = len(self._times) == room

    def flush(self, end: float) -> Iterator[tuple[int, Frames]]:
        times, self._times, self.full = self._times, [], False
        kept, self._pictures = self._pictures, []
        if times:
            end = self.end if end > self.end + _LONGEST_OVERRUN else end
            stamps, passed, self.passed = np.array(times), self.passed, 0
            for index, pixels in self._handed_over(len(times)):
                yield index, Frames(pixels, stamps, end, pictures=kept, passed=passed)

    def _handed_over(self, count: int) -> Iterator[tuple[int, Pixels]]:
        yield self.indices[0], self._pixels[:count]

    def gap(self, cause: str, start: float, end: float) -> Iterator[tuple[int, Gap]]:
        """Yield the part of a loss that lies in the clip."""
        start, end = max(start, self.start), min(end, self.end)
        self.pace = self.pace and Pace()
        if end > start + SAME_TIME:
            yield from ((index, Gap(start, end, cause)) for index in self.indices)


class Holder(Gatherer):
    """Holds the decoder's own pictures and prepares none, so that this thread only decodes."""

    def __init__(self, index: int, clip: Clip, lens: Lens, preparer: Preparer, area: int) -> None:
        super().__init__(index, clip, lens, preparer)
        self._room = min(_BLOCK_FRAMES, 1 + _LENT_BYTES // area)

    def add(self, time: float, picture: Picture, prepared: dict[Preparer, Pixels]) -> None:
        self._times.append(time)
        self._pictures.append(picture)
        self.full = len(self._times) == self._room


class Lender(Gatherer):
    """Holds the decoder's own frames of a whole view, for the regions that need no shrinking.

    They share the stretch of `clip`. Each is cut out a block at a time, or only where it is read.
    """

    def __init__(
        self, regions: Mapping[int, tuple[Crop, Lens]], clip: Clip, preparer: Preparer
    ) -> None:
        pictures = any(lens.pictures for _, lens in regions.values())
        super().__init__(0, clip, Lens(pictures=pictures), preparer)
        self.indices, self._regions = list(regions), regions
        self._lent: list[tuple[Pixels, bool]] = []

    def add(self, time: float, picture: Picture, prepared: dict[Preparer, Pixels]) -> None:
        lent = self.preparer.lend(picture) or (self.preparer.prepare(picture), False)
        if not self._lent:
            self._room = min(_BLOCK_FRAMES, 1 + _LENT_BYTES // lent[0].size)
        self._lent.append(lent)
        self._note(time, picture, self._room)

    def _handed_over(self, count: int) -> Iterator[tuple[int, Pixels]]:
        whole, self._lent = Planes(*zip(*self._lent, strict=True)), []
        for index, ((x, y, width, height), lens) in self._regions.items():
            fills = (height, width) == whole.shape[1:]
            part = whole if fills else whole[:, y : y + height, x : x + width]
            yield index, cast(Pixels, part) if lens.lends else np.asarray(part)
