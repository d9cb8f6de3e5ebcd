"""logcov's table as JSON: a list of objects, or one object a line as `watch` prints them."""

import json
from pathlib import Path

from logcov.base import sheets
from logcov.base.errors import LogcovError
from logcov.formats import table
from logcov.formats.annotation import Annotation, Contents
from logcov.formats.choices import Choices
from logcov.formats.columns import is_header
from logcov.formats.document import Document, Sheet
from logcov.formats.findings import Findings
from logcov.formats.results import rows_of


def read(document: Document, findings: Findings, choices: Choices) -> Contents | None:
    if not (items := document.objects):
        return Contents([]) if document.text.rstrip() == "[]" else None
    names = list(dict.fromkeys(name for item in items for name in item))
    if not is_header(names):
        raise LogcovError(
            "is JSON, but its objects do not have the keys video and label. Nor is it a BORIS "
            "project, or a Label Studio export with timeline labels"
        )
    ended = (item if item.get("event") != "start" else {} for item in items)  # by `watch --onsets`
    rows = ([table.cell_text(item.get(name)) for name in names] for item in ended)
    return table.read_sheet(Sheet(names, list(sheets.within_limits(rows))), findings, choices)


def write(marks: list[Annotation], folder: Path) -> str:
    return json.dumps(rows_of(marks, folder), indent=2) + "\n"
