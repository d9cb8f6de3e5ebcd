"""A file's annotations as they stand, with no need of their videos."""

import os
import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from logcov import formats, video
from logcov.base.bulk import in_bulk
from logcov.base.errors import LogcovError
from logcov.base.files import StrPath
from logcov.datasets import checks, videos
from logcov.datasets.locating import locate, settled, slashed
from logcov.formats.annotation import Annotation, Contents
from logcov.formats.choices import Choices
from logcov.formats.findings import Findings
from logcov.formats.playing import player, slowed


@in_bulk()
def read_table(
    path: StrPath,
    fps: float | None = None,
    *,
    root: StrPath | None = None,
    note: Callable[[str], Any] = warnings.warn,
    **choices: Any,
) -> list[Annotation]:
    """Read a file's annotations, reserved labels included, with their times in seconds.

    A video that is found is named from the working folder, and any other as it is written. None
    need exist, unless rows give frame numbers and neither they nor `fps` give a rate. `choices`
    are the fields of `Choices`.
    """
    findings = Findings(path, note)
    contents = read_file(Path(path), findings, Choices(**choices))
    return resolved(contents, Path(root or Path(path).parent), fps, findings)


def read_file(path: Path, findings: Findings, choices: Choices) -> Contents:
    try:
        return formats.read(path, findings, choices)
    except LogcovError:
        if path.suffix.lower() == ".vtt" or not video.is_clip(path):
            raise
    raise LogcovError(
        f"{findings.source}: is one clip. Give a table, or a folder with a folder for each label"
    )


def resolved(
    contents: Contents, folder: Path, fps: float | None, findings: Findings
) -> list[Annotation]:
    """Check the marks, find their files, and turn their frame numbers into seconds."""
    checks.check_cells(contents.annotations, findings)
    names: dict[str, str] = {}
    for column in ("tracks", "video"):
        for name, file in locate(contents, folder, findings, column=column).items():
            short = os.path.normpath(file)  # which goes astray where a `..` follows a link
            names[name] = short if settled(Path(short)) == settled(file) else settled(file)
    named = cache(lambda name: name and (names.get(name) or slashed(name)))
    marks = []
    for mark in findings.sound(contents.annotations):
        if named(mark.video) != mark.video or named(mark.tracks) != mark.tracks:
            mark = replace(mark, video=named(mark.video), tracks=named(mark.tracks))
        try:
            marks.append(mark if mark.frames == (None, None) else _at_rate(mark, mark.fps or fps))
        except LogcovError as error:
            findings.problem(mark.row, error)
    if fps and contents.origin == "tool":
        marks = true_times(marks, lambda path: fps)
    marks = videos.time_frames(marks, findings)
    findings.stop_if_any()
    return marks


def true_times(marks: list[Annotation], rate_of: Callable[[str], float | None]) -> list[Annotation]:
    """Move a tool's marks from the video's own clock to that of the rate that the user gives."""
    speed = cache(lambda path, fps: player(path, fps).speed)
    return [
        mark
        if mark.fps or not (fps := rate_of(mark.video))
        else replace(slowed(mark, speed(mark.video, fps)), fps=fps)
        for mark in marks
    ]


def _at_rate(mark: Annotation, fps: float | None) -> Annotation:
    """Settle frame numbers without the video, where that can be done."""
    if mark.start is not None and mark.end is not None:
        return replace(mark, frames=(None, None))
    if not fps:
        return mark
    start, end = (
        time if frame is None else frame / fps
        for time, frame in zip((mark.start, mark.end), mark.frames, strict=True)
    )
    checks.check_order(start, end)
    return replace(mark, start=start, end=end, fps=fps, frames=(None, None))
