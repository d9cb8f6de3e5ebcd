"""A folder of class folders as annotations."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from logcov.base import values
from logcov.base.errors import LogcovError
from logcov.formats.annotation import Annotation, Contents
from logcov.formats.findings import Findings
from logcov.video import frame_files, is_clip

_NOTE_SUFFIXES = (".csv", ".docx", ".json", ".log", ".md", ".pdf", ".srt", ".txt", ".vtt", ".xlsx")
_CLUTTER = ("__macosx", "@eadir", "desktop.ini", "thumbs.db")


def read_folders(root: Path, findings: Findings) -> Contents:
    found = entries(root, findings)
    classes = [entry for entry in found if entry.is_dir()]
    if not classes:
        findings.problem(0, "has no class folders. Give each label a folder, or give a table")
        return Contents([])
    for entry in found:
        if is_clip(entry):
            findings.note(0, f"{entry.name} is in no class folder: left out")
    marks = []
    for folder in classes:
        label = values.name(folder.name.strip())
        clips = list(_clips(folder, [root.resolve()], findings))
        if not clips:
            findings.problem(0, f"{folder.name} holds no video, .npy file or folder of frames")
        marks += [Annotation(clip.relative_to(root).as_posix(), label) for clip in clips]
    return Contents(marks)


def grouped_by(pattern: str, marks: list[Annotation], findings: Findings) -> list[Annotation]:
    """Take each group from the file's name, or from its path if the pattern has a slash."""
    try:
        search = re.compile(pattern).search
    except re.error as error:
        raise LogcovError(f"the pattern {pattern!r} is not a regular expression: {error}") from None
    groups = {}
    for video, row in {mark.video: mark.row for mark in reversed(marks)}.items():
        path = PureWindowsPath(values.name(video))  # which knows both kinds of slash
        found = search(path.as_posix() if "/" in pattern else path.name)
        groups[video] = found and (
            "-".join(filter(None, found.groups())) if found.groups() else found[0]
        )
        if not groups[video]:
            findings.problem(row, f"the pattern {pattern} finds no group in {video}")
    return [replace(mark, group=groups[mark.video] or "?") for mark in marks]


def _clips(folder: Path, above: list[Path], findings: Findings) -> Iterator[Path]:
    """The clips at any depth. `above` holds the folders on the way here, the root first."""
    if folder.resolve() in above:
        findings.problem(0, f"{folder} is a link to a folder that holds it")
        return
    found = entries(folder, findings)
    inner = [entry for entry in found if entry.is_dir() or is_clip(entry)]
    others = sorted(set(found) - set(inner))
    if len(above) > 1 and others and not inner and frame_files(folder):
        yield folder
        return
    if strays := [entry.name for entry in others if entry.suffix.lower() not in _NOTE_SUFFIXES]:
        names = ", ".join(strays[:5]) + (f" and {len(strays) - 5} more" if len(strays) > 5 else "")
        findings.note(0, f"not taken for clips, in {folder.name}: {names}")
    for entry in inner:
        yield from (
            _clips(entry, [*above, folder.resolve()], findings) if entry.is_dir() else [entry]
        )


def entries(folder: Path, findings: Findings) -> list[Path]:
    try:
        found = sorted(folder.iterdir())
    except OSError as error:
        findings.problem(0, f"{folder} cannot be read: {error.strerror}")
        return []
    return [x for x in found if not x.name.startswith(".") and x.name.lower() not in _CLUTTER]
