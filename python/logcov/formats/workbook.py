"""Rows as an Excel workbook."""

import io
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from logcov.base.errors import LogcovError
from logcov.base.text import protect
from logcov.formats.annotation import Annotation
from logcov.formats.document import xml_text
from logcov.formats.results import Row, records, rows_of
from logcov.formats.table import cell_text

_ROWS = 2**20  # all that a sheet can hold


def write(marks: list[Annotation], folder: Path) -> bytes:
    return workbook_bytes(rows_of(marks, folder))


def workbook_bytes(rows: Iterable[Row]) -> bytes:
    """Text is stored as text, so that none of it runs as a formula or turns into a number."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    if len(kept := list(islice(records(rows), _ROWS + 1))) > _ROWS:
        raise LogcovError(f"a workbook can hold only {_ROWS:,} rows. Write a .csv file")
    book, file = Workbook(write_only=True), io.BytesIO()
    sheet = book.create_sheet("logcov")
    sheet.freeze_panes = "A2"

    def cell(value: object) -> object:
        if not isinstance(value, str | tuple):
            return value
        text = value if isinstance(value, str) else cell_text(value)
        # Only text that looks protected already needs protecting, to be read back as it is.
        made = WriteOnlyCell(sheet, xml_text(protect(text) if text.startswith("'") else text))
        made.data_type, made.number_format = "s", "@"
        return made

    for record in kept:
        sheet.append(list(map(cell, record)))
    book.save(file)
    return file.getvalue()
