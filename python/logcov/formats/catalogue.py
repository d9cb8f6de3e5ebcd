"""The table of formats. A new format is one file, and one line here."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from logcov.base.errors import LogcovError
from logcov.base.files import StrPath, whole
from logcov.bouts.timeline import Timeline
from logcov.formats import boris_export, boris_project, json_table, lists, table, webvtt
from logcov.formats.annotation import Contents
from logcov.formats.document import Document
from logcov.formats.findings import Findings


@dataclass(frozen=True)
class Format:
    """A file is read by what it holds, whatever its name, and written by its suffix."""

    read: Callable[[Document, Findings], Contents | None] | None = None  # None for another format
    write: Callable[[Sequence[Timeline], Path], str] | None = None  # is given the file's folder
    suffix: str = ""
    one_recording: bool = False


FORMATS = (  # the readers are asked in this order, the most particular first
    Format(json_table.read, json_table.write, ".json"),
    Format(boris_export.read),
    Format(table.read, table.write, ".csv"),
    Format(lists.read),
    Format(write=webvtt.write, suffix=".vtt", one_recording=True),
    Format(write=boris_project.write, suffix=".boris"),
)
_WRITERS = {each.suffix: each.write for each in FORMATS if each.write}
_ONE_RECORDING = {each.suffix for each in FORMATS if each.one_recording}


def read(path: Path, findings: Findings) -> Contents:
    """Read a file of any format, with its videos named as it names them. None is opened."""
    try:
        document = Document(path)
        found = (each.read(document, findings) for each in FORMATS if each.read)
        if not (contents := next(filter(None, found), None)):
            first = "".join(document.lines[:1]).strip()[:80]
            begins = f". It begins {first!r}" if first else ""
            raise LogcovError(f"has no header row with the columns video and label{begins}")
        for mark in contents.annotations:
            if "\ufffd" in f"{mark.video}{mark.label}{mark.actor}{mark.group}":
                raise LogcovError(
                    f'{mark.place} is not UTF-8 text. In Excel, save it as "CSV UTF-8" or .xlsx'
                )
    except LogcovError as error:
        findings.stop_if_any()
        raise LogcovError(f"{findings.source}: {error}") from error
    return contents


def write(timelines: Sequence[Timeline], path: StrPath) -> None:
    """Write a file, whole or not at all, in the format that its suffix names."""
    if _suffix(path) in _ONE_RECORDING and len({each.source for each in timelines}) != 1:
        raise LogcovError(f"{path}: such a file holds the timeline of one recording")
    text = _WRITERS[_suffix(path)](timelines, Path(path).parent)
    with whole(path) as temporary:
        temporary.write_bytes(text.encode(errors="backslashreplace"))


def plan(paths: Iterable[Path], sources: Sequence[str]) -> list[tuple[Path, Sequence[str]]]:
    """Return each file to write, with its recordings. Subtitles need a file for each recording."""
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
    if (suffix := Path(path).suffix.lower()) not in _WRITERS:
        raise LogcovError(f"{path}: the name must end in one of {', '.join(_WRITERS)}")
    return suffix
