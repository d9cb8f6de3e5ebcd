"""Tracking a recording, whose scene and actors can be learnt from the whole of it first."""

import warnings
from collections.abc import Callable, Sequence
from contextlib import closing

import numpy as np

from logcov import video
from logcov.actors.arenas import Arenas, arena_boxes
from logcov.actors.locator import Locator
from logcov.actors.tracking.sampling import sample
from logcov.actors.tracking.stage import part_of
from logcov.actors.tracking.survey import MovingCameraError, survey
from logcov.actors.tracking.tracker import MAX_TOGETHER, Tracker, number_of, region_of
from logcov.actors.tracks import Tracks
from logcov.actors.whereabouts import Doubt, Whereabouts
from logcov.base.clip import Crop, Source, as_clip, as_crop, source_name
from logcov.base.errors import LogcovError
from logcov.base.threads import thread_count
from logcov.video.blocks import Lens
from logcov.video.frames import Pixels
from logcov.video.sources import naming, opened

_DOUBTS_NAMED = 5


class NobodyFoundError(LogcovError):
    """The footage shows nothing that can be followed."""


def track(
    source: Source,
    actors: int | str = "auto",
    *,
    arenas: Arenas | None = None,
    crop: Crop | None = None,
    n_jobs: int | None = None,
    progress: Callable[[float], None] | None = None,
) -> Tracks:
    """Follow each actor before a fixed camera.

    `actors` is their number, or "auto" to work it out. `arenas` is a grid such as "10x2" (rows by
    columns) within `crop`, or a box for each name, with one actor in each. `progress` is called
    with the time that has been reached, in seconds. Actors are lost where frames are spoilt.
    """
    clip = as_clip(source).within(as_crop(crop))
    masks = bool(video.holds_masks(clip))
    tracker = tracker_for(clip, actors, arenas=arenas, masks=masks, n_jobs=n_jobs)
    locator = Locator(tracker, keep=True)
    threads, lenses = thread_count(n_jobs), [Lens(lends=True)]
    with (
        opened(clip, threads, rough=True) as reader,
        closing(
            video.read_stretches(reader, [clip], "mask" if masks else "grey", lenses, threads > 1)
        ) as blocks,
    ):
        for _, block in blocks:
            if isinstance(block, video.Frames):
                locator.advance(block, masks)
            else:
                locator.note(Whereabouts.lost(np.array([block.start]), len(tracker.actors)))
                span = f"from {block.start:.2f} s to {block.end:.2f} s"
                _warn(clip, f"nothing can be seen {span}: {block.cause}")
            if progress is not None:
                progress(block.end)
        if not len(locator.latest.times):
            raise LogcovError("the stretch holds no frame")
    if locator.doubts:
        _warn(clip, doubts_text(sorted(locator.doubts)))
    return locator.found()


def tracker_for(
    source: Source,
    actors: int | str = "auto",
    *,
    arenas: Arenas | None = None,
    masks: bool = False,
    n_jobs: int | None = None,
) -> Tracker:
    """Return a tracker for a source's region, having looked at frames from all through it.

    With `masks`, the source holds silhouettes, which the tracker takes as 255 on 0.
    """
    clip, size = as_clip(source), video.probe(source)
    view = size.width, size.height
    with naming(clip):
        region = region_of(view, clip.crop)
        boxes = {} if arenas is None else arena_boxes(arenas, view, clip.crop)
        wanted = number_of(actors, boxes)
    frames = sample(clip, "mask" if masks else "grey", thread_count(n_jobs))
    frames = list(map(_white, frames)) if masks else frames
    regions = [[frame[part_of(box, region)] for frame in frames] for box in boxes.values()]
    try:
        plans = survey(regions or [frames], wanted)
    except MovingCameraError:
        raise NobodyFoundError(
            f"{source_name(clip)}: the camera moves, or most of the view does, and actors can be "
            "followed only before a fixed camera. Give tracks from another program"
        ) from None
    found = sum(plan.found for plan in plans if plan)
    if not found:
        raise NobodyFoundError(
            f"{source_name(clip)}: no actor can be found: nothing in the view both moves and "
            "stands out from the scene"
        )
    if wanted is None and found > MAX_TOGETHER:
        raise LogcovError(
            f"{source_name(clip)}: about {found} things move, which is past the limit of "
            f"{MAX_TOGETHER} actors in one view. Give a crop, arenas or their number"
        )
    if not boxes and wanted not in (None, found):
        _warn(clip, f"the number of actors was given as {wanted}, but seems to be {found}")
    return Tracker(region, wanted or found, boxes, plans)


def doubts_text(doubts: Sequence[Doubt]) -> str:
    """Say when names may have been swapped."""
    named = [
        f"{' and '.join(doubt.actors)} from {doubt.start:.2f} s to {doubt.end:.2f} s"
        for doubt in doubts[:_DOUBTS_NAMED]
    ]
    more = f"; and {len(doubts) - len(named)} more times" if len(doubts) > len(named) else ""
    return f"actors may have been taken for each other: {'; '.join(named)}{more}"


def _white(mask: Pixels) -> Pixels:
    return np.asarray((mask != 0) * np.uint8(255), np.uint8)


def _warn(source: Source, text: str) -> None:
    warnings.warn(f"{source_name(source)}: {text}", stacklevel=3)
