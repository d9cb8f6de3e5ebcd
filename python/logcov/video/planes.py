"""Frames that stay where the decoder put them, so that only the parts in use are read."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from logcov import _core
from logcov.video.frames import Pixels


class Planes:
    """Stands in for a (frames, height, width) array of grey levels, which nobody writes to.

    Slices of it copy nothing. Any other index, or `np.asarray`, gives an array of the full range.
    """

    ndim = 3

    def __init__(self, planes: Sequence[Pixels], limited: Sequence[bool]) -> None:
        """`limited` says of each plane whether it spans 16..235 rather than 0..255."""
        self.planes, self.limited = planes, limited

    @property
    def shape(self) -> tuple[int, ...]:
        return len(self), *self.planes[0].shape

    def __len__(self) -> int:
        return len(self.planes)

    def __getitem__(self, key: Any) -> "Planes | Pixels":
        frames, part = (key[0], key[1:]) if isinstance(key, tuple) else (key, ())
        if not isinstance(frames, slice):
            return _core.image.shrink(self.planes[frames], 1, self.limited[frames])[part]
        chosen = Planes([plane[part] for plane in self.planes[frames]], self.limited[frames])
        return chosen if all(isinstance(each, slice) for each in part) else np.asarray(chosen)

    def __array__(self, dtype: object = None, copy: object = None) -> Pixels:
        return _core.windows.gather(self.planes, self.limited, 1)


def planes_of(pixels: Pixels | Planes) -> tuple[Sequence[Pixels], Sequence[bool]]:
    """Return each frame of a block, and whether its range is limited, with nothing copied."""
    if isinstance(pixels, Planes):
        return pixels.planes, pixels.limited
    return list(pixels), [False] * len(pixels)
