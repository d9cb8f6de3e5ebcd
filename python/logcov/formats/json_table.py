"""logcov's table as JSON: a list of objects, or one object a line as `watch` prints them."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any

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
    ended = [item if item.get("event") != "start" else {} for item in items]  # by `watch --onsets`
    ended = _by_run(ended) if "began" in names else ended
    rows = ([table.cell_text(item.get(name)) for name in names] for item in ended)
    return table.read_sheet(Sheet(names, list(sheets.within_limits(rows))), findings, choices)


def _by_run(items: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Each run of `watch` counts from 0, so several that share a file are several recordings."""
    runs = defaultdict[str, list[list[dict[str, Any]]]](list)
    latest: dict[object, tuple[list[dict[str, Any]], set[str]]] = {}  # a run, and its actors
    items = [dict(item) for item in items]
    for item in filter(None, items):
        source, actor = (str(item.get("video")), str(item.get("name"))), str(item.get("actor"))
        if source not in latest or (item.get("start") == 0 and actor in latest[source][1]):
            latest[source] = [], set()
            runs[source[0]].append(latest[source][0])
        latest[source][0].append(item)
        latest[source][1].add(actor)
    for run in (run for own in runs.values() if len(own) > 1 for run in own):
        name = f"{run[0].get('name')} at {run[0].get('began')}"
        for item in run:
            item["video"] = name
    return items


def write(marks: list[Annotation], folder: Path) -> str:
    return json.dumps(rows_of(marks, folder), indent=2) + "\n"
