"""Lists with no header: MMAction2's and UCF-101's.

some/path/000.mp4 1                  MMAction2's VideoDataset, and UCF-101's training lists
some/directory-1 163 1               MMAction2's RawframeDataset: folder, frame count, label
YoYo/v_YoYo_g01_c01.avi              UCF-101's test lists, where the folder is the class
"""

import re
from dataclasses import replace
from itertools import islice
from pathlib import Path, PureWindowsPath

from logcov.base import sheets, values
from logcov.base.errors import LogcovError
from logcov.formats.annotation import Annotation, Contents
from logcov.formats.choices import Choices
from logcov.formats.document import Document
from logcov.formats.findings import Findings

_UCF_NAME = re.compile(r"v_\w+_(g[0-9]+)_c[0-9]+")
_FILE = re.compile(r".+\.(3g[2p]|26[45]|[a-z][a-z0-9]{1,4})", re.IGNORECASE)


def read(document: Document, findings: Findings, choices: Choices) -> Contents | None:
    if not _is_list(document.lines):
        return None
    names = _class_names(document.path.with_name("classInd.txt"))
    marks = []
    for number, (line,) in sheets.within_limits([line] for line in document.lines):
        with findings.at(number):
            marks.append(_read_line(number, line, names))
    # UCF-101's clips of one group are cut from one long video, and must be held out together.
    groups = [found[1] for mark in marks if (found := _UCF_NAME.search(mark.video))]
    if len(groups) == len(marks) and len(set(groups)) > 1:
        marks = [replace(mark, group=group) for mark, group in zip(marks, groups, strict=True)]
    return Contents(marks)


def _is_list(lines: list[str]) -> bool:
    """Most of the first lines name a file or end in a number, and the first is no row of a CSV."""
    head = [line.split() for line in islice(filter(str.strip, lines), 20)]
    listed = sum((w[-1].isdecimal() and len(w) > 1) or any(map(_FILE.fullmatch, w)) for w in head)
    return 2 * listed > len(head) and not re.search("[,;]", head[0][-1])


def _read_line(number: int, line: str, names: dict[str, str]) -> Annotation:
    words = list(re.finditer(r"\S+", line))
    files = [n for n, word in enumerate(words, 1) if _FILE.fullmatch(word[0])]
    in_path = max(files, default=0)
    if in_path:
        label = line[words[in_path - 1].end() :].strip()
        if re.fullmatch(r"[0-9]+(\s+[0-9]+)+", label):
            raise LogcovError(f"has several labels ({label}), and a clip can have only one")
    elif len(words) > 1:
        label = words[-1][0]
        in_path = len(words) - (2 if len(words) > 2 and words[-2][0].isdecimal() else 1)
        if in_path > 1 and words[in_path - 1][0].isdecimal():
            raise LogcovError("has several labels or a frame offset. Use a table with a header")
    else:
        raise LogcovError(f"{line!r} is not a path followed by a label")

    video = line[: words[in_path - 1].end()]
    folder = PureWindowsPath(video).parent.name
    if label in names and folder in names.values() and folder != names[label]:
        raise LogcovError(f"is in the folder {folder!r}, but classInd.txt says {names[label]!r}")
    if names and label and label not in names:
        raise LogcovError(f"the label {label} is not in classInd.txt")
    return Annotation(video, values.name(names.get(label, label) or folder), row=number)


def _class_names(path: Path) -> dict[str, str]:
    """UCF-101's `index name` lines, if they lie beside the list."""
    try:
        lines = sheets.text_lines(sheets.read_bytes(path)) if path.is_file() else []
    except LogcovError as error:
        raise LogcovError(f"{path.name}: {error}") from error
    pairs = (line.strip().split(maxsplit=1) for line in lines)
    return dict(pair for pair in pairs if len(pair) == 2)
