"""Sources to blocks of prepared frames."""

import heapq
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from logcov.base.clip import Clip, Crop, as_clip, as_crop
from logcov.base.errors import LogcovError
from logcov.base.threads import thread_count
from logcov.video.arrays import ArrayReader, load_array
from logcov.video.damage import DamagedVideoError
from logcov.video.folders import load_picture
from logcov.video.frames import DEFAULT_FPS, SAME_TIME, Frames, Mode, Picture, Pixels, Reader
from logcov.video.geometry import displayed_size
from logcov.video.preparing import Preparer
from logcov.video.sources import local_path, naming, opened

_BLOCK_FRAMES = 32
_BLOCK_BYTES = 4 << 20
_SKIPPED_GAP = 30.0  # seconds between stretches beyond which seeking beats decoding
_LONGEST_OVERRUN = 0.25  # a frame held longer than this past a stretch ends with the stretch

# Once glibc has freed an allocation this large, it keeps smaller ones for reuse (see mallopt(3)).
# Otherwise it returns each block to the system, and the page faults cost a third of the decoding.
np.empty(4 * _BLOCK_BYTES, np.uint8)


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
) -> Iterator[Frames]:
    """Yield a source's frames, shrunk by the smallest whole factor that leaves `max_pixels`.

    A Clip's own crop wins over `crop`. A damaged source raises after its last good frame.
    """
    clip = as_clip(source)
    if mode == "mask" and not (clip.start or clip.end or clip.crop or max_pixels) and crop is None:
        # The core takes only 0.2 ms over a short array of masks, so setting up must take less.
        masks = clip.source
        if isinstance(masks, np.ndarray) and masks.ndim == 3 and masks.dtype.char in "?B":
            with naming(masks):
                return ArrayReader(masks, clip.fps or DEFAULT_FPS).borrow(mode)
    stretches = read_stretches([clip], mode, crop=crop, max_pixels=max_pixels, n_jobs=n_jobs)
    return (frames for _, frames in stretches)


def read_stretches(
    clips: Sequence[object],
    mode: Mode,
    *,
    crop: Crop | None = None,
    max_pixels: int | None = None,
    n_jobs: int | None = None,
) -> Iterator[tuple[int, Frames]]:
    """Yield (index of a clip, its next frames) for clips of one source, decoding it once.

    All the blocks of a stretch come before any block that starts after its end.
    """
    checked = [as_clip(clip) for clip in clips]
    if not checked:
        return
    regions = [clip.crop or as_crop(crop) for clip in checked]
    preparers = {region: Preparer(mode, region, max_pixels) for region in regions}
    stretches = [_Stretch(i, clip, preparers[regions[i]]) for i, clip in enumerate(checked)]
    with opened(checked[0], thread_count(n_jobs)) as reader:
        if isinstance(reader, ArrayReader):
            kept = [preparers[region].region_to_borrow(reader.frame) for region in regions]
            views = [
                s.borrow(reader, mode, part)
                for s, part in zip(stretches, kept, strict=True)
                if part
            ]
            if len(views) == len(stretches):
                yield from heapq.merge(*views, key=lambda item: item[1].times[0])
                return
        if any(stretch.start > 0 for stretch in stretches):
            for preparer in preparers.values():
                preparer.prepare(reader.first)  # so that a stretch looks as it does in the whole
        yield from _distribute(reader, stretches)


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


class _Stretch:
    """Gathers one clip's frames into blocks, which spread Python's cost over many frames."""

    def __init__(self, index: int, clip: Clip, preparer: Preparer) -> None:
        self.index, self.start, self.end = index, clip.start or 0.0, clip.end or math.inf
        self._prepare = preparer.prepare
        self._times: list[float] = []
        self._pixels: Pixels = np.empty(0, np.uint8)
        self.full = False

    def add(self, time: float, picture: Picture) -> None:
        pixels, count = self._prepare(picture), len(self._times)
        if count == 0:
            room = min(_BLOCK_FRAMES, 1 + _BLOCK_BYTES // pixels.size)
            self._pixels = np.empty((room, *pixels.shape), np.uint8)
        self._pixels[count] = pixels
        self._times.append(time)
        self.full = count + 1 == len(self._pixels)

    def flush(self, end: float) -> Iterator[tuple[int, Frames]]:
        times, self._times, self.full = self._times, [], False
        if times:
            end = self.end if end > self.end + _LONGEST_OVERRUN else end
            yield self.index, Frames(self._pixels[: len(times)], np.array(times), end)

    def borrow(
        self, reader: ArrayReader, mode: Mode, region: tuple[slice, slice]
    ) -> Iterator[tuple[int, Frames]]:
        self.check_start(reader.end)
        for frames in reader.borrow(mode, self.start, self.end, region):
            yield self.index, frames

    def check_start(self, source_end: float) -> None:
        if self.start > source_end - SAME_TIME:
            raise LogcovError(
                f"the stretch starts at {self.start:g} s, but the source ends at {source_end:g} s"
            )


def _distribute(reader: Reader, stretches: list[_Stretch]) -> Iterator[tuple[int, Frames]]:
    """Hand each frame to the stretches that hold it."""
    waiting = sorted(stretches, key=lambda stretch: -stretch.start)
    active: list[_Stretch] = []
    time = 0.0
    try:
        while waiting:
            sought = waiting[-1]
            for time, picture in reader.pictures(sought.start):
                now = time + SAME_TIME
                while waiting and waiting[-1].start <= now:
                    active.append(waiting.pop())
                for stretch in active:
                    if stretch.full or stretch.end <= now:
                        yield from stretch.flush(time)
                    if stretch.end > now:
                        stretch.add(time, picture)
                    else:
                        active = [other for other in active if other is not stretch]
                if not active and (not waiting or _worth_seeking(reader, waiting[-1], sought, now)):
                    break
            else:
                for stretch in active:
                    yield from stretch.flush(reader.end)
                for stretch in waiting:
                    stretch.check_start(reader.end)
                return
    except DamagedVideoError:
        for stretch in active:
            yield from stretch.flush(time + SAME_TIME)
        raise


def _worth_seeking(reader: Reader, following: _Stretch, sought: _Stretch, now: float) -> bool:
    return reader.seekable and following is not sought and following.start > now + _SKIPPED_GAP
