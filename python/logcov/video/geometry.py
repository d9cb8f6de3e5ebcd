"""From a picture as stored to the part that is wanted, as displayed, at the working size."""

import math
from typing import NamedTuple

import numpy as np

from logcov import _core
from logcov.base.clip import Crop
from logcov.base.errors import LogcovError
from logcov.video.frames import Margins, Picture, Pixels, check_size


class Orientation(NamedTuple):
    """What makes a stored picture upright: margins cut off, a transposition, and then flips."""

    transposed: bool = False
    flip_x: bool = False
    flip_y: bool = False
    margins: Margins = (0, 0, 0, 0)

    @staticmethod
    def of(picture: Picture) -> "Orientation":
        if isinstance(picture.data, np.ndarray):
            return UPRIGHT
        matrix = picture.data.side_data.get("DISPLAYMATRIX")
        if matrix is None:
            return Orientation(margins=picture.margins)
        # The stored point (p, q) is displayed at (a p + c q, b p + d q).
        a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
        if abs(b) + abs(c) > abs(a) + abs(d):
            return Orientation(True, c < 0, b < 0, picture.margins)
        return Orientation(False, a < 0, d < 0, picture.margins)

    def upright(self, pixels: Pixels) -> Pixels:
        if self.transposed:
            pixels = pixels.swapaxes(0, 1)
        if self.flip_x:
            pixels = pixels[:, ::-1]
        return pixels[::-1] if self.flip_y else pixels


UPRIGHT = Orientation()


def displayed_size(picture: Picture) -> tuple[int, int]:
    """Return the width and height that a player shows."""
    data = picture.data
    height, width = data.shape[:2] if isinstance(data, np.ndarray) else (data.height, data.width)
    left, top, right, bottom = picture.margins
    width, height = round((width - left - right) * picture.pixel_aspect), height - top - bottom
    check_size(width, height)
    return (height, width) if Orientation.of(picture).transposed else (width, height)


class Fit:
    """Cuts and shrinks the pictures of one stored size and orientation.

    Every picture fills the same `view`, so a change of resolution midway changes nothing. Only the
    box average touches the full picture: turning and stretching come after it.
    """

    def __init__(
        self,
        stored: tuple[int, int],
        orientation: Orientation,
        view: tuple[int, int],
        crop: Crop | None,
        max_pixels: int | None,
    ) -> None:
        x, y, width, height = crop or (0, 0, *view)
        if x + width > view[0] or y + height > view[1]:
            raise LogcovError(
                f"the crop {x},{y},{width},{height} reaches outside the {view[0]}x{view[1]} view"
            )
        factor = shrink_factor(width, height, max_pixels)
        width, height = width // factor, height // factor
        left, top, right, bottom = orientation.margins
        stored = max(stored[0] - left - right, 1), max(stored[1] - top - bottom, 1)
        across, down = stored[::-1] if orientation.transposed else stored
        columns = _stored_range(x, width * factor, view[0], across, orientation.flip_x)
        rows = _stored_range(y, height * factor, view[1], down, orientation.flip_y)
        if orientation.transposed:
            rows, columns, width, height = columns, rows, height, width
        kept = rows.stop - rows.start, columns.stop - columns.start
        self.region = (
            slice(top + rows.start, top + rows.stop),
            slice(left + columns.start, left + columns.stop),
        )
        self.cuts = kept != (stored[1] + top + bottom, stored[0] + left + right)
        self.resamples = kept != (height, width)
        self._shape = height, width
        self._factor = max(1, min(kept[0] // height, kept[1] // width, _core.image.MAX_FACTOR))
        self.turn = None if orientation == UPRIGHT else orientation.upright

    def __call__(self, pixels: Pixels, limited: bool) -> Pixels:
        pixels = _core.image.shrink(pixels[self.region], self._factor, limited)
        if pixels.shape[:2] != self._shape:
            pixels = _core.image.resize(pixels, self._shape[1], self._shape[0])
        return self.turn(pixels) if self.turn else pixels


def shrink_factor(width: int, height: int, max_pixels: int | None) -> int:
    """Return the smallest whole factor that leaves at most `max_pixels`, and at least one row."""
    factor, limit = 1, math.inf if max_pixels is None else max_pixels
    while (width // factor) * (height // factor) > limit and factor < min(width, height):
        factor += 1
    return factor


def _stored_range(start: int, length: int, displayed: int, stored: int, flipped: bool) -> slice:
    if flipped:
        start = displayed - start - length
    first = min(round(start * stored / displayed), stored - 1)
    return slice(first, max(round((start + length) * stored / displayed), first + 1))
