"""A few frames from all through a recording, for as little decoding as possible."""

from collections.abc import Callable, Iterator
from contextlib import suppress

import numpy as np

from logcov.base.clip import Clip
from logcov.video import DamagedVideoError, Preparer
from logcov.video.files.key_frames import spread_key_frames
from logcov.video.files.videos import VideoReader
from logcov.video.frames import Mode, Picture, Pixels, Reader
from logcov.video.sources import local_path, opened

_MOST_SAMPLES, _FEWEST_SAMPLES = 32, 8
_MOST_BYTES = 128 << 20
"""Judgements: a median of more frames is no better, and one of fewer than eight is poor."""
_FEWEST_KEY_FRAMES = 4
_SHARE_DECODED = 0.08
"""Judgements: where key frames are few, a later frame is taken after each, at this share of the
cost of decoding. With fewer still, the recording is short enough to be read whole."""
_EARLIER = 0.01


class Reservoir:
    """Keeps evenly spread frames of a stream of unknown length, in bounded memory."""

    def __init__(self, interval: float) -> None:
        self.frames: list[Pixels] = []
        self._interval, self._due = interval, -np.inf

    def offer(self, time: float, frame: Callable[[], Pixels]) -> None:
        if time < self._due:
            return
        self.frames.append(np.array(frame()))
        if len(self.frames) > _room(self.frames[0]) // 2 * 2:
            self.frames = self.frames[::2]
            self._interval *= 2
        self._due = time + self._interval * 0.999


def sample(clip: Clip, mode: Mode, threads: int) -> list[Pixels]:
    """Return frames of the clip's region, in order, from the whole of its source."""
    prepare = Preparer(mode, clip.crop)
    with opened(clip, rough=True) as reader:
        first = prepare(reader.first)
        if reader.seekable and reader.duration:
            keys = dict(_key_frames(reader, reader.duration, _room(first), prepare))
            if len(keys) >= _FEWEST_KEY_FRAMES:
                if 2 * len(keys) <= _room(first) // 2:
                    later = _SHARE_DECODED * reader.duration / len(keys)
                    keys |= dict(_after(reader, list(keys), later, prepare))
                return [np.array(keys[time]) for time in sorted(keys)]
        elif isinstance(reader, VideoReader):
            spread = spread_key_frames(local_path(clip.source), _room(first))
            frames = [prepare(reader.first._replace(data=frame)) for frame in spread]
            if len(frames) >= _FEWEST_SAMPLES:
                return frames
    reservoir = Reservoir(interval=0.01)
    with suppress(DamagedVideoError), opened(clip, threads, rough=True) as reader:
        for time, picture in reader.pictures(0):
            if isinstance(picture, Picture):
                reservoir.offer(time, lambda: prepare(picture))  # noqa: B023
    return reservoir.frames or [first]


def _room(frame: Pixels) -> int:
    return max(_FEWEST_SAMPLES, min(_MOST_SAMPLES, _MOST_BYTES // frame.size))


def _key_frames(
    reader: Reader, duration: float, count: int, prepare: Preparer
) -> Iterator[tuple[float, Pixels]]:
    """Going backwards, no key frame is decoded twice."""
    reached = duration
    # Uneven steps keep the samples from falling in time with a repeated movement.
    shifts = np.arange(count) * (5**0.5 - 1) / 2 % 1
    for target in ((np.arange(count) + shifts) * duration / count)[::-1]:
        if target < reached - _EARLIER or target == 0 < reached:
            for reached, picture in _pictures(reader, target):
                yield reached, prepare(picture)
                break


def _after(
    reader: Reader, times: list[float], later: float, prepare: Preparer
) -> Iterator[tuple[float, Pixels]]:
    for key in times:
        for time, picture in _pictures(reader, key + later):
            if time >= key + later:
                yield time, prepare(picture)
                break


def _pictures(reader: Reader, start: float) -> Iterator[tuple[float, Picture]]:
    """Whoever reads the recording afterwards will report its damage."""
    with suppress(DamagedVideoError):
        for time, picture in reader.pictures(start):
            if isinstance(picture, Picture):
                yield time, picture
