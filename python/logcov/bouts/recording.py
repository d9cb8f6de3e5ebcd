"""The timeline of a recording of any length."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from typing import TypeAlias

from logcov.base.clip import Clip, as_clip, source_name
from logcov.base.errors import LogcovError
from logcov.base.labels import NO_MOTION, NO_SIGNAL
from logcov.base.times import TICKS_PER_SECOND
from logcov.bouts.chain import BoutChain
from logcov.bouts.finder import checked_min_bout
from logcov.bouts.timeline import Bout, Timeline
from logcov.learning.model import Model
from logcov.segments.batch import Source
from logcov.segments.describer import Describer, Piece
from logcov.segments.segments import Segments
from logcov.segments.wiring import feed
from logcov.video import DamagedVideoError, Frames
from logcov.video.blocks import Gap
from logcov.video.sources import naming

BATCH_SECONDS = 2.5
"""Segments are judged this far apart, which spreads Python's cost. It changes no bout."""
MOST_GAPS_NAMED = 5

Found: TypeAlias = Callable[[Timeline, float], None]
"""Given a clip's newly found bouts, as a timeline of their own, and the time reached."""


def timeline(
    model: Model,
    source: Source,
    *,
    min_bout: float | None = None,
    n_jobs: int | None = None,
    progress: Callable[[list[Bout], float], None] = lambda bouts, reached: None,
) -> Timeline:
    """Return what happened in `source`, and when. No bout is shorter than `min_bout` seconds."""
    if not isinstance(source, Segments):
        return timelines(
            model,
            [as_clip(source)],
            min_bout=min_bout,
            n_jobs=n_jobs,
            progress=lambda found, reached: progress(found.bouts, reached),
        )[0]
    chain, whole = BoutChain(model, min_bout, n_jobs), model.segments(source, n_jobs)
    bouts = chain.push(_pieces(whole)) + chain.lost(*whole.span)
    return Timeline(whole.source, bouts, None, whole.region, whole.actor, whole.fps, model.classes)


def timelines(
    model: Model,
    clips: Sequence[Clip],
    *,
    min_bout: float | None = None,
    n_jobs: int | None = None,
    progress: Found = lambda found, reached: None,
) -> list[Timeline]:
    """Return a timeline for each clip of one source, such as its regions, from one decode.

    If the reading is interrupted or the file is cut, `progress` also gets the open bouts.
    """
    clips, min_bout = [as_clip(clip) for clip in clips], checked_min_bout(min_bout)
    lanes: dict[int, _Lane] = {}
    try:
        with closing(feed(clips, model.settings, model.descriptor, n_jobs)) as blocks:
            for index, describer, block in blocks:
                if index not in lanes:
                    lanes[index] = _Lane(describer, BoutChain(model, min_bout, n_jobs), progress)
                with naming(clips[index]):
                    lanes[index].push(block)
    except KeyboardInterrupt:
        for lane in lanes.values():
            lane.report(lane.chain.open_bouts())
        raise
    except DamagedVideoError:
        for lane in lanes.values():
            with suppress(LogcovError):
                lane.push(None)
        raise
    with naming(clips[0]):
        found = [lanes[index].finished() for index in range(len(clips))]
    _warn_of(sorted({gap for lane in lanes.values() for gap in lane.describer.gaps}), clips[0])
    return found


@dataclass
class _Lane:
    """One clip on its way from blocks of frames to bouts."""

    describer: Describer
    chain: BoutChain
    progress: Found
    bouts: list[Bout] = field(default_factory=list)
    judged: float = 0.0
    closed: bool = False

    def push(self, block: Frames | Gap | None) -> None:
        describer = self.describer
        if block is not None:
            describer.push(block)
            if describer.now - self.judged >= BATCH_SECONDS:
                self.report(self.chain.push(describer.drain()))
        elif not self.closed:
            self.closed = True
            describer.lose_signal()
            self.report(self.chain.push(describer.drain()) + self.chain.lost(*describer.span))

    def report(self, bouts: list[Bout]) -> None:
        self.bouts += bouts
        self.judged = self.describer.now
        self.progress(self._timeline(bouts, None), self.judged)

    def finished(self) -> Timeline:
        if all(bout.label in (NO_MOTION, NO_SIGNAL) for bout in self.bouts):
            self.describer.refuse_if_blind(self.chain.fitted)
        start, end = self.describer.span
        seen = end - start - sum(gap.end - gap.start for gap in self.describer.gaps)
        return self._timeline(self.bouts, self.describer.frames / seen)

    def _timeline(self, bouts: list[Bout], fps: float | None) -> Timeline:
        clip, classes = self.describer.clip, self.chain.model.classes
        return Timeline(source_name(clip), bouts, fps, clip.crop, clip.actor, clip.fps, classes)


def _pieces(segments: Segments) -> Iterator[Piece]:
    for start, end in segments.takes or [segments.span]:
        # The last few segments may be missing for want of later frames, and not of motion.
        settled = max(end - (segments.descriptor.length + 2) / TICKS_PER_SECOND, start + 1e-3)
        own = (segments.start >= start - 1e-6) & (segments.start < end - 1e-6)
        yield Piece(segments[own], (start, end), settled, True)


def _warn_of(gaps: Iterable[Gap], clip: Clip) -> None:
    places = [f"from {gap.start:.2f} to {gap.end:.2f} s ({gap.cause})" for gap in gaps]
    if places:
        more = len(places) - MOST_GAPS_NAMED
        listed = ", ".join(places[:MOST_GAPS_NAMED]) + (f" and {more} more times" * (more > 0))
        name = source_name(clip)
        warnings.warn(f"{name}: nothing could be seen {listed}: that is {NO_SIGNAL}", stacklevel=4)
