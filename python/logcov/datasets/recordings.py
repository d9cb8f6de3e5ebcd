"""From files, folders and tables of recordings to the clips that they stand for."""

import math
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from logcov import video
from logcov.base.clip import Clip, Crop, as_clip
from logcov.base.errors import LogcovError
from logcov.datasets import checks
from logcov.datasets.folders import entries
from logcov.datasets.locating import locate
from logcov.datasets.videos import time_frames
from logcov.formats import table
from logcov.formats.columns import find_columns
from logcov.formats.document import Document
from logcov.formats.findings import Findings
from logcov.video.files.chapters import is_list, read_list
from logcov.video.files.folders import PICTURE_SUFFIXES

_TABLES = (".csv", ".tsv", ".txt", ".xlsx")
_COPIES = (".lrv", ".lrf", ".videos")
"""The small copies that GoPro's and DJI's cameras, and logcov's pages, keep beside a video."""
_FEWEST_FRAMES = 10
"""A judgement: fewer pictures would not fill a segment, so they are snapshots and backgrounds."""


def find_recordings(
    sources: Sequence[str],
    *,
    fps: float | None = None,
    crops: Sequence[Crop] = (),
    start: float | None = None,
    end: float | None = None,
    note: Callable[[str], Any] = warnings.warn,
) -> list[Clip]:
    """Return a clip for each region of each recording, once.

    `fps` and `crops` serve the recordings that have none of their own. Only what lies between
    `start` and `end` is kept of each.
    """
    found = [clip for source in sources for clip in _of_source(source, note)]
    clips: dict[object, Clip] = {}
    for own, rate in zip(found, video.rates_for(found, fps, note), strict=True):
        for region in [own.within(crop) for crop in crops] or [own]:
            clip = as_clip(Clip(region, start, end, rate))
            clips.setdefault(tuple(vars(replace(clip, source=clip.file or "")).values()), clip)
    _refuse_overlaps(list(clips.values()))
    return list(clips.values())


def files_behind(clips: Sequence[Clip]) -> list[object]:
    """Return what the clips are read from, which no output may overwrite."""
    files: list[object] = [each for clip in clips for each in (clip.source, clip.tracks)]
    for clip in clips:
        with suppress(LogcovError):  # Whoever reads it will report it.
            files += read_list(path) if is_list(path := Path(clip.file or "")) else []
    return files


def _refuse_overlaps(clips: list[Clip]) -> None:
    """Time that is scored twice would count twice in every total."""
    latest: dict[object, Clip] = {}
    for clip in sorted(clips, key=lambda each: each.start or 0):
        before = latest.get(view := (clip.file, clip.crop, clip.actor))
        if before and (clip.start or 0) < (before.end or math.inf):
            raise LogcovError(f"{clip.place}: overlaps {before.place}, which is given too")
        latest[view] = clip


def _of_source(source: str, note: Callable[[str], Any]) -> list[Clip]:
    path, findings = Path(source), Findings(source, note)
    if source and path.is_dir():
        found = [Clip(str(each)) for each in _in_folder(path, [], findings) if each != path]
    else:
        found = _in_table(path, findings) if path.suffix.lower() in _TABLES else []
    findings.stop_if_any()
    return found or [Clip(source)]


def _in_folder(folder: Path, above: list[Path], findings: Findings) -> Iterator[Path]:
    """The recordings at any depth. A folder of frames, or of TIFF stacks, is itself one."""
    if folder.resolve() in above:
        return
    inside = [each for each in entries(folder, findings) if each.suffix.lower() not in _COPIES]
    others = [each for each in inside if each.suffix.lower() not in PICTURE_SUFFIXES]
    inner = [each for each in others if each.is_dir() or video.is_clip(each)]
    names = {name for each in inner for name in (each.stem, each.name)}
    # A picture that has a video's name is its thumbnail.
    frames = [each for each in video.frame_files(folder) if each.stem not in names]
    if len(frames) >= _FEWEST_FRAMES or (not inner and any(map(video.is_clip, frames))):
        if videos := [each.name for each in inner if each.is_file()]:
            findings.note(0, f"{folder} is read as a folder of frames, without {videos[0]}")
        yield folder
        return
    for each in inside:
        if each.is_dir():
            yield from _in_folder(each, [*above, folder.resolve()], findings)
        elif each in inner or (each not in others and video.is_clip(each)):
            yield each


def _in_table(path: Path, findings: Findings) -> list[Clip]:
    """A table of recordings is a table of clips that needs no labels."""
    try:
        sheet = Document(path).sheet(lambda cells: "video" in find_columns(cells))
        if sheet is None or not sheet.rows:
            raise LogcovError("has no recordings under a header row with the column video")
        rows = [(number, ["any", *cells]) for number, cells in sheet.rows]
        header = ["label", *("" if name.lower() == "label" else name for name in sheet.header)]
        contents = table.read_sheet(replace(sheet, header=header, rows=rows), findings)
    except LogcovError as error:
        raise LogcovError(f"{findings.source}: {error}") from None
    checks.check_cells(contents.annotations, findings)
    files = locate(contents, path.parent, findings, column="tracks")
    files |= locate(contents, path.parent, findings)

    def found(name: str) -> str:
        return str(files.get(name) or path.parent / name)

    marks = [replace(m, video=found(m.video)) for m in findings.sound(contents.annotations)]
    return [
        Clip(m.video, m.start, m.end, m.fps, m.crop, m.actor, m.tracks and found(m.tracks))
        for m in time_frames(marks, findings)
    ]
