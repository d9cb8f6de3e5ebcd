"""BORIS's aggregated events, as `export_aggregated_events` in its source writes them.

BORIS times an event from the start of the observation: the first player's files play one after
another, and the observation's time offset is added. logcov times it from the start of its file.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from math import inf

from logcov.base import values
from logcov.base.boxes import parse_crop
from logcov.base.errors import LogcovError
from logcov.base.text import restore
from logcov.formats.annotation import Annotation, Contents
from logcov.formats.document import Document, plain
from logcov.formats.findings import Findings

# The user's own variables, of any name, stand after these columns and before BORIS's others.
_LEADING = ("observationid", "source", "mediafile", "timeoffsets", "mediadurations")
_PLAYER = "player #1:"
_NO_DURATIONS = (
    "the observation has several media files, and the export does not say how long each is. "
    "Export it again from a current BORIS"
)


def read(document: Document, findings: Findings) -> Contents | None:
    if not (sheet := document.sheet(_is_header)):
        return None
    headings = list(map(plain, sheet.header))
    columns = {name: index for index, name in enumerate(headings)}
    columns |= {name: headings.index(name) for name in _LEADING if name in columns}
    if "starts" not in columns or "stops" not in columns:
        raise LogcovError('holds BORIS\'s tabular events. Export "aggregated events" instead')
    if "observationid" in columns and "timeoffsets" not in columns:
        raise LogcovError(
            "is from a BORIS before 8.22.17, which adds each observation's time offset to the "
            "times without stating it. Export it again from a current BORIS. Or, if each "
            "observation has one media file, add a column 'Time offset (s)' with the offsets, "
            "which are 0 unless you set them"
        )
    if "mediafile" in columns and "observationtype" not in columns:  # BORIS 7's name for it
        columns["mediafilename"] = columns["mediafile"]
    marks: list[Annotation] = []
    files = defaultdict(set)
    for number, cells in sheet.rows:
        event = defaultdict(str, {name: cells[index] for name, index in columns.items()})
        event["source"] = re.sub(r"^player\s#", "player #", event["source"])
        with findings.at(number):
            if any(cells[len(headings) :]):
                raise LogcovError("has more cells than the header")
            if event["behaviortype"].upper() == "POINT":
                point = f"the point event {event['behavior']!r} at {event['starts']} s"
                findings.note(number, f"{point} has no length: left out")
                continue
            playlist = _playlist(event)
            files[event["observationid"]].add(playlist[0][0])
            listed = event["source"].startswith(_PLAYER) or not event["observationid"]
            if not listed and len(files[event["observationid"]]) > 1:
                raise LogcovError(_NO_DURATIONS)
            marks += _pieces(event, playlist, number)
    return Contents(marks, "tool")


def _is_header(cells: list[str]) -> bool:
    names = set(map(plain, cells))
    files = names & {"source", "mediafile", "mediafilename"}
    return names >= {"behavior", "behaviortype"} and bool(files and names & {"starts", "time"})


def _playlist(event: dict[str, str]) -> list[tuple[str, float]]:
    """Return the first player's files, and how long each plays before the next."""
    if not event["source"].startswith(_PLAYER):
        video = event["mediafilename"] or event["mediafile"] or event["source"]
        if video in ("NA", "Not found"):
            raise LogcovError("the event has no media file, as in a live observation")
        return [(video, inf)]
    names = event["source"].removeprefix(_PLAYER).split("|")[0].strip(" ;")
    lengths = event["mediadurations"].split("|")[0].split(";")
    videos = [names] if len(lengths) == 1 and lengths[0] else names.split(";")
    if len(videos) != len(lengths):
        raise LogcovError(_NO_DURATIONS)
    plays = [values.seconds(text, "media duration") for text in lengths[:-1]]
    return list(zip(map(str.strip, videos), [*plays, inf], strict=True))


def _pieces(
    event: dict[str, str], playlist: list[tuple[str, float]], row: int
) -> Iterator[Annotation]:
    """Yield the part of a state that lies in each file."""
    offset = _signed(event["timeoffsets"] or "0", "time offset")
    start, end = (_signed(event[f"{name}s"], name) - offset for name in ("start", "stop"))
    if start < -1e-3:  # BORIS rounds to milliseconds
        raise LogcovError(f"the event starts before its video, given the offset of {offset:g} s")
    speed = values.rate(event["logcovspeed"] or "1")
    subject = values.name(event["subject"])
    for video, length in playlist:
        if round(start, 6) < length:
            yield Annotation(
                restore(video),
                values.name(event["behavior"]),
                round(max(0.0, start) / speed, 6),
                round(min(end, length) / speed, 6),
                actor=None if subject in ("", "No focal subject") else subject,
                group=values.name(event["group"]) or None,
                crop=parse_crop(event["logcovcrop"] or None),
                fps=values.rate(event["logcovfps"]) if event["logcovfps"] else None,
                row=row,
            )
            if round(end, 6) <= length:
                return
        start, end = start - length, end - length


def _signed(text: str, column: str) -> float:
    return values.seconds(text.removeprefix("-"), column) * (-1 if text.startswith("-") else 1)
