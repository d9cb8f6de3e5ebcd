"""The one decoding loop: an open source to blocks of frames, for any stretches and regions."""

import heapq
import math
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import repeat
from threading import Event
from typing import TypeAlias

import numpy as np

from logcov.base.clip import Clip, Crop, as_clip, as_crop
from logcov.base.errors import LogcovError
from logcov.base.threads import give_up_if, thread_count
from logcov.video.arrays import ArrayReader, load_array
from logcov.video.blocks import Gap, Gatherer, Lender, Lens
from logcov.video.files.folders import load_picture
from logcov.video.files.videos import VideoReader
from logcov.video.frames import SAME_TIME, Frames, Loss, Mode, Picture, Pictures, Pixels, Reader
from logcov.video.geometry import displayed_size
from logcov.video.packets.damage import DamagedVideoError
from logcov.video.preparing import Preparer
from logcov.video.sources import local_path, naming, opened
from logcov.video.thinning import Skipped

Blocks: TypeAlias = Generator[tuple[int, Frames | Gap]]

_BLOCKS_AHEAD = 3  # a judgement
_SKIPPED_GAP = 30.0
"""Seconds between stretches beyond which seeking beats decoding. A judgement: key frames are
seldom more than ten seconds apart."""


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
    max_pixels: int | Sequence[Lens] | None = None,
    ahead: bool = False,
) -> Blocks:
    """Yield (index of a clip, its next frames or gap) for clips of one source, decoding it once.

    All the blocks of a stretch come before any block that starts after its end. With `ahead`,
    another thread does the reading: close what is returned before the reader.
    """
    lenses = max_pixels if isinstance(max_pixels, Sequence) else [Lens(max_pixels)] * len(clips)
    keys = [(clip.crop, lens.max_pixels) for clip, lens in zip(clips, lenses, strict=True)]
    preparers = {key: Preparer(mode, *key) for key in keys}
    if isinstance(reader, ArrayReader) and not any(lens.pictures for lens in lenses):
        parts = {key: each.region_to_borrow(reader.frame) for key, each in preparers.items()}
        if all(parts.values()):
            views = [
                zip(repeat(index), _borrowed(reader, clip, mode, parts[keys[index]] or ()))
                for index, clip in enumerate(clips)
            ]
            yield from heapq.merge(*views, key=lambda x: x[1].times[0]) if views[1:] else views[0]
            return
    if any(clip.start for clip in clips):
        for preparer in preparers.values():
            preparer.prepare(reader.first)  # so that a stretch looks as it does in the whole
    stretches = _lenders(reader.first, clips, mode, lenses)
    lent = {index for lender in stretches for index in lender.indices}
    for i, clip in enumerate(clips):
        if i not in lent:
            stretches.append(Gatherer(i, clip, lenses[i], preparers[keys[i]]))
    blocks = hand_out(reader, stretches, stop := Event())
    yield from _ahead(blocks, stop) if ahead else blocks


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
    reader: ArrayReader, clip: Clip, mode: Mode, part: tuple[slice, ...]
) -> Iterator[Frames]:
    """An array that needs no preparing reaches the core without a copy."""
    _check_start(clip.start or 0.0, reader.end)
    return reader.borrow(mode, clip.start or 0.0, clip.end or math.inf, part)


def _lenders(
    first: Picture, clips: Sequence[Clip], mode: Mode, lenses: Sequence[Lens]
) -> list[Gatherer]:
    """Return a Lender for each stretch with regions that can do with the decoder's own pixels."""
    (across, down), whole = displayed_size(first), Preparer(mode)
    spans: dict[object, dict[int, tuple[Crop, Lens]]] = {}
    for index, (clip, lens) in enumerate(zip(clips, lenses, strict=True)):
        x, y, width, height = crop = clip.crop or (0, 0, across, down)
        unshrunk = width * height <= lens.max_pixels if lens.max_pixels else lens.lends
        if unshrunk and not lens.zoom and x + width <= across and y + height <= down:
            spans.setdefault((clip.start, clip.end), {})[index] = crop, lens
    if not spans or not whole.lend(first):
        return []
    return [Lender(regions, clips[min(regions)], whole) for regions in spans.values()]


def hand_out(reader: Pictures, stretches: list[Gatherer], stop: Event) -> Blocks:
    """Hand each frame to the stretches that hold it. Each region of it is prepared once."""
    waiting = sorted(stretches, key=lambda stretch: -stretch.start)
    thinned = all(each.pace and each.start == waiting[0].start for each in waiting)
    active: list[Gatherer] = []
    time = 0.0
    try:
        while waiting:
            sought, lost = waiting[-1], None
            for time, picture in _to_the_end(reader, sought.start, thinned):
                give_up_if(stop)
                now, ended = time + SAME_TIME, False
                prepared: dict[Preparer, Pixels] = {}
                seen = picture is not None and not isinstance(picture, Loss)
                while waiting and waiting[-1].start <= (now if picture else time - SAME_TIME):
                    active.append(waiting.pop())
                for stretch in active:
                    if lost:
                        yield from stretch.gap(*lost, time)
                    if not seen or now >= stretch.end:
                        ended = True
                        yield from stretch.flush(time)
                    elif isinstance(picture, Picture) and (
                        stretch.pace is None or stretch.pace.takes(time)
                    ):
                        if stretch.full:
                            yield from stretch.flush(time)
                        stretch.add(time, picture, prepared)
                    else:
                        stretch.passed += 1
                lost = (picture.cause, time) if isinstance(picture, Loss) else None
                if ended:
                    active = [stretch for stretch in active if now < stretch.end]
                if not active and (not waiting or _worth_seeking(reader, waiting[-1], sought, now)):
                    break
            else:
                for stretch in waiting:
                    _check_start(stretch.start, reader.end)
    except DamagedVideoError:
        for stretch in active:
            yield from stretch.flush(time + SAME_TIME)
        raise


def _to_the_end(
    reader: Pictures, start: float, thinned: bool
) -> Iterator[tuple[float, Picture | Loss | Skipped | None]]:
    if thinned and isinstance(reader, VideoReader):
        yield from reader.frames(start, thinned)
    else:
        yield from reader.pictures(start)
    yield reader.end, None


def _ahead(blocks: Blocks, stop: Event) -> Blocks:
    """Make the blocks on another thread, so that reading goes on while they are described."""
    with ThreadPoolExecutor(1) as pool:
        try:
            coming = deque(pool.submit(next, blocks, None) for _ in range(_BLOCKS_AHEAD))
            while block := coming.popleft().result():
                coming.append(pool.submit(next, blocks, None))
                yield block
        finally:
            stop.set()


def _worth_seeking(reader: Pictures, following: Gatherer, sought: Gatherer, now: float) -> bool:
    return reader.seekable and following is not sought and following.start > now + _SKIPPED_GAP


def _check_start(start: float, source_end: float) -> None:
    if start > source_end - SAME_TIME:
        raise LogcovError(
            f"the stretch starts at {start:g} s, but the source ends at {source_end:g} s"
        )
