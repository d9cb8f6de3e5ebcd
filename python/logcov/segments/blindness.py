"""Telling frames that show nothing from a scene in which nothing moves."""

from itertools import groupby

import numpy as np

from logcov import _core
from logcov.video.blocks import Gap
from logcov.video.frames import Frames
from logcov.video.planes import Planes

_NO_PICTURE = "the picture is blank: the light is off, or the camera is covered or dazzled"
_NO_BACKGROUND = "the mask has no background: the actor must be non-zero, and the rest zero"


class Blindness:
    """Puts a Gap where a view has lost the scene that it showed, or a mask is flooded."""

    def __init__(self, masks: bool) -> None:
        self._core = _core.image.Blindness(masks)
        self._cause = _NO_BACKGROUND if masks else _NO_PICTURE

    def split(self, block: Frames) -> list[Frames | Gap]:
        pixels, times = block.pixels, block.times
        if isinstance(pixels, Planes):
            blind = self._core.push_planes(pixels.planes, pixels.limited, times)
        else:
            grey = pixels if pixels.ndim == 3 else np.ascontiguousarray(pixels[..., 1])
            blind = self._core.push(grey, times)
        if not any(blind):
            return [block]
        parts: list[Frames | Gap] = []
        edges, first = [*times.tolist(), block.end], 0
        for lost, run in groupby(blind):
            stop = first + len(list(run))
            if lost:
                parts.append(Gap(edges[first], edges[stop], self._cause))
            else:
                parts.append(Frames(pixels[first:stop], times[first:stop], edges[stop]))
            first = stop
        return parts
