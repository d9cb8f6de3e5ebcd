"""Timelines as text: CSV, JSON and WebVTT. Times are rounded to milliseconds."""

import csv
import html
import io
import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from logcov.base.errors import LogcovError
from logcov.base.files import StrPath, whole
from logcov.base.text import printable, protect
from logcov.bouts.timeline import Bout, Timeline
from logcov.formats.boris_project import boris_project

COLUMNS = ("video", "start", "end", "label", "confidence")
SUFFIXES = (".csv", ".json", ".vtt", ".boris")

Row = dict[str, Any]


def bout_row(video: str, bout: Bout) -> Row:
    values = video, round(bout.start, 3), round(bout.end, 3), str(bout.label)
    return dict(zip(COLUMNS, (*values, round(bout.confidence, 3)), strict=True))


def bout_rows(timelines: Iterable[Timeline]) -> list[Row]:
    return [bout_row(timeline.source, bout) for timeline in timelines for bout in timeline.bouts]


def summary_rows(timelines: Iterable[Timeline], every: float | None) -> list[Row]:
    return [
        {
            "video": timeline.source,
            "start": round(total.start, 3),
            "end": round(total.end, 3),
            "label": str(total.label),
            "seconds": round(total.seconds, 3),
            "bouts": total.bouts,
        }
        for timeline in timelines
        for total in timeline.summary(every)
    ]


def csv_line(cells: Iterable[object]) -> str:
    """Return one record, without its line ending. No text in it runs as a formula."""
    line = io.StringIO()
    csv.writer(line).writerow(protect(cell) if isinstance(cell, str) else cell for cell in cells)
    return line.getvalue().removesuffix("\r\n")


def webvtt(timeline: Timeline) -> str:
    """Return one cue for each bout. Escaping keeps tags, `-->` and blank lines out of a cue."""
    cues = [
        f"{_clock(bout.start)} --> {_clock(bout.end)}\n"
        f"{html.escape(printable(bout.label), quote=False)}\n"
        for bout in timeline.bouts
    ]
    return "\n".join(["WEBVTT\n", *cues])


def plan(paths: Iterable[Path], sources: Sequence[str]) -> list[tuple[Path, Sequence[str]]]:
    """Return each file to write, with its recordings. Subtitles need a file for each recording."""
    files: list[tuple[Path, Sequence[str]]] = []
    for path in paths:
        if _format(path) == ".vtt" and len(sources) > 1:
            files += [(path.with_stem(f"{path.stem}.{Path(s).stem}"), [s]) for s in sources]
        else:
            files.append((path, sources))
    return files


def write(timelines: Sequence[Timeline], path: StrPath) -> None:
    """Write a file, whole or not at all, in the format that its suffix names."""
    match _format(path):
        case ".csv":
            records = [COLUMNS, *(row.values() for row in bout_rows(timelines))]
            text = "".join(f"{csv_line(record)}\n" for record in records)
        case ".json":
            text = json.dumps(bout_rows(timelines), indent=2) + "\n"
        case ".vtt":
            if len(timelines) != 1:
                raise LogcovError(f"{path}: a subtitle file holds the timeline of one recording")
            text = webvtt(timelines[0])
        case _:
            text = json.dumps(boris_project(timelines)) + "\n"
    with whole(path) as temporary:
        temporary.write_bytes(text.encode(errors="backslashreplace"))


def _format(path: StrPath) -> str:
    suffix = Path(path).suffix.lower()
    if suffix not in SUFFIXES:
        raise LogcovError(f"{path}: the name must end in one of {', '.join(SUFFIXES)}")
    return suffix


def _clock(seconds: float) -> str:
    minutes, milliseconds = divmod(round(round(seconds, 3) * 1000), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"
