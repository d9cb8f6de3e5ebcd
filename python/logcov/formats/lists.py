"""Lists with no header: MMAction2's and UCF-101's.

some/path/000.mp4 1                  MMAction2's VideoDataset, and UCF-101's training lists
some/directory-1 163 1               MMAction2's RawframeDataset: folder, frame count, label
YoYo/v_YoYo_g01_c01.avi              UCF-101's test lists, where the folder is the class
"""

import re
from dataclasses import replace
from itertools import islice
from pathlib import Path, PureWindowsPath

from logcov.base.errors import LogcovError
from logcov.datasets.folders import CLIP_NAME
from logcov.formats import sheets, values
from logcov.formats.rows import Findings, Row
from logcov.formats.sheets import Record

_UCF_NAME = re.compile(r"v_\w+_(g[0-9]+)_c[0-9]+")


def is_list(lines: list[str]) -> bool:
    head = [line.split() for line in islice(filter(str.strip, lines), 20)]
    listed = [
        (words[-1].isdecimal() and len(words) > 1) or any(map(_is_clip, words)) for words in head
    ]
    return 2 * sum(listed) > len(head) and not any(re.search("[,;]", w[-1]) for w in head[:1])


def read_list(records: list[Record], folder: Path, findings: Findings) -> list[Row]:
    names = _class_names(folder / "classInd.txt", findings)
    rows = []
    for number, (line,) in records:
        with findings.at(number):
            rows.append(_read_line(number, line, names))
    # UCF-101's clips of one group are cut from one long video, and must be held out together.
    groups = [found[1] for row in rows if (found := _UCF_NAME.search(row.video))]
    if len(groups) == len(rows) and len(set(groups)) > 1:
        return [replace(row, group=group) for row, group in zip(rows, groups, strict=True)]
    return rows


def _read_line(number: int, line: str, names: dict[str, str]) -> Row:
    words = list(re.finditer(r"\S+", line))
    in_path = max((n for n, word in enumerate(words, 1) if _is_clip(word[0])), default=0)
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
    return Row(number, video, values.name(names.get(label, label) or folder))


def _class_names(path: Path, findings: Findings) -> dict[str, str]:
    """UCF-101's `index name` lines, if they lie beside the list."""
    if not path.is_file():
        return {}
    try:
        lines = [line.split(maxsplit=1) for line in sheets.text_lines(sheets.read_bytes(path))]
    except LogcovError as error:
        findings.problem(0, f"{path.name}: {error}")
        return {}
    return {words[0]: words[1].strip() for words in lines if len(words) == 2}


def _is_clip(word: str) -> bool:
    return bool(CLIP_NAME.fullmatch(word))
