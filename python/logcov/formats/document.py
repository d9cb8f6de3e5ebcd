"""A file that is to be read, and the search for its header."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from logcov.base import sheets
from logcov.base.errors import LogcovError
from logcov.base.sheets import Record
from logcov.base.workbooks import workbook_sheets

TITLE_ROWS = 50  # a judgement: BORIS's longest preamble is about 20 rows and its variables


@dataclass(frozen=True)
class Sheet:
    """A header, and the rows below it. Each is at least as wide as the header."""

    header: list[str]
    rows: list[Record]
    delimiter: str = ""


class Document:
    """Either `lines` of text, or the sheets of a `workbook`."""

    def __init__(self, path: Path) -> None:
        data = sheets.read_bytes(path)
        if data.startswith(b"\xd0\xcf\x11\xe0"):
            raise LogcovError(
                "is an old .xls workbook, or has a password. Save it as a plain .xlsx"
            )
        zipped = data.startswith(b"PK\x03\x04")
        self.path = path
        self.workbook = workbook_sheets(data) if zipped else {}
        self.lines = [] if zipped else sheets.text_lines(data)

    def sheet(self, is_header: Callable[[list[str]], bool]) -> Sheet | None:
        """Return the table under the first row that `is_header` accepts, below any title."""

        def header_of(records: Iterable[Record]) -> Record | None:
            return next((row for row in islice(records, TITLE_ROWS) if is_header(row[1])), None)

        for delimiter in ",;\t| ":  # the right one is the one that reveals a header
            if header := header_of(sheets.split_lines(self.lines, delimiter, on_trial=True)):
                return _below(header, sheets.split_lines(self.lines, delimiter), delimiter)
        found = {name: top for name, rows in self.workbook.items() if (top := header_of(rows))}
        if len(found) > 1:
            names = ", ".join(map(repr, found))
            raise LogcovError(
                f"has clips on several sheets: {names}. Put them on one, or hide the rest"
            )
        return next((_below(top, self.workbook[name], "") for name, top in found.items()), None)


def plain(heading: str) -> str:
    """`Start_Frame`, `StartFrame` and `START (FRAME)` are all "startframe"."""
    return re.sub(r"[\W_]", "", heading.casefold())


def _below(header: Record, records: Iterable[Record], delimiter: str) -> Sheet:
    top, names = header
    rows = [(number, cells) for number, cells in records if number > top and cells != names]
    if len(rows) * len(names) > sheets.MAX_CELLS:
        raise sheets.too_many(sheets.MAX_CELLS, "cells")
    padded = [(number, cells + [""] * (len(names) - len(cells))) for number, cells in rows]
    return Sheet(names, padded, delimiter)
