"""A clip for each actor, for work that takes clips one at a time."""

from dataclasses import replace
from typing import Any

from logcov.actors.arenas import Arenas
from logcov.base.clip import Clip
from logcov.segments.cast import TrackFiles, cast_of
from logcov.segments.settings import Settings


def actor_clips(
    clip: Clip,
    settings: Settings,
    *,
    actors: int | str | None = None,
    arenas: Arenas | None = None,
    tracks: Any = None,
    n_jobs: int | None = None,
) -> list[Clip]:
    """Unlike a Cast's, they can be read in any order and again, since the tracking is done here."""
    if actors is None and tracks is None:
        return cast_of(clip, settings, arenas=arenas).clips
    if actors is None:
        tracks = TrackFiles().read(replace(clip, tracks=tracks))
    else:
        from logcov.actors.tracking import track  # Late: it is slow to import.

        tracks = track(clip, actors, arenas=arenas, crop=settings.crop, n_jobs=n_jobs)
    return [replace(clip, actor=name, tracks=tracks) for name in tracks.actors]
