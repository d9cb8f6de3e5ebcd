"""Any table or annotation file as timelines."""

import warnings
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from logcov.base.bulk import in_bulk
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
from logcov.formats.playing import part_seen, player


@in_bulk()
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
    views = split(marks, lambda mark: (mark.video, mark.crop, mark.actor))
    timelines = [_timeline(own, fps, classes, length_of, findings) for own in views]
    findings.stop_if_any()
    # logcov may have been asked for only a part of each video. A gap anywhere shows a person's
    # hand, and then a recording with one bout left must not pass for such a part.
    untouched = all(each.complete for each in timelines)
    parts = [part_seen(own) if any(mark.seen for mark in own) else None for own in views]
    pairs = list(zip(timelines, parts, strict=True))
    if not untouched and any(_falls_short(each) for each, part in pairs if not part):
        note(f"{findings.source}: has gaps, so each recording counts from its start to its end")
    timelines = [
        _part(each, *part) if part else _cut(each) if untouched else _whole(each)
        for each, part in pairs
    ]
    return [_with_only(labels, each, findings) for each in timelines] if only_labels else timelines


def _timeline(
    marks: list[Annotation],
    fps: float | None,
    classes: tuple[str, ...],
    length_of: Callable[[str, float | None], float | None],
    findings: Findings,
) -> Timeline:
    first, rate = marks[0], next((mark.fps for mark in marks if mark.fps), fps)
    length = length_of(first.video, rate)
    _check_once(marks, findings)
    for mark in marks:
        if mark.end is None and (length or 0) <= mark.span[0]:
            findings.problem(mark.row, f"has no end, and {mark.video} does not give it one")
    bouts = [
        Bout(m.start or 0.0, m.end or length or 0.0, m.label, m.confidence, m.zone)
        for m in merged(marks)
    ]
    files = {mark.tracks for mark in marks if mark.tracks}
    if len(files) > 1:
        findings.note(0, f"{first.video} has several files of tracks for one actor: none is used")
    tracks = files.pop() if len(files) == 1 else None
    return Timeline(
        first.video, bouts, None, first.crop, first.actor, rate, classes, length, tracks
    )


def _cut(timeline: Timeline) -> Timeline:
    return replace(timeline, length=timeline.length and timeline.span[1])


def _falls_short(timeline: Timeline) -> bool:
    """Whether a model's bouts stop short of either end of their video."""
    first, last = timeline.bouts[0], timeline.bouts[-1]
    unseen = (timeline.length or 0) - (last.end - first.start)
    return first.confidence is not None and unseen > END_ALLOWED


def _part(timeline: Timeline, start: float, end: float) -> Timeline:
    return replace(timeline, start=start, length=end)


def _whole(timeline: Timeline) -> Timeline:
    length, last = timeline.length, max(bout.end for bout in timeline.bouts)
    if length and last >= length + END_ALLOWED:  # A file may state too little.
        length = measure(timeline.source, timeline.given_fps, length, last) or last
    return replace(timeline, start=0.0, length=length)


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
    kept = [bout for bout in timeline.bouts if bout.label in labels]
    return replace(timeline, bouts=kept, start=start, length=end)
