"""Frames in, segments out: the one path for files, arrays and live cameras."""

import os
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from logcov import _core
from logcov.base.clip import Clip, source_name
from logcov.base.errors import LogcovError
from logcov.base.threads import thread_count
from logcov.features import flow
from logcov.features import silhouette as silhouettes
from logcov.segments.descriptor import TICKS_PER_SECOND, Descriptor, Features
from logcov.segments.segments import Segments
from logcov.video import Frames, Mode


class TooShortError(LogcovError):
    """A clip does not fill one segment."""


def reading(descriptor: Descriptor) -> tuple[Mode, int | None]:
    """Return the `mode` and the `max_pixels` with which frames must be read."""
    if descriptor.features != "silhouette":
        return "mask" if descriptor.kind == "masks" else "grey", flow.WORKING_PIXELS
    if descriptor.kind == "footage":
        return silhouettes.MODE, silhouettes.WORKING_PIXELS
    return "mask", None


def file_of(clip: Clip) -> str | None:
    """Return the absolute path of the clip's file or folder, or None for an array."""
    if isinstance(clip.source, np.ndarray | Clip):
        return None
    path = os.fsdecode(clip.source)
    return path if "\0" in path else os.path.realpath(path)


class SegmentStream:
    """Describes frames as they arrive, holding no more of them than one segment needs.

    Read the frames with `mode` and `max_pixels`. `background` is the empty scene, prepared in the
    same way. `clip` is where they come from, for the segments and the errors to name.
    """

    def __init__(
        self,
        descriptor: Descriptor,
        background: NDArray[np.uint8] | None = None,
        n_jobs: int | None = None,
        clip: Clip | None = None,
    ) -> None:
        descriptor.require_current()
        self.descriptor, self._clip = descriptor, clip
        self._source = "the stream" if clip is None else source_name(clip)
        self._file = None if clip is None else file_of(clip)
        self.mode, self.max_pixels = reading(descriptor)
        self._threads = thread_count(n_jobs)
        self._first = self._end = 0.0
        self._frames = 0
        self._mask_maker = (
            silhouettes.MaskMaker(background) if descriptor.needs_mask_maker else None
        )
        self._describer = _describer(
            descriptor.features, descriptor.length, descriptor.step, descriptor.centre
        )
        self._kept: list[tuple[NDArray[Any], ...]] = []

    @property
    def settled(self) -> float:
        """Every segment that starts before this time has been returned."""
        return self._first + self._describer.settled() / TICKS_PER_SECOND

    def push(self, frames: Frames) -> Segments:
        """Take the next frames, and return the segments that they complete."""
        self.feed(frames)
        return self._collect()

    def feed(self, frames: Frames) -> None:
        """Take the next frames, and keep their segments for the next `push` or `close`."""
        if self._frames == 0 and len(frames.times):
            self._first = float(frames.times[0])
        self._frames += len(frames.times)
        self._end = frames.end
        try:
            for block in self._mask_maker.push(frames) if self._mask_maker else (frames,):
                self._describe(block)
        except LogcovError as error:
            raise LogcovError(f"{self._place()}: {error}") from None

    def close(self, end: float | None = None) -> Segments:
        """Return the remaining segments of a video that ends at `end`, or with its last frame."""
        self._end = self._end if end is None else end
        try:
            for block in self._mask_maker.close() if self._mask_maker else ():
                self._describe(block)
            self._keep(self._describer.close(self._end))
        except LogcovError as error:
            raise LogcovError(f"{self._place()}: {error}") from None
        return self._collect()

    def refuse_if_short(self) -> None:
        """After no segment came out, tell a clip that is too short from one with nothing moving."""
        duration = self._end - self._first
        interval = duration / max(self._frames, 1)
        needed = self.descriptor.length / TICKS_PER_SECOND
        if self.descriptor.features != "silhouette":
            if interval > flow.LONGEST_INTERVAL and self._frames > 1:
                raise LogcovError(
                    f"{self._place()}: its frames are {interval:.1f} s apart, "
                    "and optical flow needs at least one a second"
                )
            # The differences look two frames ahead, and fast video is thinned to about a tick.
            needed += 2 * max(interval, 1 / TICKS_PER_SECOND)
        if self._describer.settled() == 0 and duration < needed - 1e-6:
            raise TooShortError(
                f"{self._place()}: too short to describe: it lasts {duration:.2f} s, "
                f"and one segment needs {needed:.2f} s"
            )

    def _place(self) -> str:
        clip = self._clip
        if clip is None or (clip.start is None and clip.end is None):
            return self._source
        end = "its end" if clip.end is None else f"{clip.end:g} s"
        return f"{self._source}, from {clip.start or 0:g} s to {end}"

    def _describe(self, frames: Frames) -> None:
        pixels = frames.pixels
        if self.mode == "mask" and self.descriptor.features != "silhouette":
            pixels = (pixels != 0) * np.uint8(255)
        self._keep(self._describer.push(pixels, frames.times, self._threads))

    def _keep(self, described: tuple[NDArray[Any], ...]) -> None:
        if len(described[0]):
            self._kept.append(described)

    def _collect(self) -> Segments:
        kept, self._kept = self._kept or [_nothing(self.descriptor.features)], []
        columns = kept[0] if len(kept) == 1 else map(np.concatenate, zip(*kept, strict=True))
        ticks, counts, changes, means, covariances = columns
        start = ticks / TICKS_PER_SECOND
        end = (ticks + self.descriptor.length) / TICKS_PER_SECOND
        if self._first:
            start, end = start + self._first, end + self._first
        return Segments(
            covariances,
            means,
            start,
            end,
            counts,
            changes,
            self.descriptor,
            self._source,
            (self._first, self._end),
            self._file,
        )


def dimension(features: Features) -> int:
    """Return the length of a feature vector."""
    return int(_nothing(features)[3].shape[1])


def _describer(
    features: Features, length: int, step: int, centre: bool
) -> "_core.silhouette.Describer | _core.flow.Describer":
    if features == "silhouette":
        return _core.silhouette.Describer(length, step, centre)
    return _core.flow.Describer(length, step, features == "motion")


@cache
def _nothing(features: Features) -> tuple[NDArray[Any], ...]:
    """Return arrays of the right shapes with no segment in them."""
    return _describer(features, 2, 1, False).close(0)
