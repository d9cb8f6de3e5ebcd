"""Arrays and .npy files."""

import math
import os
from collections.abc import Iterator
from pathlib import Path
from threading import RLock
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.typing import NDArray

from logcov import _core
from logcov.base.clip import Crop
from logcov.base.errors import LogcovError
from logcov.video.frames import DEFAULT_FPS, SAME_TIME, Frames, Mode, Picture
from logcov.video.geometry import UPRIGHT, Fit
from logcov.video.levels import checked_frame

# Judgements: blocks long enough to spread Python's cost, and short enough for Ctrl-C to be prompt.
_BLOCK_BYTES = 4 << 20
_MASK_BLOCK_BYTES = 64 << 20  # the core gets through these in 15 ms
_BLOCK_FRAMES = 32
_AS_THEY_ARE = {"mask": "?B", "grey": "B", "colour": ""}
"""The types of the values that need no change, by NumPy's letters for bool and uint8."""

# NumPy parses the header with `ast`, which in Python 3.11 fails if two threads are in it at once.
_PARSING = RLock()
if hasattr(os, "register_at_fork"):  # a child must not inherit it from a thread that it lacks
    os.register_at_fork(
        before=_PARSING.acquire, after_in_parent=_PARSING.release, after_in_child=_PARSING.release
    )


def load_array(path: Path) -> NDArray[Any]:
    """Map a .npy file into memory. This never unpickles."""
    try:
        with _PARSING:
            return np.asarray(np.lib.format.open_memmap(path, mode="r"))
    except (ValueError, OverflowError, SyntaxError, TypeError, TokenError) as error:
        raise LogcovError(f"cut, damaged or not a .npy file of numbers ({error})") from None


class ArrayReader:
    """Frames at a fixed rate, from (frames, height, width[, 3]) values."""

    seekable = True
    own_fps = None

    def __init__(self, source: NDArray[Any] | Path, fps: float | None) -> None:
        self._source, self._fps = source, fps or DEFAULT_FPS
        array = self._array()
        one_picture = (
            array.shape[2:] in ((3,), (4,)) and array.shape[1] > 16 and array.dtype != bool
        )
        if array.ndim < 3 or array.shape[3:] not in ((), (1,), (3,), (4,)) or one_picture:
            raise LogcovError(
                f"the shape must be (frames, height, width) or (frames, height, width, 3), "
                f"not {array.shape}"
            )
        if len(array) == 0:
            raise LogcovError("it has no frames")
        self.frame = checked_frame(array[0])
        self.first = Picture(self.frame)
        self._count = len(array)
        self.duration = self.end = self._count / self._fps

    def pictures(self, start: float) -> Iterator[tuple[float, Picture]]:
        for first, block in self._blocks(start, self.end, _BLOCK_BYTES):
            for index, frame in enumerate(block, first):
                yield index / self._fps, Picture(frame)

    def frame_times(self) -> NDArray[np.float64]:
        return _core.covariance.frame_times(0, self._count, self._fps)

    def region_to_borrow(
        self, mode: Mode, crop: Crop | None, max_pixels: int | None
    ) -> tuple[slice, ...] | None:
        """Return the rows and columns that are wanted, if the frames need no other change."""
        frame = self.frame
        if frame.ndim != 2 or frame.dtype.char not in _AS_THEY_ARE[mode]:
            return None
        if not crop and frame.size <= (max_pixels or frame.size):
            return ()
        size = frame.shape[1], frame.shape[0]
        fit = Fit(size, UPRIGHT, size, crop, max_pixels)
        return None if fit.resamples else fit.region

    def borrow(
        self, mode: Mode, start: float = 0.0, end: float = math.inf, region: tuple[slice, ...] = ()
    ) -> Iterator[Frames]:
        """Yield one-byte frames as they are, copying them only if their rows have gaps."""
        free = isinstance(self._source, np.ndarray) and self.frame.strides[1] == 1
        size = _MASK_BLOCK_BYTES if free and mode == "mask" else _BLOCK_BYTES
        for first, block in self._blocks(start, end, size):
            pixels = (block[:, *region] if region else block).view(np.uint8)
            pixels = pixels[..., 0] if pixels.ndim == 4 else pixels
            if pixels.strides[2] != 1:
                pixels = np.ascontiguousarray(pixels)
            last = first + len(pixels)
            yield Frames(
                pixels, _core.covariance.frame_times(first, last, self._fps), last / self._fps
            )

    def close(self) -> None:
        """Nothing stays open: a file's mapping ends with the last view of it."""

    def _blocks(self, start: float, end: float, size: int) -> Iterator[tuple[int, NDArray[Any]]]:
        begin = math.ceil((min(start, self.end) - SAME_TIME) * self._fps)
        stop = math.ceil((min(end, self.end) - SAME_TIME) * self._fps)
        length = max(_BLOCK_FRAMES, size // self.frame.nbytes)
        for first in range(begin, stop, length):
            yield first, self._array()[first : min(first + length, stop)]

    def _array(self) -> NDArray[Any]:
        # A file is mapped anew for each block, or the pages that were read would stay resident.
        return load_array(self._source) if isinstance(self._source, Path) else self._source
