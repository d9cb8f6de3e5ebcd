"""A timeline of frames that come one at a time."""

import math
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any, TypeAlias

import numpy as np
from av import VideoFrame
from numpy.typing import ArrayLike

from logcov import video
from logcov.actors.arenas import Arenas
from logcov.actors.zoom import Zoom
from logcov.base.clip import Clip, Crop, as_crop
from logcov.base.errors import LogcovError
from logcov.base.times import is_between
from logcov.bouts.chain import ActorBout, BoutChain, doubted, scored_together, warn_of_doubts
from logcov.bouts.finder import checked_min_bout
from logcov.bouts.timeline import Bout
from logcov.learning.model import Model
from logcov.learning.scored import Scored
from logcov.segments.cast import cast_of
from logcov.segments.describer import Describer, Piece
from logcov.segments.pauses import LONGEST_INTERVAL
from logcov.segments.segments import Segments
from logcov.segments.wiring import check_kind, zoom_for
from logcov.video.frames import Picture
from logcov.video.geometry import displayed_size
from logcov.video.kinds import DIFFERENT_MASKS, mask_area
from logcov.video.levels import checked_frame
from logcov.video.preparing import as_picture
from logcov.video.sources import naming
from logcov.video.thinning import Pace

Frame: TypeAlias = ArrayLike | VideoFrame | Picture

LATEST_TIME = 3.9e9
"""Below the core's limit, and above any time since 1970 until the year 2093."""
_KIND_INTERVAL = 8
"""Frames between looks at the kind: about the 0.3 s that a file is given."""
SAME_CONTACT = 1.0
"""Seconds after which the tracker takes a contact to be over."""
_NAME = "the stream"


@dataclass
class _Lane:
    """One actor on its way from frames to bouts."""

    describer: Describer
    chain: BoutChain
    zoom: Zoom | None
    has_lost: bool = False
    final: float = -math.inf
    """Where its last final bout ends."""

    def judge(self, pieces: list[Piece], scored: dict[Segments, Scored]) -> list[Bout]:
        self.has_lost |= bool(self.describer.gaps) or any(piece.closes for piece in pieces)
        self.describer.gaps.clear()  # or they would pile up for ever
        if bouts := self.chain.push(pieces, scored):
            self.final = bouts[-1].end
        return self.named(bouts)

    def under_way(self) -> list[Bout]:
        first, now = self.describer.span
        bouts = self.chain.open_bouts(now) or self.chain.lost(first, now) * self.has_lost
        return self.named(bouts[-1:])

    def named(self, bouts: list[Bout]) -> list[Bout]:
        clip = self.describer.clip
        if clip.actor is None:
            return bouts
        bouts = doubted(bouts, self.describer)
        return [ActorBout(**vars(bout), actor=clip.actor, crop=clip.crop) for bout in bouts]


class Stream:
    """Finds bouts as frames arrive, in constant memory. They are the bouts that a file would give.

    A frame without a time comes `1 / fps` after the one before it, and the first at 0.
    `crop` replaces the model's own. With a number of `actors`, `arenas` or `tracks`, each bout
    has an `.actor`. A number of actors is `(no signal)` until the scene has been learnt.
    """

    def __init__(
        self,
        model: Model,
        fps: float = 25,
        *,
        min_bout: float | None = None,
        crop: Crop | None = None,
        actors: int | None = None,
        arenas: Arenas | None = None,
        tracks: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        if not is_between(fps, 1 / LONGEST_INTERVAL, 1e5):
            raise LogcovError(f"the stream: fps must be from 0.5 to 100,000, not {fps!r}")
        self._fps, self._model, self._n_jobs = float(fps), model, n_jobs
        self._clip = Clip(_NAME, crop=as_crop(crop))
        self._min_bout, self._actors = checked_min_bout(min_bout), (actors, arenas, tracks)
        self._lanes: list[_Lane] = []
        self._preparers: dict[Crop | None, video.Preparer] = {}
        self._latest, self._pace = -math.inf, Pace()
        # Counting from the last given time, and not adding intervals, keeps the clock exact.
        self._given, self._since_given = 0.0, 0
        self._count, self._closed = 0, False
        self._kind_is_open = model.settings.kind == "auto"
        self._mask_areas: set[int] = set()
        self._warned = -math.inf

    def push(self, frame: Frame, time: float | None = None) -> list[Bout]:
        """Take a frame, shown at `time` seconds, and return the bouts that it completes."""
        if self._closed:
            raise LogcovError("the stream is closed, and takes no more frames")
        shown = self._given + self._since_given / self._fps if time is None else self._checked(time)
        with naming(_NAME):
            picture = as_picture(frame)
            if isinstance(picture.data, np.ndarray) and not self._count:
                checked_frame(picture.data)
        self._lanes = self._lanes if self._count else self._begin(picture)
        with naming(_NAME):
            times, end = np.array([shown]), shown + 1 / self._fps
            # Fast video is thinned as a file's is.
            zoomed = {lane.describer.clip.crop for lane in self._lanes if lane.zoom}
            blocks = {
                crop: video.Frames(prepare(picture)[None], times, end, pictures=[picture])
                for crop, prepare in self._preparers.items()
                if crop not in zoomed or shown >= self._pace.due
            }
            if self._kind_is_open and self._count % _KIND_INTERVAL == 0:
                self._check_kind(picture)
            self._count += 1
            self._pace.takes(shown)
            if time is not None:
                self._given, self._since_given = shown, 0
            self._latest, self._since_given = shown, self._since_given + 1
            for lane in self._lanes:
                if (block := blocks.get(crop := lane.describer.clip.crop)) is None:
                    lane.describer.pass_over(end)
                    continue
                if lane.zoom:
                    pixels = lane.zoom(shown, block.pixels[0], self._preparers[crop])
                    block = replace(block, pixels=np.ascontiguousarray(pixels)[None])
                lane.describer.push(block)
        self._warn(shown - SAME_CONTACT)
        if bouts := self._judge():
            self._forget_doubts()
        return bouts

    def lose_signal(self) -> list[Bout]:
        """Return the open bouts. The time until the next frame is `(no signal)`, however short."""
        for lane in self._lanes * bool(self._count):
            # The next frame must come after the last has ended, or bouts overlap.
            self._latest, self._pace = lane.describer.now - 1e-9, Pace()
            with naming(_NAME):
                lane.describer.lose_signal()
        return self._judge()

    def close(self, time: float | None = None) -> list[Bout]:
        """Return the remaining bouts. From the last frame to a later `time` there is no signal."""
        end = -math.inf if time is None else _seconds(time)
        self._closed = True
        bouts = self.lose_signal()
        self._warn(math.inf)
        lanes, self._lanes = self._lanes * bool(self._count), []
        for lane in lanes:
            first, now = lane.describer.span
            bouts += lane.named(lane.chain.lost(first, max(now, end)))
        return bouts

    @property
    def under_way(self) -> list[Bout]:
        """The best guess at each actor's bout, once it has had a segment."""
        return [bout for lane in self._lanes for bout in lane.under_way()]

    @property
    def current(self) -> Bout | None:
        """The best guess at the first actor's bout, or None before the first segment."""
        return next(iter(self.under_way), None)

    def _begin(self, first: Picture) -> list[_Lane]:
        settings, how = self._model.settings, self._model.watching
        with naming(_NAME):
            view = displayed_size(first)
        cast = cast_of(self._clip, settings, how.kind == "masks", *self._actors, live_view=view)
        lanes, (mode, max_pixels) = [], how.reading
        with naming(_NAME):
            for clip in (settings.framed(each, view) for each in cast.clips):
                zoom = zoom_for(clip, view, how)
                describer = Describer(clip, view, settings, how, self._n_jobs, 0, zoom)
                lanes.append(
                    _Lane(describer, BoutChain(self._model, self._min_bout, self._n_jobs), zoom)
                )
                most = None if clip.tracks else max_pixels
                self._preparers[clip.crop] = video.Preparer(mode, clip.crop, most)
        return lanes

    def _judge(self) -> list[Bout]:
        drained = [(lane, lane.describer.drain()) for lane in self._lanes]
        every = (piece for _, pieces in drained for piece in pieces)
        scored = scored_together(self._model, every, self._n_jobs)
        return [bout for lane, pieces in drained for bout in lane.judge(pieces, scored)]

    def _warn(self, until: float) -> None:
        """Name each contact once it is over."""
        if self._lanes and (locator := self._lanes[0].describer.locator):
            recent = takewhile(lambda doubt: doubt.end >= self._warned, reversed(locator.doubts))
            warn_of_doubts(sorted(doubt for doubt in recent if doubt.end < until), _NAME)
            self._warned = until

    def _forget_doubts(self) -> None:
        """A contact matters until it has been named, and its actors' bouts are final."""
        if locator := self._lanes[0].describer.locator:
            finals = {lane.describer.clip.actor: lane.final for lane in self._lanes}
            locator.doubts[:] = [
                doubt
                for doubt in locator.doubts
                if doubt.end >= min(self._warned, *(finals[actor] for actor in doubt.actors))
            ]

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
