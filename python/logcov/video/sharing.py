"""One long video, cut at key frames, and decoded and shrunk by many workers.

The frames come back in order. All that has a memory, from the zoom on, stays with the caller and
sees what it would have seen of its own reading. So the results are the same.
"""

import math
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from threading import Event
from typing import NamedTuple, TypeAlias, cast

import numpy as np

from logcov.base.clip import Clip, Crop
from logcov.video.blocks import Gatherer, Lens
from logcov.video.files.spacing import Values
from logcov.video.files.videos import VideoReader
from logcov.video.frames import SAME_TIME, Loss, Mode, Picture, Pixels, Reader, Timed
from logcov.video.levels import stored_values
from logcov.video.loop import Blocks, hand_out
from logcov.video.packets.damage import DamagedVideoError
from logcov.video.packets.decoding import Decoding
from logcov.video.preparing import Preparer
from logcov.video.thinning import Pace

RUN_FRAMES = 250
"""x264's longest distance between key frames, by default. Shrunk, they take at most 28 MB."""
_MOST_RUNS_TO_A_KEY = 4
"""A judgement: with rarer key frames, the workers would mostly repeat one another's decoding."""
_NEAR = 2.0
"""Seconds within which decoding on beats seeking. A judgement."""


class _Run(NamedTuple):
    """From about the key frame before `start` to that before `end`, or to `end` if `last`."""

    before: float
    """The start of the run before. However rare the key frames are, no earlier frame is kept."""
    start: float
    end: float
    last: bool
    taken: Values
    """The times, from `before` to `end`, that the clip's Pace takes. Runs meet at one of them, so
    that a worker skips the frames that one reader would."""


class _Shrunk(NamedTuple):
    frames: list[Timed]
    end: float | DamagedVideoError
    """The video's end, if the run has reached it, or what cut it short."""


Spread: TypeAlias = Callable[[Callable[[_Run], _Shrunk], Sequence[_Run]], Generator[_Shrunk]]
"""As `map`, on the workers."""


def read_shared(
    reader: Reader, clip: Clip, mode: Mode, lens: Lens, spread: Spread
) -> Blocks | None:
    """Return what `read_stretches` would of one clip, or None if it cannot be shared.

    Only shrunken frames are light enough to send, and deep pixels have a curve with a memory.
    """
    if not isinstance(reader, VideoReader) or not lens.zoom or lens.pictures:
        return None
    if stored_values(reader.first, mode)[0].dtype != np.uint8:
        return None
    start, end, times = clip.start or 0.0, clip.end or math.inf, reader.entries()
    times = times[(start - SAME_TIME <= times) & (times < end)]
    taken = np.fromiter(filter(Pace().takes, times), float)
    inner = taken[np.searchsorted(taken, times[RUN_FRAMES::RUN_FRAMES], "right") - 1]
    cuts = [start, *inner.tolist(), end]
    if len(cuts) < 3:
        return None
    middle = len(cuts) // 2
    if _key_before(reader, cuts[middle]) < cuts[max(middle - _MOST_RUNS_TO_A_KEY, 0)]:
        return None
    runs = [
        _Run(a, b, c, c == end, taken[slice(*np.searchsorted(taken, [a, c + SAME_TIME]))])
        for a, b, c in zip([start, *cuts], cuts, cuts[1:], strict=False)
    ]
    how = mode, clip.crop, lens.max_pixels
    work = partial(_shrink, reader.path.absolute(), clip.fps, reader.decoding.rough, how)

    def blocks() -> Blocks:
        with closing(spread(work, runs)) as results:
            shared = _Shared(reader, taken, results, *how)
            yield from hand_out(shared, [Gatherer(0, clip, lens, shared)], Event())

    return blocks()


def _shrink(
    path: Path, fps: float | None, rough: bool, how: tuple[Mode, Crop | None, int | None], run: _Run
) -> _Shrunk:
    """A worker's task. It goes one frame past the run's end, so that none is left between runs."""
    frames: list[Timed] = []
    with closing(VideoReader(path, fps, Decoding(1, rough))) as reader:

        def near_key(time: float, earliest: float) -> float:
            place = np.searchsorted(run.taken, _key_before(reader, time) - SAME_TIME)
            return max(float(run.taken[place]), earliest)

        prepare = Preparer(*how)
        prepare(reader.first)
        start = run.start if run.before == run.start else near_key(run.start, run.before)
        end = run.end if run.last else near_key(run.end, run.start)
        try:
            for time, picture in reader.frames(start, thinned=True):
                if time < start - SAME_TIME and not isinstance(picture, Loss):
                    frames.clear()  # of a loss that is over
                    continue
                frames.append(
                    (time, Picture(prepare(picture)) if isinstance(picture, Picture) else picture)
                )
                if time >= end - SAME_TIME:
                    break
        except DamagedVideoError as error:
            return _Shrunk(frames, error)
        return _Shrunk(frames, reader.end)


def _key_before(reader: Reader, time: float) -> float:
    return next(reader.pictures(time))[0]


class _Shared(Preparer):
    """Gives the workers' frames as a reader would, and stands in for the preparer that made them.

    A zoom's closer look needs a frame at its full size. That is decoded here, by `reader`.
    """

    seekable, end = False, 0.0

    def __init__(
        self,
        reader: VideoReader,
        taken: Values,
        runs: Iterator[_Shrunk],
        mode: Mode,
        crop: Crop | None,
        max_pixels: int | None,
    ) -> None:
        super().__init__(mode, crop, max_pixels)
        super().prepare(reader.first)
        self._reader, self._taken, self._runs = reader, taken, runs
        self._own: Iterator[Timed] = iter(())
        self._time = self._own_time = -math.inf

    def pictures(self, start: float) -> Iterator[Timed]:
        for frames, end in self._runs:
            for time, picture in frames:
                if time > self._time:  # Runs overlap.
                    self._time = time
                    yield time, picture
            if isinstance(end, DamagedVideoError):
                raise end
            self.end = end

    def prepare(self, picture: Picture) -> Pixels:
        return cast(Pixels, picture.data)

    def closer(self, crop: Crop, max_pixels: int) -> Pixels:
        if self._time > self._own_time + _NEAR:
            place = int(np.searchsorted(self._taken, self._time + SAME_TIME)) - 1
            self._own = self._reader.frames(float(self._taken[max(place, 0)]), thinned=True)
        self._own_time = self._time
        found = (each for time, each in self._own if time >= self._time - SAME_TIME)
        super().prepare(next(each for each in found if isinstance(each, Picture)))
        return super().closer(crop, max_pixels)
