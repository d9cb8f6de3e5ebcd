"""Any table or annotation file as timelines."""

import warnings
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from logcov.base.errors import LogcovError
from logcov.base.files import StrPath
from logcov.base.labels import RESERVED
from logcov.bouts.timeline import Bout, Timeline
from logcov.datasets.checks import OVERLAP_ALLOWED
from logcov.datasets.tables import read_file, resolved
from logcov.datasets.videos import END_ALLOWED, frame_times, measure
from logcov.formats.annotation import Annotation, merged, split
from logcov.formats.choices import Choices
from logcov.formats.findings import Findings
from logcov.formats.playing import player


def read_timelines(
    path: StrPath,
    fps: float | None = None,
    *,
    root: StrPath | None = None,
    only_labels: Collection[str] | None = None,
    note: Callable[[str], Any] = warnings.warn,
    **choices: Any,
) -> list[Timeline]:
    """Return a timeline for each recording, region and actor. The videos need not exist.

    What no row marks is a gap, and bouts of different labels may overlap. `fps` is the videos'
    true rate, for rows that give none. `choices` are the fields of `Choices`.
    """
    findings = Findings(path, note)
    contents = read_file(Path(path), findings, Choices(**choices))
    marks = resolved(contents, Path(root or Path(path).parent), fps, findings)
    try:  # Labels are chosen last, so that a recording with none of them stays, at its length.
        chosen = Choices(only_labels=only_labels, modifiers=choices.get("modifiers", False))
        labels = {mark.label for mark in chosen.applied(marks)}
    except LogcovError as error:
        raise LogcovError(f"{findings.source}: {error}") from None
    classes, length_of = tuple(sorted(labels - {*RESERVED})), cache(_length)
    timelines = []
    for own in split(marks, lambda mark: (mark.video, mark.crop, mark.actor)):
        first, rate = own[0], next((mark.fps for mark in own if mark.fps), fps)
        length = length_of(first.video, rate)
        _check_once(own, findings)
        for mark in own:
            if mark.end is None and (length or 0) <= mark.span[0]:
                findings.problem(mark.row, f"has no end, and {mark.video} does not give it one")
        bouts = [
            Bout(m.start or 0.0, m.end or length or 0.0, m.label, m.confidence, m.zone)
            for m in merged(own)
        ]
        tracks = next((mark.tracks for mark in own if mark.tracks), None)
        whole = Timeline(
            first.video, bouts, None, first.crop, first.actor, rate, classes, tracks=tracks
        )
        if length:  # logcov may have been asked for only a part of the video
            last = max(bout.end for bout in bouts)
            if last >= length + END_ALLOWED and not whole.complete:  # A file may state too little.
                length = measure(first.video, rate, length, last) or last
            whole = replace(whole, length=last if whole.complete else length)
        timelines.append(_with_only(labels, whole, findings) if only_labels else whole)
    findings.stop_if_any()
    return timelines


def _length(video: str, fps: float | None) -> float | None:
    speed, length, rate = player(video, fps)
    if rate and not length:  # A browser's recording states none.
        return frame_times(video, fps)[-1]
    return length and round(length / speed, 6)


def _check_once(marks: list[Annotation], findings: Findings) -> None:
    """Two people's marks of one recording must not be added up."""
    latest: dict[str, Annotation] = {}
    for mark in marks if marks[0].layer else ():
        other = latest.setdefault(mark.label, mark)
        if other.layer != mark.layer and other.span[1] - mark.span[0] > OVERLAP_ALLOWED:
            both = f"{other.layer!r} and {mark.layer!r} both mark {mark.label!r} here"
            findings.problem(mark.row, f"{both}. Choose one with --only-layer")
            return
        latest[mark.label] = max(other, mark, key=lambda each: each.span[1])


def _with_only(labels: set[str], timeline: Timeline, findings: Findings) -> Timeline:
    """Drop the other bouts, and keep the time that was observed."""
    start, end = timeline.span
    if timeline.length is None:
        findings.note(0, f"{timeline.source} is not found, so it is taken to end at {end:g} s")
    # With their confidences, the few that remain could pass for all that a model looked at.
    kept = [replace(bout, confidence=None) for bout in timeline.bouts if bout.label in labels]
    return replace(timeline, bouts=kept, start=start, length=end)
