"""A source to blocks of frames, for any stretches and regions."""

import heapq
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import repeat
from threading import Event

import numpy as np

from logcov.base.clip import Clip, Crop, as_clip, as_crop
from logcov.base.threads import thread_count
from logcov.video.arrays import ArrayReader, load_array
from logcov.video.blocks import Gatherer, Holder, Lender, Lens
from logcov.video.files.folders import load_picture
from logcov.video.frames import Frames, Mode, Picture, Pixels, Reader
from logcov.video.geometry import displayed_size
from logcov.video.loop import Blocks, check_start, hand_out, read_ahead
from logcov.video.packets.damage import DamagedVideoError
from logcov.video.preparing import Preparer
from logcov.video.sources import local_path, naming, opened


@dataclass(frozen=True)
class Probe:
    """The displayed size of a whole source, and its length in seconds if it states one."""

    width: int
    height: int
    duration: float | None


def probe(source: object) -> Probe:
    """Open a source and decode no more than its first frame."""
    with opened(as_clip(source)) as reader:
        return Probe(*displayed_size(reader.first), reader.duration)


def read(
    source: object,
    mode: Mode,
    *,
    crop: Crop | None = None,
    max_pixels: int | None = None,
    n_jobs: int | None = None,
    past_damage: bool = False,
) -> Iterator[Frames]:
    """Yield a source's frames, shrunk by the smallest whole factor that leaves `max_pixels`.

    A Clip's own crop wins over `crop`. Spoilt frames raise, unless `past_damage` leaves them out.
    """
    clip = as_clip(source).within(as_crop(crop))
    with opened(clip, thread_count(n_jobs)) as reader:
        for _, block in read_stretches(reader, [clip], mode, max_pixels):
            if isinstance(block, Frames):
                yield block
            elif not past_damage:
                raise DamagedVideoError(block.cause, block.start)


def read_stretches(
    reader: Reader,
    clips: Sequence[Clip],
    mode: Mode,
    max_pixels: int | list[Lens] | None = None,
    ahead: bool = False,
) -> Blocks:
    """Yield (index of a clip, its next frames or gap) for clips of one source, decoding it once.

    All the blocks of a stretch come before any block that starts after its end. With `ahead`,
    another thread does the reading: close what is returned before the reader.
    """
    lenses = max_pixels if isinstance(max_pixels, list) else [Lens(max_pixels)] * len(clips)
    if isinstance(reader, ArrayReader) and (views := _borrowed(reader, clips, mode, lenses)):
        yield from heapq.merge(*views, key=lambda x: x[1].times[0]) if views[1:] else views[0]
        return
    keys = [(clip.crop, lens.max_pixels) for clip, lens in zip(clips, lenses, strict=True)]
    preparers = {key: Preparer(mode, *key) for key in keys}
    if any(clip.start for clip in clips):
        for preparer in preparers.values():
            preparer.prepare(reader.first)  # so that a stretch looks as it does in the whole
    stretches = _lenders(reader.first, clips, mode, lenses)
    lent = {index for lender in stretches for index in lender.indices}
    for i, clip in enumerate(clips):
        if i not in lent:
            stretches.append(Gatherer(i, clip, lenses[i], preparers[keys[i]]))
    blocks = hand_out(reader, stretches, stop := Event())
    yield from read_ahead(blocks, stop) if ahead else blocks


def read_picture(
    source: object, mode: Mode, *, crop: Crop | None = None, max_pixels: int | None = None
) -> Pixels:
    """Return one picture, from a file or an array, prepared as frames are."""
    content = as_clip(source).source
    with naming(content):
        if isinstance(content, np.ndarray):
            picture = Picture(content)
        elif (path := local_path(content)).suffix.lower() == ".npy":
            picture = Picture(load_array(path))
        else:
            picture = load_picture(path)
        return Preparer(mode, crop, max_pixels)(picture)


def _borrowed(
    reader: ArrayReader, clips: Sequence[Clip], mode: Mode, lenses: Sequence[Lens]
) -> list[Iterator[tuple[int, Frames]]]:
    """Return each clip's blocks, with nothing copied, if none of them needs preparing."""
    views: list[Iterator[tuple[int, Frames]]] = []
    for index, clip in enumerate(clips):
        region = reader.region_to_borrow(mode, clip.crop, lenses[index].max_pixels)
        if region is None or lenses[index].pictures:
            return []
        blocks = reader.borrow(mode, clip.start or 0.0, clip.end or math.inf, region)
        views.append(zip(repeat(index), blocks))
    for clip in clips:
        check_start(clip.start or 0.0, reader.end)
    return views


def _lenders(
    first: Picture, clips: Sequence[Clip], mode: Mode, lenses: Sequence[Lens]
) -> list[Gatherer]:
    """Return gatherers for the regions that can do with the decoder's own pixels."""
    (across, down), whole = displayed_size(first), Preparer(mode)
    spans: dict[object, dict[int, tuple[Crop, Lens]]] = {}
    holders: list[Gatherer] = []
    for index, (clip, lens) in enumerate(zip(clips, lenses, strict=True)):
        x, y, width, height = crop = clip.crop or (0, 0, across, down)
        unshrunk = width * height <= lens.max_pixels if lens.max_pixels else lens.lends
        if lens.zoom and lens.lends:
            holders.append(Holder(index, clip, lens, whole, across * down))
        elif unshrunk and not lens.zoom and x + width <= across and y + height <= down:
            spans.setdefault((clip.start, clip.end), {})[index] = crop, lens
    if not (spans or holders) or not whole.lend(first):
        return []
    return holders + [Lender(regions, clips[min(regions)], whole) for regions in spans.values()]
