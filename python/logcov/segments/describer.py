"""Frames in, segments out: the one path for files, arrays and live cameras."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol

import numpy as np

from logcov import _core, video
from logcov.actors.locator import Locator
from logcov.actors.tracks import Tracks
from logcov.actors.trails import trail_of
from logcov.actors.windows import ActorWindow
from logcov.actors.zoom import Zoom
from logcov.base.clip import Clip, source_name
from logcov.base.errors import LogcovError
from logcov.base.threads import thread_count
from logcov.base.times import TICKS_PER_SECOND, Span
from logcov.features.blocks import BlockDescriber
from logcov.features.network.describer import NetworkDescriber
from logcov.features.network.network import NETWORK
from logcov.geometry.checks import Floats
from logcov.segments.descriptor import Descriptor
from logcov.segments.pauses import LONGEST_HOLD, LONGEST_INTERVAL, NO_FRAMES, Pauses
from logcov.segments.segments import Segments, join
from logcov.segments.settings import Settings
from logcov.video.blocks import Gap
from logcov.video.frames import SAME_TIME, Frames, Pixels


class TooShortError(LogcovError):
    """A clip does not fill one segment."""


class LostError(LogcovError):
    """A clip's actor is not known to be anywhere for a part of it."""


class _Stage(Protocol):
    """What the frames pass through on their way to the features: a window, or a mask maker."""

    def push(self, frames: Frames) -> list[Frames | Gap]: ...
    def close(self) -> list[Frames | Gap]: ...


class Piece(NamedTuple):
    """The next segments of one take. No other that starts before `settled` is still to come."""

    segments: Segments
    take: Span
    settled: float
    closes: bool
    hidden: Floats | float = 0.0
    """How far another actor, in passing, spoils each segment: from 0 to 1."""


@dataclass
class _Take:
    """Video between two losses of the signal. Each has its own grid, so a gap costs nothing."""

    start: float
    end: float
    blocks: BlockDescriber


class Describer:
    """Describes the frames of `clip` as they arrive, holding no more than one segment needs.

    They must be read as `descriptor.reading` says, from a view of the size `view`, and through any
    `zoom`. A clip's tracks must be a Locator, and its frames are then read at their full size.
    `others` are frames from other times of the recording, read in the same way.
    """

    def __init__(
        self,
        clip: Clip,
        view: tuple[int, int] | None,
        settings: Settings,
        descriptor: Descriptor,
        n_jobs: int | None = None,
        longest_hold: float = LONGEST_HOLD,
        zoom: Zoom | None = None,
        others: Pixels | None = None,
    ) -> None:
        self.clip, self.descriptor, self._view = clip, descriptor, view
        self._threads, self._others = thread_count(n_jobs), others
        self._pauses = Pauses(longest_hold, descriptor.kind == "masks")
        self._origin, self._sets = (source_name(clip), clip.file), descriptor.sets
        self._brightens = descriptor.kind == "masks" and not all(s.of_masks for s in self._sets)
        self._stage: _Stage | None = zoom
        self.locator: Locator | None = clip.tracks
        if self.locator and clip.actor and view:
            if descriptor.makes_masks:
                raise LogcovError(
                    "silhouettes are made from footage of one actor only: "
                    "use the default features, arenas, or masks"
                )
            region, in_place = clip.crop or (0, 0, *view), descriptor.lead.of_masks
            self._stage = ActorWindow(self.locator, clip.actor, region, view, in_place)
        elif descriptor.makes_masks:
            from logcov.actors.masks import MaskMaker  # Late: only this needs OpenCV.

            scene, (mode, max_pixels) = settings.background, descriptor.reading
            if scene is not None:
                scene = video.read_picture(scene, mode, crop=clip.crop, max_pixels=max_pixels)
            self._stage = MaskMaker(scene)
        self._network: NetworkDescriber | None = None
        if descriptor.network and view:
            self._network = NetworkDescriber(descriptor.network, clip, view, self._threads)
        self._take: _Take | None = None
        self._closed: list[_Take] = []
        self._first: float | None = None
        self.now, self.frames, self.shown = 0.0, 0.0, 0.0
        """When the latest frame or gap ends, how many frames there have been, and their seconds."""
        self.gaps: list[Gap] = []
        """What could not be seen, and why."""
        self.described: list[Frames] = []
        """What the feature sets saw in the latest call: its frames, windows or masks."""

    @property
    def span(self) -> Span:
        return self._first or 0.0, self.now

    def push(self, block: Frames | Gap) -> None:
        if self._first is None:
            self._first = block.start if isinstance(block, Gap) else float(block.times[0])
        self.now, self.described, counted = block.end, [], self.frames
        if self.locator and isinstance(block, Frames):
            self.locator.advance(block, self.descriptor.kind == "masks")
        for part in [block] if isinstance(block, Gap) else self._pauses.split(block):
            if isinstance(part, Gap):
                with suppress(LogcovError):  # The masks may yet be found after the gap.
                    self._describe(self._stage.close() if self._stage else [])
                self._describe([part])
            else:
                self.frames += len(part.times)
                self.shown += part.end - float(part.times[0])
                if self._network and isinstance(block, Frames):
                    self._network.push(block, part.times)
                self._describe(self._stage.push(part) if self._stage else [part])
        if isinstance(block, Gap):
            self._pauses.restart()
        else:
            self.frames += block.passed * (self.frames - counted) / len(block.times)

    def pass_over(self, end: float) -> None:
        """In place of a push: the latest frame stands for one more, which is shown until `end`."""
        self.now = end
        if self._take:
            self._take.end = end

    def lose_signal(self) -> None:
        """End the take with the latest frame, as at the end of the video."""
        self.described = []
        self._pauses.restart()
        self._describe(self._stage.close() if self._stage else [])
        self._close_take()

    def drain(self) -> list[Piece]:
        """Hand over the segments that are finished."""
        pieces = [self._piece(take, True) for take in self._closed]
        self._closed = []
        return pieces + ([self._piece(self._take, False)] if self._take else [])

    def finish(self) -> Segments:
        """End the video, and return all of its segments."""
        self.lose_signal()
        if self.locator and self.gaps:
            start, end, cause = self.gaps[0]
            raise LostError(f"nothing could be seen from {start:.2f} to {end:.2f} s: {cause}")
        pieces = self.drain()
        parts = [piece.segments for piece in pieces]
        if not any(parts):
            self.refuse_if_blind(any(piece.settled > piece.take[0] for piece in pieces))
        segments = join(parts)
        if self.locator and self.clip.actor and isinstance(self.locator.finder, Tracks):
            segments = replace(
                segments, trail=trail_of(self.locator.finder, self.clip.actor, self.span)
            )
        if pieces[0].take == segments.span and len(pieces) == 1:
            return segments
        return replace(segments, takes=tuple(piece.take for piece in pieces))

    def refuse_if_blind(self, fitted: bool) -> None:
        """After no segment came out, tell a clip that could not be seen from one that is still.

        `fitted` says whether there was room for a segment.
        """
        duration = self.now - self.span[0]
        blind = sum(gap.end - gap.start for gap in self.gaps if gap.cause != NO_FRAMES)
        interval = (duration - blind) / max(self.frames, 1)
        if interval > LONGEST_INTERVAL and self.frames > 1:
            raise LogcovError(
                f"its frames are {interval:.1f} s apart, and logcov needs one every 2 s. "
                "Give a time-lapse a higher --fps (fps)"
            )
        if self.gaps and not fitted and not self.locator:  # The others may have been seen.
            raise LogcovError(f"nothing could be seen: {self.gaps[0].cause}")
        if not fitted and duration < (needed := self.descriptor.shortest(interval)) - SAME_TIME:
            raise TooShortError(
                f"too short to describe: it lasts {duration:.2f} s, "
                f"and one segment needs {needed:.2f} s"
            )

    def _describe(self, blocks: Sequence[Frames | Gap]) -> None:
        how = self.descriptor
        for block in blocks:
            if isinstance(block, Gap):
                self._close_take(block.start)
                if self.gaps and self.gaps[-1].end >= block.start - SAME_TIME:
                    block = self.gaps.pop()._replace(end=block.end)
                self.gaps.append(block)
                continue
            if self._brightens:
                block = replace(block, pixels=(block.pixels != 0) * np.uint8(255))
            if self._take is None:
                describer = BlockDescriber(
                    self._sets, how.length, how.step, how.centre, how.view == "top", self._others
                )
                self._take = _Take(float(block.times[0]), block.end, describer)
            self._take.end = block.end
            self._take.blocks.push(block, self._threads)
            self.described.append(block)

    def _close_take(self, end: float | None = None) -> None:
        take, self._take = self._take, None
        if take is not None:
            take.end = take.end if end is None else end
            take.blocks.close(take.end)
            self._closed.append(take)

    def _piece(self, take: _Take, closes: bool) -> Piece:
        ticks, blocks = take.blocks.drain()
        start, end = _core.covariance.spans(ticks, self.descriptor.length, take.start)
        settled = take.start + take.blocks.settled / TICKS_PER_SECOND
        if self._network:
            blocks[NETWORK] = self._network.block(start, end, min(settled, take.end))
        (name, file), clip = self._origin, self.clip
        segments = Segments(
            blocks,
            start,
            end,
            self.descriptor,
            name,
            self.span,
            file,
            clip.crop,
            clip.actor,
            self._view,
            clip.fps,
        )
        hidden = self._stage.hidden(start, end) if isinstance(self._stage, ActorWindow) else 0.0
        return Piece(segments, (take.start, take.end), settled, closes, hidden)
