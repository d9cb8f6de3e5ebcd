"""Small copies of any source, which browsers play whatever the original's codec."""

from collections.abc import Iterable, Iterator
from typing import TypeAlias

import numpy as np

from logcov import video
from logcov.base.clip import Clip
from logcov.base.times import Span
from logcov.segments.descriptor import Kind
from logcov.video.frames import Frames, Pixels

Shown: TypeAlias = tuple[float, float, Pixels]
"""A picture, after the times at which it begins and stops being shown."""


def singly(blocks: Iterable[Frames], kind: Kind) -> Iterator[Shown]:
    """Yield each frame. A mask's foreground is white, whatever value marks it."""
    for block in blocks:
        ends = [*block.times[1:], block.end]
        for time, end, picture in zip(block.times, ends, block.pixels, strict=True):
            yield time, end, (picture != 0) * np.uint8(255) if kind == "masks" else picture


def small_copy(
    clip: Clip, kind: Kind, span: Span, max_pixels: int, max_rate: float
) -> Iterator[tuple[int, Pixels]]:
    """Yield pictures at their milliseconds into `span`. Where frames are lost, it is black."""
    mode: video.Mode = "mask" if kind == "masks" else "colour"
    blocks = video.read(clip, mode, max_pixels=max_pixels, n_jobs=1, past_damage=True)
    latest, covered, picture = -1000, 0, None
    for time, end, picture in singly(blocks, kind):
        stamp = max(0, round(1000 * (time - span[0])))
        lost = stamp > covered + 1  # One millisecond may be rounding.
        if lost:
            yield max(covered, latest + 1), np.zeros_like(picture)
        if lost or stamp - latest >= 1000 // max_rate:
            latest = stamp
            yield stamp, picture
        covered = round(1000 * (end - span[0]))
    if picture is None:
        return
    ending = round(1000 * (span[1] - span[0]))
    if ending > covered + 1:
        latest, picture = max(covered, latest + 1), np.zeros_like(picture)
        yield latest, picture
    if ending > latest:  # Again at the very end, so that a browser can seek to any time before it.
        yield ending, picture
