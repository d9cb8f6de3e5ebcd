"""A timeline of frames that come one at a time."""

import math
from typing import TypeAlias

import numpy as np
from av import VideoFrame
from numpy.typing import ArrayLike

from logcov import video
from logcov.base.errors import LogcovError
from logcov.bouts.finder import is_between
from logcov.bouts.takes import Tracker
from logcov.bouts.timeline import Bout
from logcov.learning.model import Model
from logcov.video.frames import Picture
from logcov.video.kinds import DIFFERENT_MASKS, mask_area

Frame: TypeAlias = ArrayLike | VideoFrame | Picture

LONGEST_PAUSE = 2.0
"""Frames further apart than this many seconds have lost input between them."""
LATEST_TIME = 3.9e9
_KIND_INTERVAL = 8


class Stream:
    """Finds bouts as frames arrive, in constant memory. They are the bouts that a file would give.

    A frame without a time comes `1 / fps` after the one before it, and the first at 0.
    """

    def __init__(
        self,
        model: Model,
        fps: float = 25,
        *,
        min_bout: float | None = None,
        n_jobs: int | None = None,
    ) -> None:
        if not is_between(fps, 1 / LONGEST_PAUSE, 1e5):
            raise LogcovError(f"the stream: fps must be from 0.5 to 100,000, not {fps!r}")
        self._fps = float(fps)
        self._tracker = Tracker(
            model, min_bout=min_bout, n_jobs=n_jobs, longest_pause=LONGEST_PAUSE, interval=1 / fps
        )
        describer = self._tracker.describer
        self._prepare = video.Preparer(describer.mode, model.settings.crop, describer.max_pixels)
        self._latest = -math.inf
        # Counting from the last given time, and not adding intervals, keeps the clock exact.
        self._given, self._since_given = 0.0, 0
        self._count, self._closed = 0, False
        self._expected_kind = model.descriptor.kind if model.settings.kind == "auto" else None
        self._mask_areas: set[int] = set()

    def push(self, frame: Frame, time: float | None = None) -> list[Bout]:
        """Take a frame, shown at `time` seconds, and return the bouts that it completes."""
        if self._closed:
            raise LogcovError("the stream is closed, and takes no more frames")
        shown = self._given + self._since_given / self._fps if time is None else self._checked(time)
        try:
            pixels = self._prepare(frame)
            if self._expected_kind and self._count % _KIND_INTERVAL == 0:
                self._check_kind(frame)
        except LogcovError as error:
            raise LogcovError(f"the stream: {error}") from None
        self._count += 1
        if time is not None:
            self._given, self._since_given = shown, 0
        self._latest, self._since_given = shown, self._since_given + 1
        block = video.Frames(pixels[None], np.array([shown]), shown + 1 / self._fps)
        return self._tracker.push(block)

    def lose_signal(self) -> list[Bout]:
        """Return the open bouts. The time until the next frame is `(no signal)`, however short."""
        if self._count:  # The next frame must come after the last has ended, or bouts overlap.
            self._latest = self._tracker.now - 1e-9
        return self._tracker.lose_signal()

    def close(self, time: float | None = None) -> list[Bout]:
        """Return the remaining bouts. From the last frame to a later `time` there is no signal."""
        end = None if time is None else _seconds(time)
        self._closed = True
        return self._tracker.close(end)

    @property
    def current(self) -> Bout | None:
        """The best guess at the bout under way, or None before the first segment."""
        return self._tracker.current()

    def _check_kind(self, frame: Frame) -> None:
        """One frame of footage settles the kind. Masks take a few, since footage may fade in."""
        if not isinstance(frame, Picture):
            frame = Picture(frame if isinstance(frame, VideoFrame) else np.asarray(frame))
        if (area := mask_area(frame)) is not None:
            self._mask_areas.add(area)
            if len(self._mask_areas - {0}) < DIFFERENT_MASKS:
                return
        kind = "footage" if area is None else "masks"
        if kind != self._expected_kind:
            raise LogcovError(f"holds {kind}, but the model is for {self._expected_kind}")
        self._expected_kind = None

    def _checked(self, time: float) -> float:
        if _seconds(time) <= self._latest:
            raise LogcovError(
                f"the stream: times must increase, but {time} s follows {self._latest} s"
            )
        return float(time)


def _seconds(time: float) -> float:
    if not is_between(time, -LATEST_TIME, LATEST_TIME):
        raise LogcovError(f"the stream: a time must be in seconds, not {time!r}")
    return float(time)
