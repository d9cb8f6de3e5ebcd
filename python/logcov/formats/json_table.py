"""logcov's table as JSON: a list of objects, or one object a line as `watch` prints them."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

import msgspec

from logcov.base import sheets
from logcov.base.errors import LogcovError
from logcov.bouts.timeline import Timeline
from logcov.formats import table
from logcov.formats.annotation import Contents
from logcov.formats.columns import is_header
from logcov.formats.document import Document, Sheet
from logcov.formats.findings import Findings
from logcov.formats.results import bout_rows


def read(document: Document, findings: Findings) -> Contents | None:
    text = "".join(document.lines).strip()
    if not re.match(r'(\[\s*)?\{\s*"', text):
        return None
    if sum(map(text.count, ",[{")) > sheets.MAX_ROWS * 10:  # before it takes the memory
        raise sheets.too_many(sheets.MAX_ROWS, "rows")
    if '"project_format_version"' in text:
        raise LogcovError('is a BORIS project. Export its "aggregated events", and give those')
    try:
        if text.startswith("["):
            items = msgspec.json.decode(text, type=list[dict[str, object]])
        else:
            items = msgspec.json.Decoder(dict[str, object]).decode_lines(text)
    except (msgspec.DecodeError, RecursionError) as error:
        raise LogcovError(f"is not JSON with one object for each bout: {error}") from error
    names = list(dict.fromkeys(name for item in items for name in item))
    if not is_header(names):
        raise LogcovError("is JSON, but its objects do not have the keys video and label")
    rows = ([table.cell_text(item.get(name)) for name in names] for item in items)
    return table.read_sheet(Sheet(names, list(sheets.within_limits(rows))), findings)


def write(timelines: Sequence[Timeline], folder: Path) -> str:
    return json.dumps(bout_rows(timelines, folder), indent=2) + "\n"
