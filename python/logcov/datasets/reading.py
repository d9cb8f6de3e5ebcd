"""From a folder or a table to checked clips, with every problem listed at once."""

import os
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import Any

from logcov import formats, video
from logcov.base.clip import Clip
from logcov.base.errors import LogcovError
from logcov.base.files import StrPath
from logcov.base.labels import RESERVED
from logcov.datasets import checks, videos
from logcov.datasets.folders import read_folders
from logcov.datasets.locating import locate, settled, slashed
from logcov.datasets.unmarked import SHORTEST, unmarked_stretches
from logcov.formats.annotation import Annotation, Contents
from logcov.formats.findings import Findings
from logcov.learning.examples import check_limits


@dataclass(frozen=True)
class Dataset:
    """The arguments of `Recognizer.fit`."""

    clips: list[Clip]
    labels: list[str]
    groups: list[str] | None


def read_dataset(
    path: StrPath,
    unmarked: str | None = None,
    *,
    root: StrPath | None = None,
    also: Iterable[StrPath] = (),
    fps: float | None = None,
    note: Callable[[str], Any] = warnings.warn,
) -> Dataset:
    """Read a folder of class folders, or a table, and check each row against its video.

    `unmarked` labels what lies between the marked stretches. A table's paths start from `root`.
    Without one they start from its own folder, or else from a folder in `also`. `fps` serves the
    rows that give none. `note` is told of whatever is left out. One error lists all the problems.
    """
    path = Path(path)
    findings = Findings(path, note)
    if path.is_dir():
        contents, folder = read_folders(path, findings), path
    else:
        contents, folder = _read_file(path, findings), Path(root or path.parent)
    if unfit := [str(mark.row) for mark in contents.annotations if mark.left_out]:
        findings.note(0, f"rows left out, as their left_out cell says: {', '.join(unfit)}")
    contents = Contents([m for m in contents.annotations if not m.left_out], contents.origin)
    checks.check_cells(contents.annotations, findings)
    learnt = _without_reserved(contents, findings)
    checks.check_training(learnt, unmarked, findings)
    if not learnt and not findings.problems:
        findings.problem(0, "has no clips")
    try:
        check_limits([mark.label for mark in learnt])
    except LogcovError as error:  # at once, and not after opening every video
        raise LogcovError(f"{findings.source}: {error}") from None

    files = locate(contents, folder, findings, [] if root else list(map(Path, also)))
    names = {mark.video for mark in contents.annotations if mark.video}
    paths = {name: settled(files.get(name) or folder / slashed(name)) for name in names}
    marks = [replace(mark, video=paths[mark.video]) for mark in contents.annotations if mark.video]
    marks = _with_rates(list(_across_joins(marks)), fps, findings, note)
    lengths = videos.check_videos(marks, findings)
    marks = videos.time_frames(findings.sound(marks), findings)
    checks.check_overlaps(marks, findings)
    findings.stop_if_any()

    gaps = [] if unmarked is None else unmarked_stretches(marks, unmarked, lengths)
    if unmarked is not None and not gaps:
        raise LogcovError(f"{findings.source}: leaves no stretch unmarked to learn as {unmarked!r}")
    marks = [mark for mark in marks if mark.label not in RESERVED] + gaps
    return Dataset(
        clips=[Clip(mark.video, mark.start, mark.end, mark.fps, mark.crop) for mark in marks],
        labels=[mark.label for mark in marks],
        groups=[mark.group or "" for mark in marks] if marks[0].group else None,
    )


def read_table(
    path: StrPath, fps: float | None = None, *, note: Callable[[str], Any] = warnings.warn
) -> list[Annotation]:
    """Read a file's annotations, reserved labels included, with their times in seconds.

    A video that is found is named from the working folder, and any other as it is written. None
    need exist, unless rows give frame numbers and neither they nor `fps` give a rate.
    """
    path = Path(path)
    findings = Findings(path, note)
    contents = _read_file(path, findings)
    checks.check_cells(contents.annotations, findings)
    names = {}
    for name, file in locate(contents, path.parent, findings).items():
        short = os.path.normpath(file)  # which goes astray where a `..` follows a link
        names[name] = short if settled(Path(short)) == settled(file) else settled(file)
    marks = []
    for mark in findings.sound(contents.annotations):
        with findings.at(mark.row):
            named = replace(mark, video=names.get(mark.video) or slashed(mark.video))
            marks.append(_at_rate(named, mark.fps or fps))
    marks = videos.time_frames(marks, findings)
    findings.stop_if_any()
    return marks


def _read_file(path: Path, findings: Findings) -> Contents:
    try:
        return formats.read(path, findings)
    except LogcovError:
        if not video.is_clip(path):
            raise
    raise LogcovError(
        f"{findings.source}: is one clip. Give a table, or a folder with a folder for each label"
    )


def _at_rate(mark: Annotation, fps: float | None) -> Annotation:
    """Settle frame numbers without the video, where that can be done."""
    if mark.start is not None and mark.end is not None:
        return replace(mark, frames=(None, None))
    if not fps or mark.frames == (None, None):
        return mark
    start, end = (
        time if frame is None else frame / fps
        for time, frame in zip((mark.start, mark.end), mark.frames, strict=True)
    )
    checks.check_order(start, end)
    return replace(mark, start=start, end=end, frames=(None, None))


def _with_rates(
    marks: list[Annotation], fps: float | None, findings: Findings, note: Callable[[str], Any]
) -> list[Annotation]:
    sources = list(dict.fromkeys((mark.video, mark.fps) for mark in marks))
    given = video.rates_for([Clip(path, fps=own) for path, own in sources], fps, note)
    rates = dict(zip(sources, given, strict=True))
    stated = {mark.video: mark for mark in marks if mark.fps}
    for mark in marks:
        if rates[mark.video, mark.fps] is None and mark.video in stated:
            other = stated[mark.video].place
            findings.problem(mark.row, f"has no fps, though {other} gives one for the same video")
    return [replace(mark, fps=rates[mark.video, mark.fps]) for mark in marks]


def _across_joins(marks: list[Annotation]) -> Iterator[Annotation]:
    """One row may span several files. It runs to the end of each, and its slivers are left out."""
    for _, row in groupby(marks, key=lambda mark: mark.row or mark.video):
        pieces = list(row)
        seconds = [end - start for start, end in map(checks.span, pieces)]
        least = min(SHORTEST, max(seconds))
        for piece, length in zip(pieces, seconds, strict=True):
            if length >= least:
                yield piece if piece is pieces[-1] else replace(piece, end=None)


def _without_reserved(contents: Contents, findings: Findings) -> list[Annotation]:
    """In what began as a timeline a reserved label is no mistake, but there is nothing to learn."""
    if contents.origin == "person":
        return contents.annotations
    for label, count in Counter(mark.label for mark in contents.annotations).items():
        if label in RESERVED:
            findings.note(0, f"rows labelled {label} are left out: {count}")
    return [mark for mark in contents.annotations if mark.label not in RESERVED]
