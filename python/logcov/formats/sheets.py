"""Text files as numbered rows of text, within the limits on a table's size."""

import csv
import io
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TypeAlias

from logcov.base.errors import LogcovError
from logcov.base.text import protect

MAX_BYTES = 64 * 2**20
MAX_ROWS = 200_000  # not counting empty ones
MAX_CELLS = 10_000_000
MAX_LINE = 100_000  # characters
_SHEET_ROWS = 2**20  # all that a spreadsheet can hold, empty or not

Record: TypeAlias = tuple[int, list[str]]
"""The number and the cells of a row that is not empty."""


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        raise LogcovError(f"cannot be read: {getattr(error, 'strerror', error)}") from error
    if len(data) > MAX_BYTES:
        raise LogcovError(f"is larger than the limit of {MAX_BYTES >> 20} MiB for a table")
    return data


def text_lines(data: bytes) -> list[str]:
    """Decode UTF-8, UTF-16 or UTF-32, with or without a byte-order mark."""
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise LogcovError(
            f'line {line} is not UTF-8 or Unicode text. Save the table as "CSV UTF-8" or .xlsx'
        ) from error
    if max(text.count("\n"), text.count("\r")) > _SHEET_ROWS:
        raise too_many(MAX_ROWS, "rows")
    lines = io.StringIO(text, newline=None).readlines()
    if max(map(len, lines), default=0) > MAX_LINE:
        raise LogcovError(f"has a line longer than the limit of {MAX_LINE:,} characters")
    return lines


def split_lines(lines: list[str], delimiter: str, on_trial: bool = False) -> Iterator[Record]:
    """Quotes need not pair up while the delimiter is only `on_trial`."""
    return within_limits(_csv_rows(lines, delimiter, on_trial))


def _csv_rows(lines: list[str], delimiter: str, on_trial: bool) -> Iterator[list[str]]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    first = 0
    try:
        for cells in reader:
            # A stray quote must not swallow the rows below it.
            if reader.line_num > first + 1 and not on_trial:
                quoted = lines[first : reader.line_num]
                next(csv.reader(quoted, delimiter=delimiter, skipinitialspace=True, strict=True))
            first = reader.line_num
            yield cells
    except csv.Error as error:
        if not on_trial:
            raise LogcovError(
                f"line {first + 1} has a quotation mark that is not closed"
            ) from error


def json_records(lines: list[str]) -> list[Record]:
    """Read the bouts of `timeline --json`, or the lines of `watch`. The header is record 0."""
    text = "".join(lines).strip()
    if text.count(",") + text.count("[") + text.count("{") > MAX_ROWS * 10:
        raise too_many(MAX_ROWS, "rows")
    try:
        items = json.loads(text) if text[0] == "[" else [json.loads(x) for x in lines if x.strip()]
        names = list(items[0].keys())
        rows = [["" if item[n] is None else protect(str(item[n])) for n in names] for item in items]
    except (ValueError, RecursionError, LookupError, TypeError, AttributeError) as error:
        raise LogcovError("is not JSON with one object for each bout") from error
    return [(0, names), *within_limits(rows)]


def within_limits(rows: Iterable[list[str]]) -> Iterator[Record]:
    """Number the rows, trim their cells, and leave out the empty rows."""
    filled = cell_count = 0
    for number, cells in enumerate(rows, start=1):
        cell_count += len(cells)
        if cell_count > MAX_CELLS:
            raise too_many(MAX_CELLS, "cells")
        trimmed = [cell.strip().strip("\ufeff\u200b") for cell in cells]
        filled += any(trimmed)
        if filled > MAX_ROWS or number > _SHEET_ROWS:
            raise too_many(MAX_ROWS, "rows")
        if any(trimmed):
            yield number, trimmed


def too_many(limit: int, what: str) -> LogcovError:
    return LogcovError(f"has more than the limit of {limit:,} {what}")
