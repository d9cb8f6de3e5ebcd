"""From a folder or a table to checked clips, with every problem listed at once."""

import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from operator import attrgetter
from pathlib import Path
from typing import Any

from logcov import video
from logcov.base.clip import Clip
from logcov.base.errors import LogcovError
from logcov.base.files import StrPath
from logcov.base.labels import RESERVED
from logcov.bouts.timeline import SLACK
from logcov.datasets import checks, videos
from logcov.datasets.folders import grouped_by, read_folders
from logcov.datasets.locating import locate, settled, slashed
from logcov.datasets.tables import read_file, true_times
from logcov.datasets.unmarked import SHORTEST, unmarked_stretches
from logcov.formats.annotation import Annotation, Contents, Origin, split
from logcov.formats.choices import Choices
from logcov.formats.findings import Findings
from logcov.formats.playing import player
from logcov.learning.examples import check_limits


@dataclass(frozen=True)
class Dataset:
    """The arguments of `Recognizer.fit`."""

    clips: list[Clip]
    labels: list[str]
    groups: list[str] | None
    reviewed: bool = False
    """Whether a page wrote the table. A page cannot tell all that is unfit to learn from."""


def read_dataset(
    path: StrPath,
    unmarked: str | None = None,
    *,
    root: StrPath | None = None,
    also: Iterable[StrPath] = (),
    fps: float | None = None,
    groups: str | None = None,
    tracks: StrPath | None = None,
    note: Callable[[str], Any] = warnings.warn,
    **choices: Any,
) -> Dataset:
    """Read a folder of class folders, or a table, and check each row against its video.

    `unmarked` labels what lies between the marked stretches. A table's paths start from `root`.
    Without one they start from its own folder, or else from a folder in `also`. `fps` and `tracks`
    serve the rows that give none. `groups` is a regular expression that finds the group in a file's
    name. `note` is told of whatever is left out, and `choices` are the fields of `Choices`. One
    error lists all the problems.
    """
    path = Path(path)
    findings = Findings(path, note)
    if path.is_dir():
        contents, folder = _read_folders(path, findings, Choices(**choices)), path
    else:
        contents = read_file(path, findings, Choices(**choices))
        folder = Path(root or path.parent)
    given = contents.annotations
    if unfit := [str(mark.row) for mark in given if mark.left_out]:
        findings.note(0, f"rows left out, as their left_out cell says: {', '.join(unfit)}")
    marks = [mark for mark in contents.annotations if not mark.left_out]
    marks = marks if groups is None else grouped_by(groups, marks, findings)
    contents = replace(contents, annotations=marks)
    checks.check_cells(contents.annotations, findings)
    learnt = _without_reserved(contents, findings)
    checks.check_training(learnt, unmarked, findings)
    if not learnt and not findings.problems:
        findings.problem(0, "has no clips")
    try:
        check_limits([mark.label for mark in learnt])
    except LogcovError as error:  # at once, and not after opening every video
        raise LogcovError(f"{findings.source}: {error}") from None

    marks = _located(contents, folder, findings, [] if root else list(map(Path, also)), tracks)
    marks = _with_rates(list(_across_joins(marks)), fps, contents.origin, findings, note)
    lengths = videos.check_videos(marks, findings)
    marks = videos.time_frames(findings.sound(marks), findings)
    checks.check_overlaps(marks, findings)
    findings.stop_if_any()

    marks = _across_zones(marks)
    gaps = []
    if unmarked is not None:
        gaps = unmarked_stretches([*marks, *_left_out(given, marks)], unmarked, lengths)
        if not gaps:
            findings.problem(0, f"leaves no stretch unmarked to learn as {unmarked!r}")
            findings.stop_if_any()
    marks = [mark for mark in marks if mark.label not in RESERVED] + gaps
    return Dataset(
        clips=[Clip(m.video, m.start, m.end, m.fps, m.crop, m.actor, m.tracks) for m in marks],
        labels=[mark.label for mark in marks],
        groups=[mark.group or "" for mark in marks] if marks[0].group else None,
        reviewed=contents.origin == "review",
    )


def _read_folders(path: Path, findings: Findings, choices: Choices) -> Contents:
    marks = read_folders(path, findings).annotations
    try:
        return Contents(choices.applied(marks))
    except LogcovError as error:
        raise LogcovError(f"{findings.source}: {error}") from None


def _located(
    contents: Contents, folder: Path, findings: Findings, also: list[Path], tracks: StrPath | None
) -> list[Annotation]:
    """Name each video and file of tracks by its absolute path. `tracks` serves rows with none."""
    marks = [mark for mark in contents.annotations if mark.video]
    paths: dict[str | None, str] = {}
    for column in ("tracks", "video"):
        files = locate(contents, folder, findings, also, column)
        for name, mark in {getattr(mark, column): mark for mark in reversed(marks)}.items():
            if name:
                paths[name] = settled(files.get(name) or folder / slashed(name))
                if column == "tracks" and name not in files:
                    findings.problem(mark.row, f"the tracks {paths[name]} are not found")
    for name, length in contents.lengths.items():
        if (
            name in paths and (player(paths[name], None).length or length) < length - 1
        ):  # sound may last longer
            findings.problem(0, f"{name} is only part of an observation: give the .boris project")
    if tracks is not None:
        paths[None] = settled(Path(tracks))
        if len({paths[mark.video] for mark in marks if not mark.tracks}) > 1:
            findings.problem(0, "has several videos, and --tracks fits one. Use a tracks column")
    return [replace(m, video=paths[m.video], tracks=paths.get(m.tracks)) for m in marks]


def _with_rates(
    marks: list[Annotation],
    fps: float | None,
    origin: Origin,
    findings: Findings,
    note: Callable[[str], Any],
) -> list[Annotation]:
    sources = list(dict.fromkeys((mark.video, mark.fps) for mark in marks))
    given = video.rates_for([Clip(path, fps=own) for path, own in sources], fps, note)
    rates = dict(zip(sources, given, strict=True))
    stated = {mark.video: mark for mark in marks if mark.fps}
    for mark in marks:
        if rates[mark.video, mark.fps] is None and mark.video in stated:
            other = findings.place(stated[mark.video])
            findings.problem(mark.row, f"has no fps, though {other} gives one for the same video")
    if origin == "tool":
        return true_times(marks, lambda path: rates[path, None])
    return [replace(mark, fps=rates[mark.video, mark.fps]) for mark in marks]


def _across_joins(marks: list[Annotation]) -> Iterator[Annotation]:
    """One row may span several files. It runs to the end of each, and its slivers are left out."""
    for _, row in groupby(marks, key=lambda mark: mark.row or mark.video):
        pieces = list(row)
        seconds = [piece.span[1] - piece.span[0] for piece in pieces]
        least = min(SHORTEST, max(seconds))
        for piece, length in zip(pieces, seconds, strict=True):
            if length >= least:
                yield piece if piece is pieces[-1] else replace(piece, end=None)


def _across_zones(marks: list[Annotation]) -> list[Annotation]:
    """A bout that was cut where it crossed a border is one example, as its pieces may be brief."""
    if not any(mark.zone for mark in marks):
        return marks
    joined: list[Annotation] = []
    for own in split(marks, attrgetter("video", "crop", "tracks", "actor", "label", "group")):
        joined.append(own[0])
        for before, mark in pairwise(own):
            if before.zone != mark.zone and abs(mark.span[0] - before.span[1]) <= SLACK:
                joined[-1] = replace(joined[-1], end=mark.end)
            else:
                joined.append(mark)
    return sorted(joined, key=attrgetter("row"))


def _left_out(given: list[Annotation], kept: list[Annotation]) -> Iterator[Annotation]:
    """Such a row is marked all the same. Its files are those that were found for its neighbours."""
    whose, rows = attrgetter("video", "crop", "tracks", "actor"), {mark.row: mark for mark in kept}
    found = {whose(mark): rows[mark.row] for mark in given if mark.row in rows}
    for mark in given:
        if mark.left_out and (other := found.get(whose(mark))):
            yield replace(other, start=mark.start, end=mark.end)


def _without_reserved(contents: Contents, findings: Findings) -> list[Annotation]:
    """In what began as a timeline a reserved label is no mistake, but there is nothing to learn."""
    if contents.origin == "person":
        return contents.annotations
    for label, count in Counter(mark.label for mark in contents.annotations).items():
        if label in RESERVED:
            findings.note(0, f"rows labelled {label} are left out: {count}")
    return [mark for mark in contents.annotations if mark.label not in RESERVED]
