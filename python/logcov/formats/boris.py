"""BORIS's aggregated events, as `export_aggregated_events` in its source writes them.

BORIS times an event from the start of the observation: the first player's files play one after
another, and the observation's time offset is added. logcov times it from the start of its file.
"""

from collections import defaultdict

from logcov.base.errors import LogcovError
from logcov.base.text import restore
from logcov.formats import values
from logcov.formats.header import Header
from logcov.formats.rows import Findings, Row
from logcov.formats.sheets import Record

_PLAYER = "player #1:"
_NO_DURATIONS = (
    "the observation has several media files, and the export does not say how long each is. "
    "Export it again from a current BORIS"
)


def read_events(header: Header, records: list[Record], findings: Findings) -> list[Row]:
    if not header.has("start", "end"):
        findings.problem(0, 'holds BORIS\'s tabular events. Export "aggregated events" instead')
        return []
    rows = []
    named = defaultdict(set)
    for _, cells in records:
        named[header.cell(cells, "observation id")].add(header.cell(cells, "video"))
    for number, cells in records:
        label = values.name(header.cell(cells, "label"))
        if header.cell(cells, "behavior type").upper() == "POINT":
            at = header.cell(cells, "start")
            findings.note(number, f"the point event {label!r} at {at} s has no length: left out")
            continue
        observation = header.cell(cells, "observation id")
        several_files = bool(observation) and len(named[observation]) > 1
        with findings.at(number):
            video, start, end = _stretch(header, cells, several_files)
            group = values.name(header.cell(cells, "group")) or None
            rows.append(Row(number, restore(video), label, start, end, group))
    return rows


def _stretch(header: Header, cells: list[str], several_files: bool) -> tuple[str, float, float]:
    """Return the event's file, and its start and end in that file."""
    start, end = (values.seconds(header.cell(cells, name), name) for name in ("start", "end"))
    if start is None or end is None:
        raise LogcovError("the state event lacks its start or its stop")
    video, source = header.cell(cells, "video"), header.cell(cells, "source")
    playlist = source.removeprefix(_PLAYER).split("|")[0].strip().split(";")
    offset = header.cell(cells, "time offset s")
    shift = values.seconds(offset.removeprefix("-"), "time offset") or 0.0
    shift *= -1 if offset.startswith("-") else 1

    if source.startswith(_PLAYER) and len(playlist) == 1:
        video = playlist[0]
    elif source.startswith(_PLAYER):
        video, earlier = _in_playlist(
            playlist, header.cell(cells, "media duration s"), start - shift
        )
        shift += earlier
    elif several_files:
        raise LogcovError(_NO_DURATIONS)
    if video in ("NA", "Not found"):
        raise LogcovError("the event has no media file, as in a live observation")
    if start < shift - 1e-3:
        raise LogcovError(f"the event starts before its video, given the time offset of {offset} s")
    return video, max(0.0, round(start - shift, 6)), round(end - shift, 6)


def _in_playlist(playlist: list[str], durations: str, time: float) -> tuple[str, float]:
    """Return the file that plays at `time`, and when it began."""
    texts = durations.split("|")[0].split(";")
    lengths = [values.seconds(text, "media duration") or 0.0 for text in texts]
    if len(lengths) != len(playlist):
        raise LogcovError(_NO_DURATIONS)
    began = 0.0
    for video, length in zip(playlist[:-1], lengths, strict=False):
        if time < round(began + length, 6):
            return video, began
        began += length
    return playlist[-1], began
