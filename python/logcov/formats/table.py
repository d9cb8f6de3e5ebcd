"""A table of clips as rows. No video is opened here."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from logcov.base.boxes import parse_crop
from logcov.base.errors import LogcovError
from logcov.base.text import restore
from logcov.datasets.folders import CLIP_NAME
from logcov.formats import boris, lists, sheets, values
from logcov.formats.header import Header, find_header, unread_times
from logcov.formats.rows import Findings, Row
from logcov.formats.sheets import Record
from logcov.formats.workbooks import workbook_sheets

T = TypeVar("T")

_DELIMITERS = ",;\t| "
_JSON = re.compile(r'\s*(\[\s*)?\{\s*"')
_NO_HEADER = "has no header row with the columns video and label"


@dataclass(frozen=True)
class Table:
    rows: list[Row]
    origin: str = "user"  # or "timeline" for logcov's own output, "boris" or "list"


def parse_table(path: Path, findings: Findings) -> Table:
    """Read a table or a list. A row with a bad cell is kept, without it."""
    try:
        header, records = _records(path)
    except LogcovError as error:
        raise LogcovError(f"{findings.source}: {error}") from error

    if header is None:
        return Table(lists.read_list(records, path.parent, findings), "list")
    body = [(n, cells) for n, cells in records if n > header.number and cells != header.cells]
    if header.is_boris:
        return Table(boris.read_events(header, body, findings), "boris")
    for heading in unread_times(header):
        findings.note(0, f"the column {heading!r} is not read. Times go in start and end")
    times = [header.cell(cells, column) for _, cells in body for column in ("start", "end")]
    marks = values.decimal_marks(times)
    rows = [_read_row(header, record, marks, findings) for record in body]
    return Table(rows, "timeline" if header.has("confidence") else "user")


def _records(path: Path) -> tuple[Header | None, list[Record]]:
    """Return the header and all the rows. A list has no header, and each line is one cell."""
    if CLIP_NAME.fullmatch(path.name):
        raise LogcovError("is one clip. Give a table, or a folder with a folder for each label")
    data = sheets.read_bytes(path)
    if data.startswith(b"PK\x03\x04"):
        return _only_sheet(workbook_sheets(data))
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise LogcovError("is an old .xls workbook, or has a password. Save it as a plain .xlsx")
    lines = sheets.text_lines(data)
    if _JSON.match("".join(lines[:3])):
        return _only_sheet({"": sheets.json_records(lines)})
    for delimiter in _DELIMITERS:  # the right one is the one that reveals a header
        if header := find_header(sheets.split_lines(lines, delimiter, on_trial=True)):
            return header, list(sheets.split_lines(lines, delimiter))
    if lists.is_list(lines):
        return None, list(sheets.within_limits([line] for line in lines))
    first = "".join(lines[:1]).strip()[:80]
    raise LogcovError(f"{_NO_HEADER}. It begins {first!r}" if first else _NO_HEADER)


def _only_sheet(workbook: dict[str, list[Record]]) -> tuple[Header, list[Record]]:
    headers = {name: header for name in workbook if (header := find_header(workbook[name]))}
    if not headers:
        raise LogcovError(_NO_HEADER)
    if len(headers) > 1:
        names = ", ".join(map(repr, headers))
        raise LogcovError(
            f"has clips on several sheets: {names}. Put them on one, or hide the rest"
        )
    name, header = headers.popitem()
    return header, workbook[name]


def _read_row(header: Header, record: Record, marks: set[str], findings: Findings) -> Row:
    number, cells = record

    def read(column: str, parse: Callable[[str], T]) -> T | None:
        text = header.cell(cells, column)
        with findings.at(number):
            return parse(text) if text else None
        return None

    def time(column: str) -> float | None:
        read(column, lambda text: values.refuse_thousands(text, column, marks))
        return read(column, lambda text: values.seconds(text, column))

    def frame(column: str) -> int | None:
        return read(column, lambda text: values.frame_number(text, column))

    if any(cells[len(header.cells) :]):
        findings.problem(number, "has more cells than the header. Quote a value with a comma in it")
    for empty, given, meaning in (("start", "end", "starts"), ("end", "start", "ends")):
        if header.has(empty) and header.cell(cells, given) and not header.cell(cells, empty):
            findings.note(number, f"{empty} is empty, so the clip {meaning} where the video does")
    return Row(
        number,
        video=restore(header.cell(cells, "video")),
        label=values.name(header.cell(cells, "label")),
        start=time("start"),
        end=time("end"),
        group=read("group", values.name),
        crop=read("crop", parse_crop),
        fps=read("fps", values.rate),
        frames=(frame("start_frame"), frame("end_frame")),
    )
