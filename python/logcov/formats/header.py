"""Finding a table's header, and the column that plays each part."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

from logcov.base.errors import LogcovError
from logcov.formats.sheets import Record

TITLE_ROWS = 50

# A part goes to the first of its names that the header has. Other columns are extra.
NAMES = {
    "video": ("video", "media file name", "media file", "video path", "path", "file", "filename"),
    "label": ("label", "behavior", "behaviour", "action", "class"),
    "group": ("group",),
    "start": ("start", "start s", "start sec", "start seconds", "start time", "start time s"),
    "end": ("end", "end s", "end sec", "end seconds", "end time", "end time s", "stop", "stop s"),
    "start_frame": ("start frame",),
    "end_frame": ("end frame", "stop frame"),
    "crop": ("crop",),
    "fps": ("fps",),
}
_UNSPACED = {name.replace(" ", ""): name for names in NAMES.values() for name in names}


@dataclass(frozen=True)
class Header:
    number: int
    cells: list[str]
    columns: dict[str, int]  # the parts in NAMES, and every heading in its plain form

    def cell(self, cells: list[str], name: str) -> str:
        column = self.columns.get(name, len(cells))
        return cells[column] if column < len(cells) else ""

    def has(self, *names: str) -> bool:
        return all(name in self.columns for name in names)

    @property
    def is_boris(self) -> bool:
        return self.has("behavior", "behavior type")


def find_header(records: Iterable[Record]) -> Header | None:
    """Return the first row that names a video and a label column, below any title."""
    for number, cells in islice(records, TITLE_ROWS):
        headings = [_plain(cell) for cell in cells]
        columns = {heading: column for column, heading in enumerate(headings)}
        names = dict(NAMES)
        if "behavior type" in columns:  # BORIS, whose users' own variables may have any name
            names |= {"video": ("media file name", "media file", "source"), "label": ("behavior",)}
        chosen = {part: next((n for n in names[part] if n in columns), None) for part in names}
        if chosen["video"] and chosen["label"]:
            for heading in chosen.values():
                if heading and headings.count(heading) > 1:
                    raise LogcovError(f"row {number}: two columns are named {heading!r}")
            parts = {part: columns[heading] for part, heading in chosen.items() if heading}
            return Header(number, cells, columns | parts)
    return None


def _plain(cell: str) -> str:
    """`Start_Frame`, `StartFrame` and `START FRAME` are all "start frame"."""
    heading = " ".join(re.findall(r"[^\W_]+", cell.casefold()))
    return _UNSPACED.get(heading.replace(" ", ""), heading)


def unread_times(header: Header) -> list[str]:
    """Headings that look like times, in a table that lacks a start or an end."""
    if header.has("start", "end") or header.has("start_frame", "end_frame"):
        return []
    read = {header.columns.get(part) for part in NAMES}
    timelike = re.compile(
        r"start|begin|onset|offset|stop|\b(end|from|to|duration)(\b|_|time)", re.I
    )
    return [
        cell
        for column, cell in enumerate(header.cells)
        if column not in read and timelike.search(cell)
    ]
