"""The timeline of a recording of any length."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress

from logcov.base.clip import as_clip, source_name
from logcov.base.errors import LogcovError
from logcov.base.labels import NO_SIGNAL
from logcov.base.times import TICKS_PER_SECOND
from logcov.bouts.chain import BoutChain
from logcov.bouts.timeline import Bout, Timeline
from logcov.learning.model import Model
from logcov.segments.batch import Source
from logcov.segments.describer import Describer, Piece
from logcov.segments.segments import Segments
from logcov.segments.wiring import feed
from logcov.video import DamagedVideoError
from logcov.video.blocks import Gap
from logcov.video.sources import naming

BATCH_SECONDS = 2.5
"""Segments are judged this far apart, which spreads Python's cost. It changes no bout."""
MOST_GAPS_NAMED = 5


def timeline(
    model: Model,
    source: Source,
    *,
    min_bout: float | None = None,
    n_jobs: int | None = None,
    progress: Callable[[list[Bout], float], None] = lambda bouts, reached: None,
) -> Timeline:
    """Return what happened in `source`, and when. No bout is shorter than `min_bout` seconds.

    `progress` is given the bouts as they are found, and the time reached. If the reading is
    interrupted or the file is cut, it is also given the bouts that were still open.
    """
    chain = BoutChain(model, min_bout, n_jobs)
    if isinstance(source, Segments):
        whole = model.segments(source, n_jobs)
        bouts = chain.push(_pieces(whole)) + chain.lost(*whole.span)
        return Timeline(whole.source, bouts, crop=whole.region, actor=whole.actor)
    clip, bouts, judged = as_clip(source), [], 0.0
    describer: Describer | None = None

    def judge(describer: Describer, last: bool) -> None:
        if last:
            describer.lose_signal()
        new = chain.push(describer.drain()) + (chain.lost(*describer.span) if last else [])
        bouts.extend(new)
        progress(new, describer.now)

    try:
        with closing(feed([clip], model.settings, model.descriptor, n_jobs)) as blocks:
            for _, describer, block in blocks:
                with naming(clip):
                    if block is not None:
                        describer.push(block)
                    if block is None or describer.now - judged >= BATCH_SECONDS:
                        judge(describer, last=block is None)
                        judged = describer.now
    except KeyboardInterrupt:
        progress(chain.open_bouts(), judged)
        raise
    except DamagedVideoError:
        with suppress(LogcovError):
            if describer is not None:
                judge(describer, last=True)
        raise
    assert describer is not None
    if len(bouts) <= 1 and not (chain.fitted and bouts[0].label in model.classes):
        with naming(clip):
            describer.refuse_if_blind(chain.fitted)
    _warn_of(describer.gaps, source_name(clip))
    seen = sum(bout.duration for bout in bouts if bout.label != NO_SIGNAL)
    fps = describer.frames / (seen or bouts[-1].end - bouts[0].start)
    return Timeline(source_name(clip), bouts, fps, describer.clip.crop, clip.actor, clip.fps)


def _pieces(segments: Segments) -> Iterator[Piece]:
    for start, end in segments.takes or [segments.span]:
        # The last few segments may be missing for want of later frames, and not of motion.
        settled = max(end - (segments.descriptor.length + 2) / TICKS_PER_SECOND, start + 1e-3)
        own = (segments.start >= start - 1e-6) & (segments.start < end - 1e-6)
        yield Piece(segments[own], (start, end), settled, True)


def _warn_of(gaps: Iterable[Gap], name: str) -> None:
    places = [f"from {gap.start:.2f} to {gap.end:.2f} s ({gap.cause})" for gap in gaps]
    if places:
        more = len(places) - MOST_GAPS_NAMED
        listed = ", ".join(places[:MOST_GAPS_NAMED]) + (f" and {more} more times" * (more > 0))
        warnings.warn(f"{name}: nothing could be seen {listed}: that is {NO_SIGNAL}", stacklevel=4)
