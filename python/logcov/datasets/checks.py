"""What makes rows wrong or ambiguous, as far as it shows without their videos."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from math import inf

from logcov.base.errors import LogcovError
from logcov.base.labels import RESERVED
from logcov.formats.annotation import Annotation
from logcov.formats.findings import Findings

OVERLAP_ALLOWED = 0.05  # seconds. Neighbours often share a frame, which at 20 a second lasts this


def check_cells(marks: list[Annotation], findings: Findings) -> None:
    for mark in marks:
        for column, text in (("video", mark.video), ("label", mark.label)):
            if not text:
                findings.problem(mark.row, f"has no {column}")
        with findings.at(mark.row):
            check_order(mark.start, mark.end)
            check_order(*mark.frames, unit="_frame")
    _check_spellings("label", [(mark, mark.label) for mark in marks], findings)


def check_order(start: float | None, end: float | None, unit: str = "") -> None:
    start = start or 0
    if end is not None and end <= start:
        relation = "before" if end < start else "the same as"
        raise LogcovError(f"end{unit} {end:.10g} is {relation} start{unit} {start:.10g}")


def check_training(marks: list[Annotation], unmarked: str | None, findings: Findings) -> None:
    """The rules that hold for training clips, but not for a timeline or its truth."""
    for mark in marks:
        if folded(mark.label) in RESERVED:
            findings.problem(mark.row, f"the label {mark.label!r} is reserved. Choose another")
    if unmarked is not None:
        taken = {folded(mark.label) for mark in marks if mark.label != unmarked}
        if folded(unmarked) in {"", *RESERVED, *taken}:
            findings.problem(0, f"{unmarked!r} is empty, reserved, or another spelling of a label")
    grouped = [(mark, mark.group) for mark in marks if mark.group]
    _check_spellings("group", grouped, findings)
    for mark in marks:
        if grouped and not mark.group:
            findings.problem(mark.row, f"has no group, though {grouped[0][0].place} has one")


def check_overlaps(marks: list[Annotation], findings: Findings) -> None:
    for view in by_view(marks):
        latest: dict[str, Annotation] = {}  # of each label, the stretch so far that ends last
        for mark in view:
            start, end = span(mark)
            latest = {label: other for label, other in latest.items() if span(other)[1] > start}
            for other in latest.values():
                shared = min(end, span(other)[1]) - start
                if other.label != mark.label and shared > min(OVERLAP_ALLOWED, (end - start) / 2):
                    findings.problem(
                        mark.row,
                        f"{mark.label!r} overlaps {other.label!r} of {other.place}: "
                        f"two labels for the same stretch of {mark.video}",
                    )
                elif span(other) == (start, end):
                    findings.note(mark.row, f"repeats {other.place}")
            if mark.label not in latest or end > span(latest[mark.label])[1]:
                latest[mark.label] = mark


def by_view(marks: Iterable[Annotation]) -> list[list[Annotation]]:
    """The rows of each region of each video, in order of time."""
    views = defaultdict(list)
    for mark in marks:
        views[mark.video, mark.crop].append(mark)
    return [sorted(view, key=span) for view in views.values()]


def span(mark: Annotation) -> tuple[float, float]:
    return mark.start or 0.0, inf if mark.end is None else mark.end


def _check_spellings(column: str, named: list[tuple[Annotation, str]], findings: Findings) -> None:
    first: dict[str, tuple[Annotation, str]] = {}
    reported = set()
    for mark, text in named:
        other, spelling = first.setdefault(folded(text), (mark, text))
        if text != spelling and text not in reported:
            reported.add(text)
            findings.problem(
                mark.row,
                f"the {column} {text!r} differs from {spelling!r} of {other.place} only in letter "
                "case or spaces. Spell them alike, or name them apart",
            )


def folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())
