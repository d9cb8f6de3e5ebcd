"""logcov's own table, as text or a workbook: a header, and a row for each stretch."""

import csv
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import repeat
from pathlib import Path
from types import SimpleNamespace
from typing import Any, TypeVar

from logcov.base import values
from logcov.base.boxes import parse_crop
from logcov.base.errors import LogcovError
from logcov.base.text import protect, restore
from logcov.base.values import heading
from logcov.formats.annotation import Annotation, Contents, Origin
from logcov.formats.choices import Choices
from logcov.formats.columns import Column, find_columns, is_header, unread
from logcov.formats.document import Document, Sheet
from logcov.formats.findings import Findings
from logcov.formats.results import SCORED, Row, records, rows_of

T = TypeVar("T")


def read(document: Document, findings: Findings, choices: Choices) -> Contents | None:
    sheet = document.sheet(is_header)
    return read_sheet(sheet, findings, choices) if sheet else None


def read_sheet(sheet: Sheet, findings: Findings, choices: Choices | None = None) -> Contents:
    """A row with a bad cell is kept without it, so that its other problems are found too."""
    columns = find_columns(sheet.header)
    if choices and choices.group_column is not None:
        named = {heading(name): Column(index) for index, name in enumerate(sheet.header)}
        columns.pop("group", None)
        columns |= {"group": named[key]} if (key := heading(choices.group_column)) in named else {}
    for doubt in unread(sheet, columns):
        findings.problem(0, doubt)
    for number, cells in sheet.rows:
        if any(cells[len(sheet.header) :]):
            findings.problem(number, "has more cells than the header. Quote a value with a comma")
    origin: Origin = "timeline" if "confidence" in columns else "person"
    return Contents(
        list(_marks(sheet, columns, findings)), "review" if "status" in columns else origin
    )


def _marks(sheet: Sheet, columns: dict[str, Column], findings: Findings) -> Iterator[Annotation]:
    texts = {part: [cells[c.index] for _, cells in sheet.rows] for part, c in columns.items()}
    numbers = [number for number, _ in sheet.rows]
    timed = [part for part in ("start", "end", "duration") if part in columns]
    # Milliseconds are seldom fractions, and a table split by commas seldom has decimal commas.
    in_ms = any(columns[part].unit == 0.001 for part in timed)
    ambiguous = values.maybe_thousands(
        [text for part in timed for text in texts[part]], ".," if in_ms else sheet.delimiter
    )

    def column(part: str, parse: Callable[[str], T]) -> list[T | None]:
        """Parse each text once, since most recur."""
        known: dict[str, T | None] = {"": None}
        for number, text in zip(numbers, texts.get(part, ()), strict=False):
            if text not in known:
                try:
                    known[text] = parse(text)
                except LogcovError as error:
                    findings.problem(number, error)
        return list(map(known.get, texts[part])) if part in texts else [None] * len(numbers)

    def time(part: str, text: str) -> float:
        if text in ambiguous:
            raise LogcovError(
                f"{part} {text} is ambiguous. Write it with no thousands separator, "
                "and use a decimal point in all the times"
            )
        return values.seconds(text, part, columns[part].unit or 1)

    def ends(kind: str, parse: Callable[[str, str], Any]) -> tuple[list[Any], list[Any]]:
        start, end, length = (f"{part}{kind}" for part in ("start", "end", "duration"))
        starts, ends = column(start, partial(parse, start)), column(end, partial(parse, end))
        if length in texts:  # which is read only where it stands for the end
            needed = [
                b is None and (a is not None or end not in texts)
                for a, b in zip(starts, ends, strict=True)
            ]
            texts[length] = [text * need for text, need in zip(texts[length], needed, strict=True)]
            for i, span in enumerate(column(length, partial(parse, length))):
                ends[i] = ends[i] if span is None else round((starts[i] or 0) + span, 9)
        return starts, ends

    starts, stops = ends("", time)
    frames = zip(*ends("_frame", lambda part, text: values.frame_number(text, part)), strict=True)
    for empty, own, other in (("start", starts, stops), ("end", stops, starts)):
        for number, text, mine, given in zip(
            numbers, texts.get(empty, ()), own, other, strict=False
        ):
            if not text and mine is None and given is not None:
                findings.note(
                    number, f"{empty} is empty, so the clip {empty}s where the video does"
                )
    scored = (column(part, partial(time, part)) for part in SCORED)
    seen = ((a or 0.0, b) if b else None for a, b in zip(*scored, strict=True))
    return map(  # in the order of Annotation's fields
        Annotation,
        (name or "" for name in column("video", restore)),
        (name or "" for name in column("label", values.name)),
        starts,
        stops,
        column("actor", values.name),
        column("group", values.name),
        column("crop", parse_crop),
        column("fps", values.rate),
        column("confidence", values.confidence),
        column("tracks", restore),
        column("zone", values.name),
        frames,
        ("status" in texts and bool(reason) for reason in column("left_out", str)),
        numbers,
        repeat(None),
        repeat(None),
        seen,
    )


def write(marks: list[Annotation], folder: Path) -> str:
    return csv_text(rows_of(marks, folder))


def csv_text(rows: Iterable[Row]) -> str:
    """Excel needs a byte-order mark to show accents. ASCII is spared it, for other programs."""
    text = "\n".join([*_lines(records(rows)), ""])
    return text if text.isascii() else f"\ufeff{text}"


def csv_line(cells: Iterable[object]) -> str:
    """Return one record, without its line ending. No text in it runs as a formula."""
    return _lines([cells])[0]


def _lines(rows: Iterable[Iterable[object]]) -> list[str]:
    lines: list[str] = []
    # With its own line ending, the writer quotes both kinds of line break.
    writer = csv.writer(SimpleNamespace(write=lambda line: lines.append(line[:-2])))
    writer.writerows(map(cell_text, cells) for cells in rows)
    return lines


def cell_text(value: object) -> str:
    if isinstance(value, tuple | list):  # a crop
        return ",".join(map(str, value))
    return protect(value) if isinstance(value, str) else "" if value is None else str(value)
