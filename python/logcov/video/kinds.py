"""Telling masks from footage by their pixels."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from logcov import _core
from logcov.base.clip import as_clip
from logcov.video.frames import SAME_TIME, Loss, Picture
from logcov.video.levels import foreground, matte, stored_values
from logcov.video.sources import opened
from logcov.video.tones import Levels

# These, and the shares below, are judgements. tests/video/test_masks.py holds the hard cases.
_INTERVAL = 0.3  # seconds between the frames that are looked at
DIFFERENT_MASKS = 4  # enough to outlast a fade-in, which starts with few levels
_STILL_MASKS = 40  # enough to outlast a title card
_MOST_LABELS = 8


def holds_masks(source: object) -> bool | None:
    """Return whether a source holds masks, or None if it is blank and could be either kind.

    One frame of footage settles it. Masks take a few frames, and blank frames count for nothing.
    """
    clip = as_clip(source)
    if isinstance(clip.source, np.ndarray) and clip.source.dtype == bool:
        return True
    areas: list[int] = []
    colours: set[int] = set()
    with opened(clip) as reader:
        due = clip.start or 0.0
        for time, picture in reader.pictures(due):
            if time + SAME_TIME >= (clip.end or math.inf):
                break
            if time + SAME_TIME < due or isinstance(picture, Loss):
                continue
            area = mask_area(picture)
            if area is None:
                return False
            if area:
                due = time + _INTERVAL
                areas.append(area)
                if matte(picture) is not None:
                    colours.add(hash(stored_values(picture, "grey")[0].tobytes()))
            if len(set(areas)) == DIFFERENT_MASKS or len(areas) == _STILL_MASKS:
                break
    if len(set(areas)) == 1 and len(colours) > 1:
        return False  # The alpha channel is a fixed window, with footage in it.
    return True if areas else None


def mask_area(picture: Picture) -> int | None:
    """Return the count of foreground pixels: 0 for a blank picture, and None if it is no mask."""
    values, limited = stored_values(picture, "mask")
    if values.dtype == np.uint8:
        step = 1 + max(values.shape) // 640
        values = _core.image.shrink(values[::step, ::step], 1, limited)
    if picture.lossy:
        grey = Levels()(values, picture.any_range)
        return _lossy_area(grey if grey.ndim == 2 else _core.image.luma(grey))
    return _exact_area(values)


def _exact_area(values: NDArray[Any]) -> int | None:
    """A mask has zeros, and either a few labels in solid regions or one level with soft edges."""
    lit = foreground(values, False)
    area = int(np.count_nonzero(lit))
    if area == lit.size:
        return 0 if values.min() == values.max() else None
    values = values if values.ndim == 2 else values.max(axis=2)
    full = np.count_nonzero(values == values.max())
    if area == 0 or full == area:
        return area
    edges = np.count_nonzero(values[:, 1:] != values[:, :-1])
    if len(np.unique(values[lit])) <= _MOST_LABELS:
        return area if edges < values.size / 8 else None
    return area if full > area / 2 else None


def _lossy_area(grey: NDArray[np.uint8]) -> int | None:
    """A mask is flat black and flat white, but for the ringing along its edges."""
    area = int(np.count_nonzero(grey > 127))
    black, white = np.count_nonzero(grey <= 20), np.count_nonzero(grey >= 225)
    if grey.max() - grey.min() <= 20:
        return 0
    between = grey.size - black - white
    if between > 3 * area + grey.size / 200:
        return None
    if area < 50:
        return 0
    dark = grey[grey <= 20]
    level = np.bincount(dark, minlength=1).argmax()
    flat = np.count_nonzero(np.abs(dark.astype(np.int16) - level) <= 2)
    return area if white >= area / 2 and flat >= 0.7 * (grey.size - area) else None
