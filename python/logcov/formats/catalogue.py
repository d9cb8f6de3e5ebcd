"""The table of formats. A new format is one file, and one line here."""

import gzip
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TypeAlias

from logcov.base.errors import LogcovError
from logcov.base.files import StrPath, whole
from logcov.base.text import printable
from logcov.bouts.timeline import Timeline
from logcov.formats import (
    boris_export,
    boris_project,
    elan,
    json_table,
    label_studio,
    lists,
    table,
    webvtt,
    workbook,
)
from logcov.formats.annotation import Annotation, Contents
from logcov.formats.choices import Choices
from logcov.formats.document import Document
from logcov.formats.findings import Findings
from logcov.formats.playing import part_covered
from logcov.formats.results import annotations_of

Reader: TypeAlias = Callable[[Document, Findings, Choices], Contents | None]
"""Returns None for a file of another format."""
Writer: TypeAlias = Callable[[list[Annotation], Path], str | bytes]
"""Is given the file's folder."""


@dataclass(frozen=True)
class Format:
    """A file is read by what it holds, whatever its name, and written by its suffix."""

    read: Reader | None = None
    write: Writer | None = None
    suffix: str = ""
    one_recording: bool = False


FORMATS = (  # the readers are asked in this order, the most particular first
    Format(webvtt.read, webvtt.write, ".vtt", one_recording=True),
    Format(elan.read, elan.write, ".eaf", one_recording=True),
    Format(boris_project.read, boris_project.write, ".boris"),
    Format(write=boris_project.write, suffix=".boris.gz"),
    Format(label_studio.read),  # and written as .json, where its rate is given
    Format(json_table.read, json_table.write, ".json"),
    Format(boris_export.read),
    Format(table.read, table.write, ".csv"),
    Format(write=workbook.write, suffix=".xlsx"),
    Format(lists.read),
)
_WRITERS = {each.suffix: each.write for each in FORMATS if each.write}
_ONE_RECORDING = {each.suffix for each in FORMATS if each.one_recording}


def read(path: Path, findings: Findings, choices: Choices) -> Contents:
    """Read a file of any format, with its videos named as it names them."""
    try:
        document = Document(path)
        found = (each.read(document, findings, choices) for each in FORMATS if each.read)
        if not (contents := next(filter(None, found), None)):
            first = "".join(document.lines[:1]).strip()[:80]
            begins = f". It begins {first!r}" if first else ""
            raise LogcovError(f"has no header row with the columns video and label{begins}")
        for mark in contents.annotations if "\ufffd" in document.text else ():
            if "\ufffd" in f"{mark.video}{mark.label}{mark.actor}{mark.group}{mark.zone}":
                raise LogcovError(
                    f"{findings.place(mark)} is not UTF-8 text. "
                    'In Excel, save it as "CSV UTF-8" or .xlsx'
                )
        return replace(contents, annotations=choices.applied(contents.annotations))
    except LogcovError as error:
        findings.stop_if_any()
        raise LogcovError(f"{findings.source}: {printable(error)}") from error


def write(
    timelines: Sequence[Timeline], path: StrPath, *, label_studio_fps: float | None = None
) -> None:
    """Write a file, whole or not at all, in the format that its suffix names.

    With `label_studio_fps`, the labelling setup's frameRate, a .json file is for Label Studio.
    """
    marks: list[Annotation] = []
    for each in timelines:
        own, seen = annotations_of([each]), part_covered(each)
        marks += [replace(mark, seen=seen) for mark in own] if seen else own
    write_annotations(marks, path, label_studio_fps=label_studio_fps)


def write_annotations(
    marks: list[Annotation], path: StrPath, *, label_studio_fps: float | None = None
) -> None:
    writer = _WRITERS[suffix := _suffix(path)]
    if suffix in _ONE_RECORDING and len({mark.video for mark in marks}) > 1:
        raise LogcovError(f"{path}: such a file holds the timeline of one recording")
    if rate := Choices(label_studio_fps=label_studio_fps).label_studio_fps:
        if suffix != ".json":
            raise LogcovError(f"{path}: the name of a file for Label Studio must end in .json")
        writer = partial(label_studio.write, rate=rate)
    made = writer(marks, Path(path).parent)
    data = made.encode(errors="backslashreplace") if isinstance(made, str) else made
    with whole(path) as temporary:
        temporary.write_bytes(gzip.compress(data) if suffix.endswith(".gz") else data)


def plan(paths: Iterable[Path], sources: Sequence[str]) -> list[tuple[Path, Sequence[str]]]:
    """Return each file to write, with its recordings. Some formats need a file for each."""
    files: list[tuple[Path, Sequence[str]]] = []
    for path in paths:
        if _suffix(path) in _ONE_RECORDING and len(sources) > 1:
            named = zip(_short_names(sources), sources, strict=True)
            files += [(path.with_stem(f"{path.stem}.{name}"), [source]) for name, source in named]
        else:
            files.append((path, sources))
    return files


def _short_names(sources: Sequence[str]) -> list[str]:
    """Tell recordings apart by their names, with up to two folders, or else by their order."""
    paths = [[*Path(source).parent.resolve().parts[1:], Path(source).stem] for source in sources]
    for count in (1, 2, 3):
        names = ["-".join(parts[-count:]) for parts in paths]
        if len({name.casefold() for name in names}) == len(names):
            return names
    return [f"{parts[-1]}-{number}" for number, parts in enumerate(paths, 1)]


def _suffix(path: StrPath) -> str:
    if not (suffix := next(filter(Path(path).name.lower().endswith, _WRITERS), None)):
        raise LogcovError(f"{path}: the name must end in one of {', '.join(_WRITERS)}")
    return suffix
