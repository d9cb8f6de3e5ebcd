"""Excel workbooks as numbered rows of text."""

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from typing import Any

from logcov.base.errors import LogcovError
from logcov.base.sheets import MAX_CELLS, Record, too_many, within_limits
from logcov.base.values import HOURS_AND_MINUTES

# Judgements: lower than for text, since a workbook is far slower to read.
MAX_BYTES = 64 * 2**20  # once it is unpacked
MAX_ROWS = 200_000
MAX_ELEMENTS = 2_500_000  # a cell takes two or three, so this is about a million cells


def workbook_sheets(data: bytes) -> dict[str, list[Record]]:
    """Read the visible sheets of an .xlsx file, by name."""
    from openpyxl import load_workbook

    try:
        _check_size(data)
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions
            values, formulas = (
                load_workbook(io.BytesIO(data), read_only=True, data_only=computed).worksheets
                for computed in (True, False)
            )
            return {
                sheet.title: _same_width(list(within_limits(_sheet_rows(sheet, typed))))
                for sheet, typed in zip(values, formulas, strict=True)
                if sheet.sheet_state == "visible"
            }
    except LogcovError:
        raise
    except Exception as error:  # openpyxl lets through whatever its zip and XML readers raise
        raise LogcovError("is damaged, or is not an .xlsx workbook") from error


def _check_size(data: bytes) -> None:
    """Count before parsing, which takes a hundred times the time and far more memory."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
            raise LogcovError(f"unpacks to more than the limit of {MAX_BYTES >> 20} MiB")
        parts = [archive.open(member).read(member.file_size) for member in archive.infolist()]
    if any(part.count(b"</row>") > MAX_ROWS for part in parts):
        raise too_many(MAX_ROWS, "rows")
    if sum(part.count(b"<") - part.count(b"</") for part in parts) > MAX_ELEMENTS:
        raise too_many(MAX_ELEMENTS, "XML elements, or about a million cells. Save it as CSV")


def _sheet_rows(values: Any, formulas: Any) -> Iterator[list[str]]:
    values.reset_dimensions()  # some writers state too small a range, which would lose rows
    formulas.reset_dimensions()
    for computed, typed in zip(values.rows, formulas.rows, strict=True):
        # A formula that was never computed must not pass for an empty cell.
        yield [
            _cell_text(formula if cell.value is None and cell.data_type == "n" else cell)
            for cell, formula in zip(computed, typed, strict=True)
        ]


def _same_width(records: list[Record]) -> list[Record]:
    """Pad the rows, so that a remark to the right of the table is a column with no heading."""
    width = max((len(cells) for _, cells in records), default=0)
    if width * len(records) > MAX_CELLS:
        raise too_many(MAX_CELLS, "cells")
    return [(number, cells + [""] * (width - len(cells))) for number, cells in records]


def _cell_text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime.timedelta):
        return f"{value.total_seconds():.6f}"
    if isinstance(value, datetime.time) and _shows_no_seconds(cell):
        return f"{value.hour}:{value.minute:02}{HOURS_AND_MINUTES}"
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float) and value % 1 == 0:
        zeros = re.fullmatch("0+", cell.number_format or "")  # 1 shown as 01 is the label 01
        return str(int(value)).zfill(len(zeros[0]) if zeros else 0)
    if isinstance(value, float):
        return f"{value:.9f}" if abs(value) < 1e-4 else repr(value)
    return "" if value is None else str(value)


def _shows_no_seconds(cell: Any) -> bool:
    """Excel gives a typed 1:02 this format, and makes it 3720 s where a CSV would mean 62 s."""
    time = cell.value
    whole_minutes = (time.hour or time.minute) and not (time.second or time.microsecond)
    return bool(whole_minutes and re.fullmatch("hh?:mm(;@)?", cell.number_format, re.I))
