"""A source's frames, as people should see them."""

from collections.abc import Iterable, Iterator

import numpy as np

from logcov import video
from logcov.base.clip import Clip
from logcov.segments.descriptor import Kind
from logcov.video import Frames
from logcov.video.frames import Pixels


def viewable(clip: Clip, kind: Kind, max_pixels: int) -> Iterator[Frames]:
    """Yield RGB frames of footage, or grey frames of masks."""
    if kind == "masks":
        return white_masks(
            video.read(clip, "mask", max_pixels=max_pixels, n_jobs=1, past_damage=True)
        )
    return video.read(clip, "colour", max_pixels=max_pixels, n_jobs=1, past_damage=True)


def white_masks(blocks: Iterable[Frames]) -> Iterator[Frames]:
    """Make the foreground white, whatever value marks it."""
    for time, end, mask in singly(blocks):  # A block of masks can be too large to copy.
        yield Frames((mask[None] != 0) * np.uint8(255), np.array([time]), end)


def singly(blocks: Iterable[Frames]) -> Iterator[tuple[float, float, Pixels]]:
    """Yield each frame, after the times at which it begins and stops being shown."""
    for block in blocks:
        yield from zip(block.times, [*block.times[1:], block.end], block.pixels, strict=True)
