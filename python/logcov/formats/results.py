"""Timelines and annotations as the rows that are written or printed, to the millisecond."""

import os
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from operator import attrgetter
from pathlib import Path
from typing import Any, TypeAlias

from logcov.base.files import StrPath
from logcov.bouts.timeline import Timeline
from logcov.formats.annotation import Annotation

COLUMNS = ("video", "start", "end", "label", "confidence")
_OPTIONAL = ("actor", "crop", "fps", "tracks", "zone", "group")  # written if some row has one
SCORED = ("scored_from", "scored_to")  # the part of the video that the rows account for

Row: TypeAlias = dict[str, Any]


def annotations_of(timelines: Iterable[Timeline]) -> list[Annotation]:
    return [
        Annotation(
            each.source,
            str(bout.label),
            bout.start,
            bout.end,
            each.actor,
            crop=each.crop,
            fps=each.given_fps,
            confidence=bout.confidence,
            tracks=os.fsdecode(each.tracks) if isinstance(each.tracks, str | os.PathLike) else None,
            zone=bout.zone,
            mean_fps=each.fps,
            seen=seen,
        )
        for each in timelines
        for seen in [each.span if each.start is not None and each.complete else None]
        for bout in each.bouts
    ]


def rows_of(marks: list[Annotation], folder: StrPath | None = None) -> list[Row]:
    """Videos and tracks are named from `folder` or, without one, as they were typed."""
    used = [column for column in _OPTIONAL if any(map(attrgetter(column), marks))]
    name = cache(lambda path: path if path is None or folder is None else name_from(folder, path))
    rows = [{column: getattr(mark, column) for column in (*COLUMNS, *used)} for mark in marks]
    for row in rows:
        row |= {key: name(row[key]) for key in ("video", "tracks") if key in row}
        row |= {key: row[key] and round(row[key], 3) for key in ("start", "end", "confidence")}
    if any(mark.seen for mark in marks):
        for row, mark in zip(rows, marks, strict=True):
            times = [round(time, 3) for time in mark.seen] if mark.seen else [None, None]
            row |= zip(SCORED, times, strict=True)
    return rows


def records(rows: Iterable[Row]) -> Iterator[Iterable[object]]:
    """Yield the header, and then each row's values."""
    rest = iter(rows)
    first = next(rest, None)
    yield from [COLUMNS] if first is None else [first, first.values()]
    yield from (row.values() for row in rest)


def bout_rows(timelines: Iterable[Timeline], folder: StrPath | None = None) -> list[Row]:
    return rows_of(annotations_of(timelines), folder)


def summary_rows(timelines: Collection[Timeline], every: float | None) -> list[Row]:
    own = {"actor": "actor", "crop": "crop", "fps": "given_fps"}  # the Timeline's name for each
    used = {c: name for c, name in own.items() if any(getattr(t, name) for t in timelines)}
    return [
        {"video": each.source, "start": round(t.start, 3), "end": round(t.end, 3)}
        | {"label": str(t.label), "seconds": round(t.seconds, 3), "bouts": t.bouts}
        | {column: getattr(each, name) for column, name in used.items()}
        for each in timelines
        for t in each.summary(every)
    ]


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
