"""Text files as numbered rows of text, within the limits on a table's size."""

import csv
import io
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TypeAlias

from logcov.base.errors import LogcovError

# Judgements: room for a million bouts, twice over.
MAX_BYTES = 256 * 2**20
MAX_ROWS = 2_000_000  # not counting empty ones
MAX_CELLS = 20_000_000
MAX_LINE = 100_000  # characters
_ALL_ROWS = 2**21  # empty or not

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
    """Decode UTF-8, UTF-16 or UTF-32. Other bytes matter only if a cell that is read has them."""
    text = data.decode(json.detect_encoding(data), errors="replace")
    if max(text.count("\n"), text.count("\r")) > _ALL_ROWS:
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


def within_limits(rows: Iterable[list[str]]) -> Iterator[Record]:
    """Number the rows, trim their cells, and leave out the empty rows."""
    filled = cell_count = 0
    for number, cells in enumerate(rows, start=1):
        cell_count += len(cells)
        if cell_count > MAX_CELLS:
            raise too_many(MAX_CELLS, "cells")
        trimmed = [cell.strip().strip("\ufeff\u200b") for cell in cells]
        filled += any(trimmed)
        if filled > MAX_ROWS or number > _ALL_ROWS:
            raise too_many(MAX_ROWS, "rows")
        if any(trimmed):
            yield number, trimmed


def too_many(limit: int, what: str) -> LogcovError:
    return LogcovError(f"has more than the limit of {limit:,} {what}")
