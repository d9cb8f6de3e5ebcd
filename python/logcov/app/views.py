"""The recordings that are being labelled, and the actors in them."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path
from typing import Any

from logcov import video
from logcov.actors.arenas import arena_boxes
from logcov.actors.tracks import Tracks
from logcov.base.clip import Clip, Crop, source_name
from logcov.base.errors import LogcovError
from logcov.formats import Annotation
from logcov.learning.fingerprints import fingerprint
from logcov.report.following import enclosing
from logcov.segments.cast import TrackFiles
from logcov.segments.descriptor import Kind
from logcov.video.frames import DEFAULT_FPS
from logcov.video.sources import opened


@dataclass(frozen=True, eq=False)
class Film:
    """A whole recording, with the rate and the region that the user gave."""

    clip: Clip
    size: tuple[int, int]
    region: Crop
    duration: float
    fps: float
    kind: Kind
    seekable: bool

    @staticmethod
    def of(clip: Clip) -> "Film":
        with opened(clip) as reader:
            fps, seekable = clip.fps or reader.own_fps or DEFAULT_FPS, reader.seekable
            if not (duration := reader.duration):
                for _ in reader.pictures(0):
                    pass
                duration = reader.end
        view = video.probe(clip)
        size, region = (view.width, view.height), enclosing([clip.crop], clip)
        kind: Kind = "masks" if video.holds_masks(clip) else "footage"
        return Film(clip, size, region, round(duration, 6), fps, kind, seekable)


@dataclass(frozen=True, eq=False)
class View:
    """One actor in a film. If its clip has tracks, they are named by their file."""

    film: Film
    clip: Clip
    tracks: Tracks | None = None

    @property
    def key(self) -> str:
        return view_key(source_name(self.clip), self.clip)


def view_key(source: str, whose: Clip | Annotation) -> str:
    """What a view has in common with the rows that mark it."""
    tracks = whose.tracks and os.path.realpath(str(whose.tracks))
    return json.dumps([os.path.realpath(source), whose.actor, whose.crop, tracks])


def rows_of(clip: Clip, rows: Sequence[Annotation]) -> list[Annotation]:
    return [row for row in rows if os.path.realpath(row.video) == clip.file]


def at_marked_rate(clip: Clip, rows: Sequence[Annotation]) -> Clip:
    """Marks keep the clock on which they were made."""
    rates = {row.fps for row in rows_of(clip, rows)}
    if len(rates) > 1 or (clip.fps and rates - {clip.fps}):
        raise LogcovError(f"{clip.place}: its marks were made at another frame rate")
    return replace(clip, fps=rates.pop()) if rates else clip


def views_of(film: Film, cast: dict[str, Any], rows: Sequence[Annotation]) -> list[View]:
    """Return the views that `cast` names or, without one, those that `rows` have marked."""
    clip = film.clip
    cast = cast or ({"tracks": clip.tracks} if clip.tracks else {})
    if "arenas" in cast:
        boxes = arena_boxes(cast["arenas"], film.size, clip.crop)
        return [View(film, replace(clip, crop=box, actor=name)) for name, box in boxes.items()]
    if "tracks" in cast:
        tracks = TrackFiles().read(clip := replace(clip, tracks=cast["tracks"]))
        return [View(film, replace(clip, actor=name), tracks) for name in tracks.actors]
    views: dict[str, View] = {}
    for row in {view_key(row.video, row): row for row in rows_of(clip, rows)}.values():
        if clip.crop and row.crop != clip.crop:
            continue
        marked = View(film, replace(clip, crop=row.crop, actor=row.actor, tracks=row.tracks))
        if row.tracks and marked.key not in views:
            own = replace(film, clip=replace(clip, crop=row.crop))
            others = views_of(own, {"tracks": row.tracks}, [])
            views |= {view.key: replace(view, film=film) for view in others}
        views.setdefault(marked.key, marked)
    return list(views.values()) or [View(film, clip)]


def tracks_path(film: Film, actors: int | str, labels: Path) -> Path:
    """Where a film's tracks are kept. Marks depend on them, so other tracks get another name."""
    clip = film.clip
    digest = sha256(repr((fingerprint(clip), clip.crop, clip.fps, actors)).encode()).hexdigest()
    return labels.with_name(f"{Path(source_name(clip)).stem[:80]}.tracks-{digest[:8]}.csv")
