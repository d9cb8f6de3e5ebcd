"""From a folder or a table to checked clips, with every problem listed at once."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from logcov.base.clip import Clip
from logcov.base.errors import LogcovError
from logcov.base.files import StrPath
from logcov.base.labels import RESERVED
from logcov.datasets import checks, videos
from logcov.datasets.folders import read_folders
from logcov.datasets.unmarked import unmarked_rows
from logcov.formats.rows import Findings, Row
from logcov.formats.table import Table, parse_table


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
    fps: float | None = None,
    note: Callable[[str], object] = warnings.warn,
) -> Dataset:
    """Read a folder of class folders, or a table, and check each row against its video.

    `unmarked` labels what lies between the marked stretches. A table's paths start from `root`,
    by default its own folder. `fps` serves the rows that give none. `note` is told of whatever
    is left out. One `LogcovError` lists all the problems.
    """
    path = Path(path)
    findings = Findings(path, note)
    if path.is_dir():
        table, root = Table(read_folders(path, findings)), path
    else:
        table = parse_table(path, findings)
    checks.check_cells(table.rows, findings)
    learnt = _without_reserved(table, findings)
    checks.check_training(learnt, unmarked, findings)
    if not learnt and not findings.problems:
        findings.problem(0, "has no clips")

    locate = cache(lambda text: videos.locate(text, Path(root or path.parent), table.origin))
    rows = [
        replace(row, video=locate(row.video), fps=row.fps or fps) for row in table.rows if row.video
    ]
    lengths = videos.check_videos(rows, findings)
    rows = videos.time_frames(findings.sound(rows), findings)
    checks.check_overlaps(rows, findings)
    findings.stop_if_any()

    gaps = [] if unmarked is None else unmarked_rows(rows, unmarked, lengths)
    if unmarked is not None and not gaps:
        raise LogcovError(f"{findings.source}: leaves no stretch unmarked to learn as {unmarked!r}")
    rows = [row for row in rows if row.label not in RESERVED] + gaps
    return Dataset(
        clips=[Clip(row.video, row.start, row.end, row.fps, row.crop) for row in rows],
        labels=[row.label for row in rows],
        groups=[row.group or "" for row in rows] if rows[0].group else None,
    )


def read_table(
    path: StrPath, fps: float | None = None, *, note: Callable[[str], object] = warnings.warn
) -> list[Row]:
    """Read a table's rows, reserved labels included, with each video's name as it is written.

    No video need exist, unless rows give frame numbers and neither they nor `fps` give a rate.
    """
    path = Path(path)
    findings = Findings(path, note)
    table = parse_table(path, findings)
    checks.check_cells(table.rows, findings)
    rows = []
    for row in findings.sound(table.rows):
        with findings.at(row.number):
            rows.append(_at_rate(row, row.fps or fps))
    counted = [
        replace(row, video=videos.locate(row.video, path.parent, table.origin))
        for row in rows
        if row.frames != (None, None)
    ]
    timed = {row.number: row for row in videos.time_frames(counted, findings)}
    findings.stop_if_any()
    return [replace(timed.get(row.number, row), video=row.video.replace("\\", "/")) for row in rows]


def _at_rate(row: Row, fps: float | None) -> Row:
    """Settle a row's frame numbers without its video, where that can be done."""
    if row.start is not None and row.end is not None:
        return replace(row, frames=(None, None))
    if not fps or row.frames == (None, None):
        return row
    start, end = (
        time if frame is None else frame / fps
        for time, frame in zip((row.start, row.end), row.frames, strict=True)
    )
    checks.check_order(start, end)
    return replace(row, start=start, end=end, frames=(None, None))


def _without_reserved(table: Table, findings: Findings) -> list[Row]:
    """In logcov's own timeline a reserved label is no mistake, but there is nothing to learn."""
    if table.origin != "timeline":
        return table.rows
    for label in RESERVED:
        if count := sum(row.label == label for row in table.rows):
            findings.note(0, f"rows labelled {label} are left out: {count}")
    return [row for row in table.rows if row.label not in RESERVED]
