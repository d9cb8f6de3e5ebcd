"""logcov's own table, as text or a workbook: a header, and a row for each stretch."""

import csv
import io
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, TypeVar

from logcov.base import values
from logcov.base.boxes import parse_crop
from logcov.base.sheets import Record
from logcov.base.text import protect, restore
from logcov.bouts.timeline import Timeline
from logcov.formats.annotation import Annotation, Contents, Origin
from logcov.formats.columns import Column, find_columns, is_header, unread
from logcov.formats.document import Document, Sheet
from logcov.formats.findings import Findings
from logcov.formats.results import COLUMNS, bout_rows

T = TypeVar("T")


def read(document: Document, findings: Findings) -> Contents | None:
    sheet = document.sheet(is_header)
    return read_sheet(sheet, findings) if sheet else None


def read_sheet(sheet: Sheet, findings: Findings) -> Contents:
    """A row with a bad cell is kept without it, so that its other problems are found too."""
    columns = find_columns(sheet.header)
    for doubt in unread(sheet, columns):
        findings.problem(0, doubt)
    timed = [columns[part] for part in ("start", "end", "duration") if part in columns]
    # Milliseconds are seldom fractions, and a table split by commas seldom has decimal commas.
    in_ms = any(column.unit == 0.001 for column in timed)
    ambiguous = values.maybe_thousands(
        [cells[column.index] for _, cells in sheet.rows for column in timed],
        doubtful=".," if in_ms else sheet.delimiter,
    )
    for number, cells in sheet.rows:
        if any(cells[len(sheet.header) :]):
            findings.problem(number, "has more cells than the header. Quote a value with a comma")
    origin: Origin = "timeline" if "confidence" in columns else "person"
    if "status" in columns:
        origin = "review"
    return Contents([_read_row(row, columns, ambiguous, findings) for row in sheet.rows], origin)


def _read_row(
    record: Record, columns: dict[str, Column], ambiguous: set[str], findings: Findings
) -> Annotation:
    number, cells = record
    texts = {part: cells[column.index] for part, column in columns.items()}

    def cell(part: str, parse: Callable[[str], T]) -> T | None:
        if texts.get(part):
            with findings.at(number):
                return parse(texts[part])
        return None

    def time(part: str) -> float | None:
        if texts.get(part) in ambiguous:
            findings.problem(
                number,
                f"{part} {texts[part]} is ambiguous. Write it with no thousands separator, "
                "and use a decimal point in all the times",
            )
        return cell(part, lambda text: values.seconds(text, part, columns[part].unit or 1))

    def frame(part: str) -> int | None:
        return cell(part, lambda text: values.frame_number(text, part))

    start, end, first, last = time("start"), time("end"), frame("start_frame"), frame("end_frame")
    if end is None and (start is not None or "end" not in columns):
        end = None if (length := time("duration")) is None else round((start or 0) + length, 9)
    if last is None and (first is not None or "end_frame" not in columns):
        last = None if (count := frame("duration_frame")) is None else (first or 0) + count
    for empty, given, meaning in (("start", end, "starts"), ("end", start, "ends")):
        if given is not None and texts.get(empty) == "" and None in (start, end):
            findings.note(number, f"{empty} is empty, so the clip {meaning} where the video does")
    return Annotation(
        restore(texts["video"]),
        values.name(texts["label"]),
        start,
        end,
        actor=cell("actor", values.name),
        group=cell("group", values.name),
        crop=cell("crop", parse_crop),
        fps=cell("fps", values.rate),
        confidence=cell("confidence", values.confidence),
        frames=(first, last),
        left_out="status" in texts and bool(texts.get("left_out")),
        row=number,
    )


def write(timelines: Sequence[Timeline], folder: Path) -> str:
    return csv_text(bout_rows(timelines, folder))


def csv_text(rows: Sequence[dict[str, Any]]) -> str:
    """Excel needs a byte-order mark to show accents. ASCII is spared it, for other programs."""
    records = [rows[0] if rows else COLUMNS, *(row.values() for row in rows)]
    text = "".join(f"{csv_line(record)}\n" for record in records)
    return text if text.isascii() else f"\ufeff{text}"


def csv_line(cells: Iterable[object]) -> str:
    """Return one record, without its line ending. No text in it runs as a formula."""
    line = io.StringIO()
    csv.writer(line).writerow(map(cell_text, cells))
    return line.getvalue().removesuffix("\r\n")


def cell_text(value: object) -> str:
    if isinstance(value, tuple | list):  # a crop
        return ",".join(map(str, value))
    return protect(value) if isinstance(value, str) else "" if value is None else str(value)
