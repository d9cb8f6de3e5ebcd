"""A file that is to be read: as text, JSON or XML, or as sheets below their headers."""

import gzip
import io
import json
import re
import unicodedata
import zlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, ParseError

from logcov.base import sheets
from logcov.base.errors import LogcovError
from logcov.base.sheets import Record
from logcov.base.workbooks import MAX_ELEMENTS, workbook_sheets

TITLE_ROWS = 50  # a judgement: BORIS's longest preamble is about 20 rows and its variables
_NOT_XML = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")
_BETWEEN_LINES = re.compile(r"(?<=\})\s*[\r\n]\s*(?=\{)")  # No JSON string holds a line break.


@dataclass(frozen=True)
class Sheet:
    """A header, and the rows below it. Each is at least as wide as the header."""

    header: list[str]
    rows: list[Record]
    delimiter: str = ""
    above: list[Record] = field(default_factory=list)


class Document:
    """Either text, or the sheets of a `workbook`."""

    def __init__(self, path: Path) -> None:
        data = _unpacked(sheets.read_bytes(path))
        if data.startswith(b"\xd0\xcf\x11\xe0"):
            raise LogcovError(
                "is an old .xls workbook, or has a password. Save it as a plain .xlsx"
            )
        zipped = data.startswith(b"PK\x03\x04")
        self.path = path
        self.workbook = workbook_sheets(data) if zipped else {}
        self._data = b"" if zipped else data

    @cached_property
    def text(self) -> str:
        return self._data.decode(json.detect_encoding(self._data), "replace").lstrip(
            "\ufeff \t\r\n"
        )

    @cached_property
    def lines(self) -> list[str]:
        return sheets.text_lines(self._data)

    @cached_property
    def objects(self) -> list[dict[str, Any]]:
        """The objects of a JSON list, or those that stand one below another, if any."""
        if not re.match(r'(\[\s*)?\{\s*"', text := self.text):
            return []
        if sum(map(text.count, ",[{")) > sheets.MAX_CELLS:  # before it takes the memory
            raise sheets.too_many(sheets.MAX_CELLS, "values")
        try:  # msgspec would refuse the NaN that Python programs such as BORIS write
            items = json.loads(text if text[0] == "[" else f"[{_BETWEEN_LINES.sub(',', text)}]")
        except (ValueError, RecursionError) as error:
            raise LogcovError(f"is not sound JSON: {error}") from error
        if not all(isinstance(item, dict) for item in items):
            raise LogcovError("is not JSON with one object for each bout")
        return list(items)

    def xml(self) -> Element:
        from defusedxml import DefusedXmlException, ElementTree

        if self.text.count("<") - self.text.count("</") > MAX_ELEMENTS:
            raise sheets.too_many(MAX_ELEMENTS, "XML elements")
        try:
            root: Element = ElementTree.fromstring(self.text, forbid_dtd=True)
        except DefusedXmlException as error:
            raise LogcovError("has a DOCTYPE, and XML with entities is not read") from error
        except ParseError as error:
            raise LogcovError(f"is not sound XML: {error}") from error
        return root

    def tables(self, is_header: Callable[[list[str]], bool]) -> dict[str, Sheet]:
        """Return, of each sheet, the table under the first row that `is_header` accepts."""

        def head(records: Iterable[Record]) -> list[Record]:
            rows = []
            for row in islice(records, TITLE_ROWS):
                rows.append(row)
                if is_header(row[1]):
                    return rows
            return []

        for delimiter in ",;\t| ":  # the right one is the one that reveals a header
            if top := head(sheets.split_lines(self.lines, delimiter, on_trial=True)):
                return {"": _below(top, sheets.split_lines(self.lines, delimiter), delimiter)}
        found = {name: top for name, rows in self.workbook.items() if (top := head(rows))}
        return {name: _below(top, self.workbook[name], "") for name, top in found.items()}

    def sheet(self, is_header: Callable[[list[str]], bool]) -> Sheet | None:
        if len(found := self.tables(is_header)) > 1:
            names = ", ".join(map(repr, found))
            raise LogcovError(
                f"has clips on several sheets: {names}. Put them on one, or hide the rest"
            )
        return next(iter(found.values()), None)


def nfc(text: str) -> str:
    """A name from a file that no spreadsheet wrote, spelt as those from a table are."""
    return unicodedata.normalize("NFC", text)


def xml_text(text: str) -> str:
    """Spell out the characters that XML cannot hold."""
    return _NOT_XML.sub(lambda found: ascii(found[0])[1:-1], text)


def _unpacked(data: bytes) -> bytes:
    if not data.startswith(b"\x1f\x8b"):
        return data
    try:
        data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(sheets.MAX_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise LogcovError(f"is a damaged gzip file: {error}") from error
    if len(data) > sheets.MAX_BYTES:
        raise LogcovError(f"unpacks to more than the limit of {sheets.MAX_BYTES >> 20} MiB")
    return data


def _below(head: list[Record], records: Iterable[Record], delimiter: str) -> Sheet:
    *above, (top, names) = head
    rows = [(number, cells) for number, cells in records if number > top and cells != names]
    if len(rows) * len(names) > sheets.MAX_CELLS:
        raise sheets.too_many(sheets.MAX_CELLS, "cells")
    padded = [(number, cells + [""] * (len(names) - len(cells))) for number, cells in rows]
    return Sheet(names, padded, delimiter, above)
