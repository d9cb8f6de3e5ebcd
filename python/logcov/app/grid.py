"""The cells of a CSV table, kept as their author wrote them."""

import csv
import io
from pathlib import Path

from logcov.base import sheets
from logcov.base.errors import LogcovError
from logcov.formats.columns import find_columns, is_header
from logcov.formats.document import Document

HEADER = ["video", "label", "start", "end", "group"]


class Grid:
    """`rows` are filed by their numbers in a spreadsheet. A missing file is an empty table."""

    def __init__(self, path: Path) -> None:
        self.delimiter, self.header = ",", [*HEADER]
        self.above: list[list[str]] = []
        self.rows: dict[object, list[str]] = {}
        if path.exists() and path.stat().st_size:
            self._read(path)
        self.columns = {part: each.index for part, each in find_columns(self.header).items()}
        times = "".join(
            self.get(row, part) for row in self.rows.values() for part in ("start", "end")
        )
        # Spreadsheets that separate cells by semicolons write decimal commas.
        self.point = "," if "," in times or (self.delimiter == ";" and "." not in times) else "."

    def _read(self, path: Path) -> None:
        document = Document(path)
        if document.workbook or not (sheet := document.sheet(is_header)):
            raise LogcovError(f"{path}: is not a CSV table with the columns video and label")
        if any("\ufffd" in line for line in document.lines):
            raise LogcovError(f'{path}: is not UTF-8 text. In Excel, save it as "CSV UTF-8"')
        if any(
            part.endswith(("frame", "duration")) or column.unit not in (None, 1)
            for part, column in find_columns(sheet.header).items()
        ):
            raise LogcovError(
                f"{path}: its times are not a start and an end in seconds. "
                "Make such a table from it with `logcov convert`"
            )
        self.delimiter, self.header, self.rows = sheet.delimiter, sheet.header, dict(sheet.rows)
        records = [cells for _, cells in sheets.split_lines(document.lines, sheet.delimiter)]
        self.above = records[: records.index(sheet.header)]

    def get(self, row: list[str], part: str) -> str:
        return "".join(row[self.columns[part] :][:1]) if part in self.columns else ""

    def set(self, row: list[str], part: str, text: str) -> None:
        if text and part not in self.columns:
            self.columns[part] = len(self.header)
            self.header.append(part)
        if part in self.columns:
            row += [""] * (len(self.header) - len(row))
            row[self.columns[part]] = text

    def time(self, seconds: float) -> str:
        return f"{seconds:.6f}".rstrip("0").rstrip(".").replace(".", self.point)

    def text(self) -> str:
        rows = [row + [""] * (len(self.header) - len(row)) for row in self.rows.values()]
        writer = csv.writer(out := io.StringIO(), delimiter=self.delimiter, lineterminator="\n")
        writer.writerows([*self.above, self.header, *rows])
        # Excel needs the byte-order mark to show accents.
        return "\ufeff" * (not out.getvalue().isascii()) + out.getvalue()
