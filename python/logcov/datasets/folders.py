"""A folder of class folders as annotations."""

from collections.abc import Iterator
from pathlib import Path

from logcov.base import values
from logcov.formats.annotation import Annotation, Contents
from logcov.formats.findings import Findings
from logcov.video import frame_files, is_clip

_NOTE_SUFFIXES = (".csv", ".docx", ".json", ".log", ".md", ".pdf", ".srt", ".txt", ".vtt", ".xlsx")
_CLUTTER = ("__macosx", "@eadir", "desktop.ini", "thumbs.db")


def read_folders(root: Path, findings: Findings) -> Contents:
    entries = _entries(root, findings)
    classes = [entry for entry in entries if entry.is_dir()]
    if not classes:
        findings.problem(0, "has no class folders. Give each label a folder, or give a table")
        return Contents([])
    for entry in entries:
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


def _clips(folder: Path, above: list[Path], findings: Findings) -> Iterator[Path]:
    """The clips at any depth. `above` holds the folders on the way here, the root first."""
    if folder.resolve() in above:
        findings.problem(0, f"{folder} is a link to a folder that holds it")
        return
    entries = _entries(folder, findings)
    inner = [entry for entry in entries if entry.is_dir() or is_clip(entry)]
    others = sorted(set(entries) - set(inner))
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


def _entries(folder: Path, findings: Findings) -> list[Path]:
    try:
        entries = sorted(folder.iterdir())
    except OSError as error:
        findings.problem(0, f"{folder} cannot be read: {error.strerror}")
        return []
    return [x for x in entries if not x.name.startswith(".") and x.name.lower() not in _CLUTTER]
