"""The timeline of a recording of any length."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

from logcov.actors.arenas import Arenas
from logcov.actors.locator import Locator
from logcov.base.clip import Clip, as_clip, source_name
from logcov.base.errors import LogcovError
from logcov.base.labels import NO_MOTION, NO_SIGNAL
from logcov.base.times import TICKS_PER_SECOND
from logcov.bouts.chain import BoutChain, doubted, scored_together, warn_of_doubts
from logcov.bouts.finder import checked_min_bout
from logcov.bouts.timeline import Bout, Timeline
from logcov.embedding.embedding import PIECE
from logcov.learning.model import Model
from logcov.learning.scored import Scored
from logcov.segments.batch import Source
from logcov.segments.cast import Cast, cast_of
from logcov.segments.describer import Describer, Piece
from logcov.segments.segments import Segments
from logcov.segments.wiring import actor_pieces
from logcov.video.sources import naming

MOST_GAPS_NAMED = 5

Found: TypeAlias = Callable[[Timeline, float], None]
"""Given a clip's newly found bouts, as a timeline of their own, and the time reached."""
_Step: TypeAlias = tuple[int, Describer, list[Piece], bool]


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


def actor_timelines(
    model: Model,
    source: Source,
    *,
    actors: int | str | None = None,
    arenas: Arenas | None = None,
    tracks: Any = None,
    min_bout: float | None = None,
    n_jobs: int | None = None,
    progress: Found = lambda found, reached: None,
    tracked: bool = False,
) -> list[Timeline]:
    """Return a timeline for each actor. With `tracked`, those of arenas have tracks too."""
    min_bout, masks = checked_min_bout(min_bout), model.descriptor.kind == "masks"
    cast = cast_of(source, model.settings, masks, actors, arenas, tracks, n_jobs, tracked=tracked)
    found = _of_cast(model, cast, min_bout, n_jobs, progress)
    tracks = cast.tracks
    return [replace(each, tracks=tracks) for each in found]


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
    cast = Cast([as_clip(clip) for clip in clips])
    return _of_cast(model, cast, checked_min_bout(min_bout), n_jobs, progress)


def _of_cast(
    model: Model, cast: Cast, min_bout: float, n_jobs: int | None, progress: Found
) -> list[Timeline]:
    lanes: dict[int, _Lane] = {}
    at_rest = bool(model.judge.scorer.weighing.still)
    try:
        with closing(actor_pieces(cast, model.settings, model.watching, n_jobs, at_rest)) as steps:
            for (index, describer, pieces, ended), scored in _scored(model, cast, steps, n_jobs):
                if index not in lanes:
                    tracks = cast.clips[index].tracks
                    tracks = cast.given if isinstance(tracks, Locator) else tracks
                    chain = BoutChain(model, min_bout, n_jobs)
                    lanes[index] = _Lane(describer, chain, progress, tracks)
                chain = lanes[index].chain
                bouts = chain.push(pieces, scored)
                lanes[index].report(bouts + chain.lost(*describer.span) if ended else bouts)
    except KeyboardInterrupt:
        for lane in lanes.values():
            lane.report(lane.chain.open_bouts())
        raise
    with naming(cast.clips[0]):
        found = [lanes[index].finished() for index in range(len(cast.clips))]
    warn_of_trouble([lane.describer for lane in lanes.values()], source_name(cast.clips[0]))
    return found


def _scored(
    model: Model, cast: Cast, steps: Iterator[_Step], n_jobs: int | None
) -> Iterator[tuple[_Step, dict[Segments, Scored]]]:
    """The actors' steps come in rounds. Those of a round are scored together, a few at a time."""
    lot: list[_Step] = []

    def flush() -> list[tuple[_Step, dict[Segments, Scored]]]:
        taken, lot[:] = lot[:], []
        scored = scored_together(model, (piece for step in taken for piece in step[2]), n_jobs)
        return [(step, scored) for step in taken]

    try:
        for step in steps:
            rows = sum(len(piece.segments) for each in (*lot, step) for piece in each[2])
            if lot and (step[0] <= lot[-1][0] or rows > PIECE):
                yield from flush()
            lot.append(step)
            if step[0] == len(cast.clips) - 1:
                yield from flush()
    except LogcovError:  # A file that is cut still gives all that it holds.
        yield from flush()
        raise
    yield from flush()


@dataclass
class _Lane:
    """One actor's bouts so far."""

    describer: Describer
    chain: BoutChain
    progress: Found
    tracks: Any
    bouts: list[Bout] = field(default_factory=list)

    def report(self, bouts: list[Bout]) -> None:
        bouts = doubted(bouts, self.describer)
        self.bouts += bouts
        self.progress(self._timeline(bouts, None), self.describer.now)

    def finished(self) -> Timeline:
        if all(bout.label in (NO_MOTION, NO_SIGNAL) for bout in self.bouts):
            self.describer.refuse_if_blind(self.chain.fitted)
        return self._timeline(self.bouts, self.describer.frames / (self.describer.shown or 1))

    def _timeline(self, bouts: list[Bout], fps: float | None) -> Timeline:
        clip, classes = self.describer.clip, self.chain.model.classes
        where = clip.crop, clip.actor, clip.fps
        return Timeline(source_name(clip), bouts, fps, *where, classes, tracks=self.tracks)


def _pieces(segments: Segments) -> Iterator[Piece]:
    for start, end in segments.takes or [segments.span]:
        # The last few segments may be missing for want of later frames, and not of motion.
        settled = max(end - (segments.descriptor.length + 2) / TICKS_PER_SECOND, start + 1e-3)
        own = (segments.start >= start - 1e-6) & (segments.start < end - 1e-6)
        yield Piece(segments[own], (start, end), settled, True)


def warn_of_trouble(describers: Sequence[Describer], name: str) -> None:
    gaps = sorted({gap for each in describers for gap in each.gaps})
    places = [f"from {gap.start:.2f} to {gap.end:.2f} s ({gap.cause})" for gap in gaps]
    if places:
        more = len(places) - MOST_GAPS_NAMED
        listed = ", ".join(places[:MOST_GAPS_NAMED]) + (f" and {more} more times" * (more > 0))
        warnings.warn(f"{name}: nothing could be seen {listed}: that is {NO_SIGNAL}", stacklevel=5)
    doubts = {
        doubt
        for each in describers
        for doubt in (each.locator.doubts if each.locator else [])
        if each.clip.actor in doubt.actors
    }
    warn_of_doubts(sorted(doubts), name)
