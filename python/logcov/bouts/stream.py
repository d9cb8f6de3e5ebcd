"""A timeline of frames that come one at a time."""

import math
from typing import TypeAlias

import numpy as np
from av import VideoFrame
from numpy.typing import ArrayLike

from logcov import video
from logcov.base.clip import Clip, Crop, as_crop
from logcov.base.errors import LogcovError
from logcov.base.times import is_between
from logcov.bouts.chain import BoutChain
from logcov.bouts.timeline import Bout
from logcov.learning.model import Model
from logcov.segments.describer import Describer
from logcov.segments.pauses import LONGEST_INTERVAL
from logcov.segments.wiring import check_kind
from logcov.video.frames import Picture
from logcov.video.geometry import displayed_size
from logcov.video.kinds import DIFFERENT_MASKS, mask_area
from logcov.video.sources import naming

Frame: TypeAlias = ArrayLike | VideoFrame | Picture

LATEST_TIME = 3.9e9
"""Below the core's limit, and above any time since 1970 until the year 2093."""
_KIND_INTERVAL = 8
"""Frames between looks at the kind: about the 0.3 s that a file is given."""
_NAME = "the stream"


class Stream:
    """Finds bouts as frames arrive, in constant memory. They are the bouts that a file would give.

    A frame without a time comes `1 / fps` after the one before it, and the first at 0.
    `crop` replaces the model's own.
    """

    def __init__(
        self,
        model: Model,
        fps: float = 25,
        *,
        min_bout: float | None = None,
        crop: Crop | None = None,
        n_jobs: int | None = None,
    ) -> None:
        if not is_between(fps, 1 / LONGEST_INTERVAL, 1e5):
            raise LogcovError(f"the stream: fps must be from 0.5 to 100,000, not {fps!r}")
        self._fps, self._model, self._n_jobs = float(fps), model, n_jobs
        self._clip = Clip(_NAME, crop=as_crop(crop))
        self._chain = BoutChain(model, min_bout, n_jobs)
        mode, max_pixels = model.descriptor.reading
        self._prepare = video.Preparer(mode, self._clip.crop or model.settings.crop, max_pixels)
        self._describer: Describer | None = None
        self._latest = -math.inf
        # Counting from the last given time, and not adding intervals, keeps the clock exact.
        self._given, self._since_given = 0.0, 0
        self._count, self._closed = 0, False
        self._kind_is_open = model.settings.kind == "auto"
        self._mask_areas: set[int] = set()
        self._has_lost = False

    def push(self, frame: Frame, time: float | None = None) -> list[Bout]:
        """Take a frame, shown at `time` seconds, and return the bouts that it completes."""
        if self._closed:
            raise LogcovError("the stream is closed, and takes no more frames")
        shown = self._given + self._since_given / self._fps if time is None else self._checked(time)
        with naming(_NAME):
            pixels = self._prepare(frame)
            if not isinstance(frame, Picture):
                frame = Picture(frame if isinstance(frame, VideoFrame) else np.asarray(frame))
            if self._kind_is_open and self._count % _KIND_INTERVAL == 0:
                self._check_kind(frame)
            describer = self._describer = self._describer or self._begin(frame)
            self._count += 1
            if time is not None:
                self._given, self._since_given = shown, 0
            self._latest, self._since_given = shown, self._since_given + 1
            describer.push(video.Frames(pixels[None], np.array([shown]), shown + 1 / self._fps))
        return self._judge(describer)

    def lose_signal(self) -> list[Bout]:
        """Return the open bouts. The time until the next frame is `(no signal)`, however short."""
        if self._describer is None:
            return []
        # The next frame must come after the last has ended, or bouts overlap.
        self._latest = self._describer.now - 1e-9
        with naming(_NAME):
            self._describer.lose_signal()
        return self._judge(self._describer)

    def close(self, time: float | None = None) -> list[Bout]:
        """Return the remaining bouts. From the last frame to a later `time` there is no signal."""
        end = -math.inf if time is None else _seconds(time)
        self._closed = True
        bouts = self.lose_signal()
        describer, self._describer = self._describer, None
        if describer is None:
            return []
        return bouts + self._chain.lost(describer.span[0], max(describer.now, end))

    @property
    def current(self) -> Bout | None:
        """The best guess at the bout under way, or None before the first segment."""
        if self._describer is None:
            return None
        first, now = self._describer.span
        bouts = self._chain.open_bouts(now) or self._chain.lost(first, now) * self._has_lost
        return bouts[-1] if bouts else None

    def _begin(self, first: Picture) -> Describer:
        model, view = self._model, displayed_size(first)
        clip = model.settings.framed(self._clip, view)
        return Describer(clip, view, model.settings, model.descriptor, self._n_jobs, longest_hold=0)

    def _judge(self, describer: Describer) -> list[Bout]:
        pieces = describer.drain()
        self._has_lost |= bool(describer.gaps) or any(piece.closes for piece in pieces)
        describer.gaps.clear()  # or they would pile up for ever
        return self._chain.push(pieces)

    def _check_kind(self, frame: Picture) -> None:
        """One frame of footage settles the kind. Masks take a few, since footage may fade in."""
        if (area := mask_area(frame)) is not None:
            self._mask_areas.add(area)
            if len(self._mask_areas - {0}) < DIFFERENT_MASKS:
                return
        check_kind("footage" if area is None else "masks", self._model.descriptor)
        self._kind_is_open = False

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
