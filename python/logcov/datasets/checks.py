"""What makes rows wrong or ambiguous, as far as it shows without their videos."""

import unicodedata
from collections.abc import Iterable

from logcov.base.errors import LogcovError
from logcov.base.labels import RESERVED
from logcov.formats.annotation import Annotation, split
from logcov.formats.findings import Findings

OVERLAP_ALLOWED = 0.05  # seconds. Neighbours often share a frame, which at 20 a second lasts this


def check_cells(marks: list[Annotation], findings: Findings) -> None:
    for mark in marks:
        if not mark.video:
            findings.problem(mark.row, "has no video")
        if not mark.label:
            findings.problem(mark.row, "has no label")
        try:
            check_order(mark.start, mark.end)
            check_order(*mark.frames, unit="_frame")
        except LogcovError as error:
            findings.problem(mark.row, error)
    _check_spellings("label", marks, findings)
    _check_spellings("actor", marks, findings)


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
    _check_spellings("group", marks, findings)
    grouped = next((mark for mark in marks if mark.group), None)
    for mark in marks:
        if grouped and not mark.group:
            findings.problem(mark.row, f"has no group, though {findings.place(grouped)} has one")


def check_overlaps(marks: list[Annotation], findings: Findings) -> None:
    for view in by_view(marks):
        latest: dict[object, Annotation] = {}  # of each kind, the stretch so far that ends last
        for mark in view:
            (start, end), kind = mark.span, (mark.label, None if mark.tracks else mark.actor)
            latest = {key: other for key, other in latest.items() if other.span[1] > start}
            for key, other in latest.items():
                shared = min(end, other.span[1]) - start
                if key != kind and shared > min(OVERLAP_ALLOWED, (end - start) / 2):
                    findings.problem(mark.row, _overlap(mark, other, findings.place(other)))
                elif other.span == (start, end):
                    findings.note(mark.row, f"repeats {findings.place(other)}")
            if kind not in latest or end > latest[kind].span[1]:
                latest[kind] = mark


def _overlap(mark: Annotation, other: Annotation, place: str) -> str:
    if mark.actor != other.actor:
        advice = "Say where each actor is with --tracks or a crop, or choose with --only-actor"
    elif mark.layer != other.layer:
        advice = f"Choose {mark.layer!r} or {other.layer!r} with --only-layer, or use --only-label"
    else:
        advice = "Choose labels that exclude each other with --only-label"
    what = "actors" if mark.actor != other.actor else "labels"
    return (
        f"{mark.label!r} overlaps {other.label!r} of {place}: "
        f"two {what} for the same stretch of {mark.video}. {advice}"
    )


def by_view(marks: Iterable[Annotation]) -> list[list[Annotation]]:
    """The rows of each region or followed actor of each video, in order of time.

    An actor with no tracks is only a name: what is learnt is all that its region shows.
    """
    return split(
        marks, lambda mark: (mark.video, mark.crop, mark.tracks, mark.tracks and mark.actor)
    )


def _check_spellings(column: str, marks: list[Annotation], findings: Findings) -> None:
    first: dict[str, tuple[Annotation, str]] = {}
    earliest = {getattr(mark, column): mark for mark in reversed(marks)}
    for text in filter(None, dict.fromkeys(getattr(mark, column) for mark in marks)):
        other, spelling = first.setdefault(folded(text), (earliest[text], text))
        if text != spelling:
            findings.problem(
                earliest[text].row,
                f"the {column} {text!r} differs from {spelling!r} of {findings.place(other)} only "
                "in letter case or spaces. Spell them alike, or name them apart",
            )


def folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())
