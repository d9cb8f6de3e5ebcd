"""Telling frames that show nothing from a scene in which nothing moves."""

from collections.abc import Iterator
from itertools import groupby

import numpy as np

from logcov import _core
from logcov.video.blocks import Gap
from logcov.video.frames import SAME_TIME, Frames, Pixels
from logcov.video.planes import planes_of

# Judgements.
_BOX, _VISIBLE, _FEW_BOXES = 4, 4, 3  # averaged in boxes, a blank picture is flat to so many levels
_CAPTION = 8  # a camera writes its clock in the top or the bottom eighth, even in the dark
_FLASH = 0.2  # seconds. A shorter blank is described, since ending the take would lose more
_FLOODED = 0.9  # a larger share of a mask's border than any actor covers

_NO_PICTURE = "the picture is blank: the light is off, or the camera is covered or dazzled"
_NO_BACKGROUND = "the mask has no background: the actor must be non-zero, and the rest zero"


class Blindness:
    """Puts a Gap where a view has lost the scene that it showed, or a mask is flooded."""

    def __init__(self, masks: bool) -> None:
        self._masks = masks
        self._finder = _core.image.BlankFinder()
        self._since: float | None = None

    def split(self, block: Frames) -> Iterator[Frames | Gap]:
        if self._masks:
            blind = _flooded(block.pixels) if _may_flood(block.pixels) else []
        else:
            blind = self._blanked(block.pixels)
        if not any(blind):
            self._since = None
            yield block
            return
        edges, first, cause = [*block.times.tolist(), block.end], 0, _NO_BACKGROUND
        if not self._masks:
            blind, cause = list(map(self._lasts, blind, edges)), _NO_PICTURE
        for lost, run in groupby(blind):
            stop = first + len(list(run))
            if lost:
                yield Gap(edges[first], edges[stop], cause)
            else:
                yield Frames(block.pixels[first:stop], block.times[first:stop], edges[stop])
            first = stop

    def _lasts(self, blank: bool, time: float) -> bool:
        self._since = None if not blank else time if self._since is None else self._since
        return self._since is not None and time - self._since > _FLASH - SAME_TIME

    def _blanked(self, pixels: Pixels) -> list[bool]:
        margin = pixels.shape[1] // _CAPTION
        grey = (pixels if pixels.ndim == 3 else pixels[..., 1])[:, margin : -margin or None]
        suspects = self._finder.suspects(*planes_of(grey))
        return [suspect and _is_flat(grey[index]) for index, suspect in enumerate(suspects)]


def _is_flat(frame: Pixels) -> bool:
    boxes = _core.image.shrink(frame, min(_BOX, *frame.shape), False)
    # Neighbours differ by 1.13 deviations of the noise, which is 4.5 deviations of a box's mean.
    noise = np.abs(np.diff(frame[::_BOX].astype(np.int16), append=frame[::_BOX, -1:])).mean()
    visible = np.abs(boxes - np.median(boxes)) > max(_VISIBLE, noise)
    return bool(np.count_nonzero(visible) <= _FEW_BOXES)


def _may_flood(masks: Pixels) -> bool:
    """An empty top row settles it, and is far quicker to read than the sides."""
    _, height, width = masks.shape
    return width < 2 * (1 - _FLOODED) * (width + height) or bool(np.count_nonzero(masks[:, 0]))


def _flooded(masks: Pixels) -> list[bool]:
    border = np.hstack([masks[:, 0], masks[:, -1], masks[:, :, 0], masks[:, :, -1]])
    return list(np.count_nonzero(border, axis=1) > _FLOODED * border.shape[1])
