"""From the SOURCE arguments to clips."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from logcov.base.boxes import parse_crop
from logcov.base.clip import Clip
from logcov.cli.cast import Cast
from logcov.cli.console import progress, say
from logcov.cli.failures import Failures

if TYPE_CHECKING:
    from logcov.segments.settings import Settings


def clips_of(
    sources: Sequence[str], fps: float | None, crops: Sequence[str] | None = None
) -> list[Clip]:
    """Return a clip for each region of each source, in that order."""
    from logcov.video import rates_for

    regions = list(dict.fromkeys(map(parse_crop, crops or []))) or [None]
    rated = zip(sources, rates_for(sources, fps, say), strict=True)
    return [Clip(source, fps=rate, crop=region) for source, rate in rated for region in regions]


def actors_of(
    clips: Sequence[Clip], cast: Cast, settings: "Settings", failures: Failures, n_jobs: int | None
) -> list[Clip]:
    """Return a clip for each actor of each clip, and report the clips in which none is found."""
    if not (who := cast.keywords(len({clip.source for clip in clips}))):
        return list(clips)
    from logcov.estimators.actor_clips import actor_clips

    found = []
    for clip in clips:
        with failures.attempt(), progress(f"Finding the actors in {clip.source}"):
            found += actor_clips(clip, settings, **who, n_jobs=n_jobs)
    return found
