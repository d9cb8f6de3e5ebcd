"""Small copies of any source, which browsers play whatever the original's codec."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias

import numpy as np

from logcov import video
from logcov.base.clip import Clip
from logcov.base.times import Span
from logcov.report.following import surroundings
from logcov.segments.descriptor import Kind
from logcov.video.frames import Frames, Pixels
from logcov.video.writing import encode

_ROUNDING = 1e-3  # Seconds. Tables round their times to milliseconds.

Shown: TypeAlias = tuple[float, float, Pixels]
"""A picture, after the times at which it begins and stops being shown."""


def singly(blocks: Iterable[Frames], kind: Kind) -> Iterator[Shown]:
    """Yield each frame. A mask's foreground is white, whatever value marks it."""
    for block in blocks:
        ends = [*block.times[1:], block.end]
        for time, end, picture in zip(block.times, ends, block.pixels, strict=True):
            yield time, end, (picture != 0) * np.uint8(255) if kind == "masks" else picture


def frames_of(clip: Clip, kind: Kind, max_pixels: int) -> Iterator[Shown]:
    mode: video.Mode = "mask" if kind == "masks" else "colour"
    return singly(video.read(clip, mode, max_pixels=max_pixels, n_jobs=1, past_damage=True), kind)


def small_copy(
    clip: Clip, kind: Kind, span: Span, max_pixels: int, max_rate: float
) -> Iterator[tuple[int, Pixels]]:
    """Yield pictures at their milliseconds into `span`. With tracks, they show just the actor."""
    frames = frames_of(replace(clip, crop=surroundings(clip, span)), kind, max_pixels)
    return ((stamp, picture) for stamp, _, picture in stamped(frames, span, max_rate))


def stamped(
    frames: Iterable[Shown], span: Span, max_rate: float = math.inf
) -> Iterator[tuple[int, float, Pixels]]:
    """Yield each picture after its millisecond in the copy and its true time.

    Where frames are lost, the copy is black. Its last picture only marks the end.
    """
    latest, covered, picture = -1, span[0], None

    def stamp(time: float) -> int:
        return max(latest + 1, round(1000 * (time - span[0])))

    for time, end, picture in frames:
        if lost := time > covered + _ROUNDING:
            yield (latest := stamp(covered)), covered, np.zeros_like(picture)
        if lost or latest < 0 or stamp(time) - latest >= 1000 // max_rate:
            yield (latest := stamp(time)), time, picture
        covered = end
    if picture is None:
        return
    if span[1] > covered + _ROUNDING:
        yield (latest := stamp(covered)), covered, (picture := np.zeros_like(picture))
    yield stamp(span[1]), max(covered, span[1]), picture


def write_piece(
    file: Path | BinaryIO, frames: Iterable[Shown], span: Span, max_rate: float = math.inf
) -> dict[str, Any]:
    """Write a piece of film for the editor, and return what its player must know of it."""
    stamps, times = [], []

    def pictures() -> Iterator[tuple[int, Pixels]]:
        for stamp, time, picture in stamped(frames, span, max_rate):
            stamps.append(stamp)
            times.append(round(float(time), 6))
            yield stamp, picture

    encode(file, "webm", pictures())
    return {"start": span[0], "end": span[1], "stamps": stamps, "times": times}
