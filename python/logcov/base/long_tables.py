"""Tables of numbers that may be too long to hold as text, read in blocks of rows."""

import csv
import io
import json
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from logcov.base import sheets, values
from logcov.base.errors import LogcovError
from logcov.base.sheets import Record, too_many
from logcov.base.workbooks import workbook_sheets

# Judgements: a day of tracks of 20 actors fits, and the numbers take no more than a few GB.
MAX_BYTES = 4 * 2**30
MAX_CELLS = 400_000_000
MAX_LINE = 1_000_000  # characters
LARGEST = 1e9  # far above any pixel, frame or second
_BLOCK_CELLS = 200_000
_TITLE_ROWS = 50
_MISSING = {"", "nan", "na", "n/a", "#n/a", "none", "null"}


@dataclass(frozen=True)
class Block:
    """Consecutive rows, each as wide as the header."""

    rows: list[Record]
    delimiter: str

    def texts(self, column: int) -> list[str]:
        return [cells[column].strip() for _, cells in self.rows]

    def numbers(
        self, columns: Sequence[int], parse: Callable[[str], float] = values.number
    ) -> NDArray[np.float64]:
        """Return (rows, columns) values, with NaN where a cell is empty.

        `parse` reads the cells that are not plain numbers.
        """
        texts = [cells[column] or "nan" for _, cells in self.rows for column in columns]
        try:
            found = np.array(texts, np.float64)
        except ValueError:
            found = np.array(list(self._parsed(texts, len(columns), parse)))
        found = found.reshape(len(self.rows), len(columns))
        self.refuse((np.abs(found) > LARGEST).any(axis=1), "has a number that is far too large")
        return found

    def refuse(self, wrong: ArrayLike, cause: str) -> None:
        """Name the first row that is `wrong`, if there is one."""
        if np.any(wrong):
            raise LogcovError(f"row {self.rows[np.argmax(wrong)][0]} {cause}")

    def _parsed(
        self, texts: list[str], width: int, parse: Callable[[str], float]
    ) -> Iterator[float]:
        ambiguous = values.maybe_thousands(texts, doubtful=self.delimiter)
        for index, text in enumerate(map(str.strip, texts)):
            try:
                if text in ambiguous:
                    raise LogcovError(
                        f"{text} is ambiguous. Use decimal points, and no thousands separators"
                    )
                yield np.nan if text.lower() in _MISSING else parse(text)
            except LogcovError as error:
                raise LogcovError(f"row {self.rows[index // width][0]}: {error}") from None


@dataclass(frozen=True)
class Table:
    """A header, and the rows below it, which can be read once."""

    header: list[str]
    top: int
    """The number of the header's row."""
    rows: Iterator[Record]
    delimiter: str

    def columns(self, names: Mapping[str, Sequence[str]]) -> dict[str, int]:
        """Return the column of each part that has one: that of the first of its names."""
        headings = list(map(values.heading, self.header))
        found = {}
        for part, choices in names.items():
            if name := next((choice for choice in choices if choice in headings), None):
                if headings.count(name) > 1:
                    raise LogcovError(f"two columns are named {name!r}")
                found[part] = headings.index(name)
        return found

    def blocks(self, short_rows: bool = False) -> Iterator[Block]:
        """A short row may be the end of a file that was cut, so it passes only if asked for."""
        width = len(self.header)
        while rows := list(islice(self.rows, 1 + _BLOCK_CELLS // width)):
            named = width if short_rows else max(i + 1 for i in range(width) if self.header[i])
            for number, cells in rows:
                if len(cells) != width:
                    if "".join(cells[width:]).strip() or (len(cells) < named and not short_rows):
                        raise LogcovError(f"row {number} has {len(cells)} cells, not {named}")
                    cells += [""] * (width - len(cells))
            yield Block([row for row in rows if row[1] != self.header], self.delimiter)


@contextmanager
def naming(path: object) -> Iterator[None]:
    """Put the file's name on the errors raised inside."""
    try:
        yield
    except LogcovError as error:
        raise LogcovError(f"{path}: {error}") from None
    except OSError as error:
        raise LogcovError(f"{path}: cannot be read: {error.strerror or error}") from None


def ordinary_file(path: object) -> Path:
    """Reading a pipe or a device might never end."""
    if not isinstance(path, str | os.PathLike):
        raise LogcovError(f"a file is named by a path, not by {type(path).__name__}")
    if not os.path.isfile(path):  # noqa: PTH113  (Path's raises for a name that is too long)
        raise LogcovError("no such file")
    return Path(path)


@contextmanager
def open_table(path: Path, is_header: Callable[[Record], object]) -> Iterator[Table | None]:
    """Give the table that begins at the first row that `is_header` accepts, below any title."""
    if path.stat().st_size > MAX_BYTES:
        raise LogcovError(f"is larger than the limit of {MAX_BYTES >> 30} GiB")
    with path.open("rb") as file:
        start = file.peek(4)[:4]
        if start == b"PK\x03\x04":
            workbook = workbook_sheets(sheets.read_bytes(path)).values()
            tables = [table for rows in workbook if (table := _find(iter(rows), "", is_header))]
            if len(tables) > 1:
                raise LogcovError("has such a table on several sheets. Hide all but one")
            yield tables[0] if tables else None
            return
        with io.TextIOWrapper(file, json.detect_encoding(start), errors="replace") as text:
            lines = _lines(text)
            head = list(islice(lines, _TITLE_ROWS))
            for delimiter in ",;\t| ":  # the right one is the one that reveals a header
                if _find(sheets.split_lines(head, delimiter, on_trial=True), "", is_header):
                    _check_cells(path, delimiter)
                    yield _find(_records(chain(head, lines), delimiter), delimiter, is_header)
                    return
            yield None


def _find(
    rows: Iterator[Record], delimiter: str, is_header: Callable[[Record], object]
) -> Table | None:
    for number, cells in islice(rows, _TITLE_ROWS):
        header = [cell.strip() for cell in cells]
        if is_header((number, header)):
            return Table(header, number, rows, delimiter)
    return None


def _check_cells(path: Path, delimiter: str) -> None:
    """Counting takes seconds, where parsing up to the limit would take minutes."""
    with path.open("rb") as file:
        parts = iter(partial(file.read, 2**20), b"")
        if sum(part.count(delimiter.encode()) + part.count(b"\n") for part in parts) > MAX_CELLS:
            raise too_many(MAX_CELLS, "cells")


def _lines(text: io.TextIOWrapper) -> Iterator[str]:
    for line in iter(partial(text.readline, MAX_LINE + 1), ""):
        if len(line) > MAX_LINE:
            raise LogcovError(f"has a line longer than the limit of {MAX_LINE:,} characters")
        yield line


def _records(lines: Iterator[str], delimiter: str) -> Iterator[Record]:
    """Strictly, or a stray quote would swallow the rows below it."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    number = 0
    try:
        for number, cells in enumerate(reader, start=1):
            if any(map(str.strip, cells)):
                yield number, cells
    except csv.Error:
        raise LogcovError(f"row {number + 1} has a stray quotation mark") from None
