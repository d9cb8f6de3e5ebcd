"""Timelines as the rows that are written or printed. Times are rounded to milliseconds."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, TypeAlias

from logcov.base.clip import Clip
from logcov.base.files import StrPath
from logcov.bouts.timeline import Bout, Timeline, Total
from logcov.video.sources import opened

COLUMNS = ("video", "start", "end", "label", "confidence")
_OPTIONAL = {"actor": "actor", "crop": "crop", "fps": "given_fps"}  # the Timeline's name for each

Row: TypeAlias = dict[str, Any]


def bout_rows(timelines: Collection[Timeline], folder: StrPath | None = None) -> list[Row]:
    """Videos are named from `folder` or, without one, as they were typed."""
    return [
        {"video": video, **_stretch(bout), "confidence": round(bout.confidence, 3), **extra}
        for timeline, video, extra in _described(timelines, folder)
        for bout in timeline.bouts
    ]


def summary_rows(timelines: Collection[Timeline], every: float | None) -> list[Row]:
    return [
        {"video": video, **_stretch(t), "seconds": round(t.seconds, 3), "bouts": t.bouts, **extra}
        for timeline, video, extra in _described(timelines, None)
        for t in timeline.summary(every)
    ]


def _described(
    timelines: Collection[Timeline], folder: StrPath | None
) -> Iterator[tuple[Timeline, str, Row]]:
    used = {c: name for c, name in _OPTIONAL.items() if any(getattr(t, name) for t in timelines)}
    for timeline in timelines:
        video = timeline.source if folder is None else name_from(folder, timeline.source)
        yield timeline, video, {column: getattr(timeline, name) for column, name in used.items()}


def _stretch(part: Bout | Total) -> Row:
    return {"start": round(part.start, 3), "end": round(part.end, 3), "label": str(part.label)}


def name_from(folder: StrPath, video: str) -> str:
    """Name a video so that a file in `folder` leads to it, even once the two are moved together."""
    if not os.path.lexists(video):  # an array or a stream
        return video
    real, home = os.path.realpath(video), Path.home().resolve()
    # Links stay as they are spelt, unless a `..` out of one would lead somewhere else.
    for spell in (os.path.abspath, os.path.realpath):
        start, file = Path(spell(folder)), Path(spell(Path(video).parent), Path(video).name)
        shared = next((above for above in file.parents if start.is_relative_to(above)), None)
        if shared is None or shared in (shared.parent, *home.parents):
            continue  # no project holds both, and the way there could spell out the home folder
        name = os.path.relpath(file, start)
        if os.path.realpath(start / name) == real:
            return Path(name).as_posix()
    return (Path("~", file.relative_to(home)) if file.is_relative_to(home) else file).as_posix()


def player_speed(timeline: Timeline) -> float:
    """Seconds in a video player for each of the timeline's. A player knows of no given rate."""
    if not timeline.given_fps or not Path(timeline.source).is_file():
        return 1.0
    with opened(Clip(timeline.source, fps=timeline.given_fps)) as reader:
        return timeline.given_fps / reader.own_fps if reader.own_fps else 1.0
