"""A video of what the method sees."""

import warnings
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from logcov import video
from logcov.actors.arenas import Arenas, arena_boxes
from logcov.actors.track_files import read_tracks
from logcov.actors.tracking.recordings import NobodyFoundError, track
from logcov.actors.tracks import Tracks
from logcov.actors.zones import Zones, as_zones
from logcov.base import files
from logcov.base.clip import Clip, source_name
from logcov.base.errors import LogcovError
from logcov.base.labels import NO_SIGNAL, RESERVED
from logcov.base.times import TICKS_PER_SECOND
from logcov.bouts.recording import actor_timelines
from logcov.bouts.timeline import Timeline
from logcov.learning.model import Model
from logcov.report.overlay import PANEL_HEIGHT, draw, legible
from logcov.report.overview import Layout, Overview
from logcov.report.views import View, views
from logcov.segments.descriptor import Kind
from logcov.segments.settings import Settings
from logcov.video.frames import Pixels

SUFFIXES = (".mp4", ".m4v", ".mov")


def write_preview(
    source: object,
    path: files.StrPath,
    method: Model | Settings | None = None,
    *,
    actors: int | str | None = None,
    arenas: Arenas | None = None,
    tracks: Tracks | files.StrPath | None = None,
    zones: Zones | None = None,
    n_jobs: int | None = None,
    progress: Callable[[float], None] = lambda reached: None,
) -> None:
    """Write the selected pixels and their flow, or the silhouette, as an MP4 in real time.

    `method` is a model, whose labels are then shown too, or the settings that training would get.
    With actors or zones, the whole view is above, and the pixels are those of a Clip's `actor`,
    or of the first. `progress` is given the time reached in the source.
    """
    model = method if isinstance(method, Model) else None
    settings = method.settings if isinstance(method, Model) else method or Settings()
    clip = video.as_clip(source).within(settings.crop)
    if Path(path).suffix.lower() not in SUFFIXES:
        raise LogcovError(f"{path}: a preview is an MP4 video, so its name must end in .mp4")
    tracks = tracks or clip.tracks
    files.refuse_overwriting([path], [clip.source, settings.background, tracks])
    everyone, layout, cast = replace(clip, actor=None, tracks=None), None, dict[str, Any]()
    if actors or arenas or tracks or zones:
        layout = _layout(everyone, actors, arenas, tracks, as_zones(zones) if zones else {}, n_jobs)
        if actors or arenas or tracks:
            cast = {"arenas": layout.arenas} if arenas else {"tracks": layout.tracks}
    shown = _one_of(clip, cast)
    labels = _Labels(actor_timelines(model, everyone, **cast, n_jobs=n_jobs) if model else [])
    masks = settings.kind == "masks" or (settings.kind == "auto" and video.holds_masks(everyone))
    kind: Kind = "masks" if masks else "footage"
    top = Overview(everyone, kind, layout, labels.name) if layout else None
    seen = views(shown, settings.loaded(), model.descriptor if model else None, n_jobs)
    pictures = _pictures(seen, shown.actor if cast else None, labels, top, progress)
    video.write_video(path, pictures, TICKS_PER_SECOND)


def _layout(
    clip: Clip, actors: Any, arenas: Arenas | None, tracks: Any, zones: Zones, n_jobs: int | None
) -> Layout:
    view = video.probe(clip)
    boxes = arena_boxes(arenas, (view.width, view.height), clip.crop) if arenas else {}
    if tracks:
        return Layout(
            tracks if isinstance(tracks, Tracks) else read_tracks(tracks, clip), {}, zones
        )
    try:
        return Layout(track(clip, actors or 1, arenas=arenas, n_jobs=n_jobs), boxes, zones)
    except NobodyFoundError as error:
        if actors:
            raise
        warnings.warn(str(error), stacklevel=3)  # Arenas and zones can be checked all the same.
        return Layout(None, boxes, zones)


def _one_of(clip: Clip, cast: dict[str, Any]) -> Clip:
    """Return the clip of the actor whose pixels are shown."""
    if not cast:
        return clip
    names = list(cast["arenas"]) if "arenas" in cast else cast["tracks"].actors
    if (name := clip.actor or names[0]) not in names:
        known = ", ".join(map(repr, names))
        raise LogcovError(f"{source_name(clip)}: has no actor {name!r}, only {known}")
    if "arenas" in cast:
        return replace(clip, actor=name, crop=cast["arenas"][name])
    return replace(clip, actor=name, tracks=cast["tracks"])


class _Labels:
    """What a model says of each actor at any time. With no model, nothing."""

    def __init__(self, timelines: list[Timeline]) -> None:
        self._timelines = {each.actor: each for each in timelines}

    def name(self, actor: str | None, now: float, confidence: bool = False) -> str:
        if not (timeline := self._timelines.get(actor) or self._timelines.get(None)):
            return ""
        bouts = timeline.bouts
        bout = bouts[bisect_right(bouts, now, lo=1, key=lambda each: each.start) - 1]
        name = legible(bout.label, [*timeline.classes, *RESERVED].index(bout.label))
        return f"{name}  {bout.confidence:.0%}" if confidence else name


def _pictures(
    seen: Iterable[View],
    actor: str | None,
    labels: _Labels,
    top: Overview | None,
    progress: Callable[[float], None],
) -> Iterator[Pixels]:
    """Yield a picture for every tick: that of the view on show in the middle of the tick."""
    origin, written = None, 0
    for view in seen:
        origin = view.time if origin is None else origin
        due = max(1, round((view.end - origin) * TICKS_PER_SECOND))
        if due > written:
            label = NO_SIGNAL if view.lost else labels.name(actor, (view.time + view.end) / 2, True)
            caption = label if actor is None else f"Actor {actor:.20}    {label}"
            panels = draw(view, caption, PANEL_HEIGHT // 2 if top else None)
            for tick in range(written, due):
                now = origin + (tick + 0.499) / TICKS_PER_SECOND
                yield np.vstack([top.draw(now), panels]) if top else panels
            written = due
            progress(view.end)
