"""The timeline of a recording of any length."""

from collections.abc import Callable
from contextlib import suppress

from logcov import video
from logcov.base.errors import LogcovError
from logcov.base.labels import NO_MOTION
from logcov.bouts.finder import BoutFinder, checked_min_bout
from logcov.bouts.takes import Tracker
from logcov.bouts.timeline import Bout, Timeline
from logcov.learning.model import Model
from logcov.segments.batch import Source
from logcov.segments.descriptor import TICKS_PER_SECOND
from logcov.segments.segments import Segments

LONGEST_PAUSE = 30.0
"""A file may hold one frame for this many seconds while nothing moves, as screen recorders do."""
BATCH = 16
"""Segments judged at once, which spreads Python's cost."""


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
    interrupted or the file is damaged, it is also given the bouts that were still open.
    """
    if isinstance(source, Segments):
        return _of_segments(model, model.segments(source, n_jobs), min_bout, n_jobs)
    clip = video.as_clip(source)
    tracker = Tracker(
        model, clip, min_bout=min_bout, n_jobs=n_jobs, longest_pause=LONGEST_PAUSE, batch=BATCH
    )
    first = tracker.describer
    bouts: list[Bout] = []

    def found(new: list[Bout]) -> None:
        bouts.extend(new)
        progress(new, tracker.now)

    count = 0
    blocks = video.read(
        clip, first.mode, crop=model.settings.crop, max_pixels=first.max_pixels, n_jobs=n_jobs
    )
    try:
        for frames in blocks:
            count += len(frames.times)
            found(tracker.push(frames))
    except KeyboardInterrupt:
        found(tracker.abandon())
        raise
    except video.DamagedVideoError:
        with suppress(LogcovError):
            found(tracker.close())
        raise
    found(tracker.close())
    if len(bouts) <= 1:
        first.refuse_if_short()
    return Timeline(video.source_name(clip), bouts, count / (bouts[-1].end - bouts[0].start))


def _of_segments(
    model: Model, segments: Segments, min_bout: float | None, n_jobs: int | None
) -> Timeline:
    start, end = segments.span
    finder = BoutFinder(model, start, checked_min_bout(min_bout), n_jobs)
    # The last few segments may be missing for want of later frames, and not of motion.
    settled = end - (model.descriptor.length + 2) / TICKS_PER_SECOND
    bouts = finder.push(segments, settled) + finder.close(end)
    return Timeline(segments.source, bouts or [Bout(start, end, NO_MOTION, 1.0)])
