"""What makes rows wrong or ambiguous, as far as it shows without their videos."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from math import inf

from logcov.base.errors import LogcovError
from logcov.base.labels import RESERVED
from logcov.formats.rows import Findings, Row

OVERLAP_ALLOWED = 0.05  # seconds: neighbouring stretches often share the frame between them


def check_cells(rows: list[Row], findings: Findings) -> None:
    for row in rows:
        for column, text in (("video", row.video), ("label", row.label)):
            if not text:
                findings.problem(row.number, f"has no {column}")
        with findings.at(row.number):
            check_order(row.start, row.end)
            check_order(*row.frames, unit="_frame")
    _check_spellings("label", [(row, row.label) for row in rows], findings)


def check_order(start: float | None, end: float | None, unit: str = "") -> None:
    start = start or 0
    if end is not None and end <= start:
        relation = "before" if end < start else "the same as"
        raise LogcovError(f"end{unit} {end:.10g} is {relation} start{unit} {start:.10g}")


def check_training(rows: list[Row], unmarked: str | None, findings: Findings) -> None:
    """The rules that hold for training clips, but not for a timeline or its truth."""
    for row in rows:
        if folded(row.label) in RESERVED:
            findings.problem(row.number, f"the label {row.label!r} is reserved. Choose another")
    if unmarked is not None:
        taken = {folded(row.label) for row in rows if row.label != unmarked}
        if folded(unmarked) in {"", *RESERVED, *taken}:
            findings.problem(0, f"{unmarked!r} is empty, reserved, or another spelling of a label")
    grouped = [(row, row.group) for row in rows if row.group]
    _check_spellings("group", grouped, findings)
    for row in rows:
        if grouped and not row.group:
            findings.problem(row.number, f"has no group, though {grouped[0][0].place} has one")


def check_overlaps(rows: list[Row], findings: Findings) -> None:
    for view in by_view(rows):
        latest: dict[str, Row] = {}  # of each label, the stretch so far that ends last
        for row in view:
            start, end = span(row)
            latest = {label: other for label, other in latest.items() if span(other)[1] > start}
            for other in latest.values():
                shared = min(end, span(other)[1]) - start
                if other.label != row.label and shared > min(OVERLAP_ALLOWED, (end - start) / 2):
                    findings.problem(
                        row.number,
                        f"{row.label!r} overlaps {other.label!r} of {other.place}: "
                        f"two labels for the same stretch of {row.video}",
                    )
                elif span(other) == (start, end):
                    findings.note(row.number, f"repeats {other.place}")
            if row.label not in latest or end > span(latest[row.label])[1]:
                latest[row.label] = row


def by_view(rows: Iterable[Row]) -> list[list[Row]]:
    """The rows of each region of each video, in order of time."""
    views = defaultdict(list)
    for row in rows:
        views[row.video, row.crop].append(row)
    return [sorted(view, key=span) for view in views.values()]


def span(row: Row) -> tuple[float, float]:
    return row.start or 0.0, inf if row.end is None else row.end


def _check_spellings(column: str, named: list[tuple[Row, str]], findings: Findings) -> None:
    first: dict[str, tuple[Row, str]] = {}
    reported = set()
    for row, text in named:
        other, spelling = first.setdefault(folded(text), (row, text))
        if text != spelling and text not in reported:
            reported.add(text)
            findings.problem(
                row.number,
                f"the {column} {text!r} differs from {spelling!r} of {other.place} only in letter "
                "case or spaces. Spell them alike, or name them apart",
            )


def folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())
