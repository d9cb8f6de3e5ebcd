"""MOTChallenge text: `frame, id, left, top, width, height, confidence, ...`, with no header."""

import configparser
import re
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from logcov.actors.track_files.contents import Contents, by_actor, frame_numbers, require_distinct
from logcov.actors.tracks import Samples
from logcov.base import sheets, values
from logcov.base.errors import LogcovError
from logcov.base.long_tables import Block, Table
from logcov.base.sheets import Record

_NUMBER = re.compile(r"[-+]?[0-9]+([.,][0-9]*)?(e[-+]?[0-9]+)?", re.IGNORECASE)
_DOCUMENTED = ["frame", "id", "bbleft", "bbtop", "bbwidth", "bbheight"]
"""The names that MOTChallenge's instructions give to the columns."""


def is_header(row: Record) -> bool:
    """Numbers lower down may lie under the header of some other format."""
    number, cells = row
    numbers = len(cells) >= 6 and all(map(_NUMBER.fullmatch, cells[:6]))
    short = len("".join(cells[11:])) == 0
    return (number == 1 and numbers and short) or _is_titled(cells)


def read(table: Table, path: Path) -> Contents:
    if not _is_titled(table.header):  # it is the first row of numbers
        rows = chain([(table.top, table.header)], table.rows)
        table = replace(table, header=["?" if cell else "" for cell in table.header], rows=rows)
    scored = bool("".join(table.header[6:7]))
    actors = {}
    for name, frames, boxes in by_actor(_rows(block, scored) for block in table.blocks()):
        require_distinct(name, frames + 1, "in frame {}")
        if not np.isnan(boxes).all():
            actors[name] = Samples(frames, boxes)
    contents = Contents({name: actors[name] for name in sorted(actors, key=int)})
    # A sequence's folder holds seqinfo.ini and gt/gt.txt.
    info = (path.parent.parent if path.parent.name == "gt" else path.parent) / "seqinfo.ini"
    return _with_info(contents, info) if info.is_file() else contents


def _is_titled(cells: list[str]) -> bool:
    return list(map(values.heading, cells[:6])) == _DOCUMENTED


def _rows(block: Block, scored: bool) -> tuple[list[str], NDArray[np.float64], NDArray[np.float64]]:
    numbers = block.numbers(range(1, 6 + scored))
    ids, boxes = numbers[:, 0], numbers[:, 1:5] - (1, 1, 0, 0)  # pixels count from 1
    block.refuse(ids == -1, "has the id -1, so these are detections that have not been tracked")
    block.refuse(ids % 1 != 0, "has an id that is not a whole number")
    # Ground truth gives a confidence of 0 to what is to be ignored.
    boxes[(boxes[:, 2:] <= 0).any(axis=1) | (numbers[:, 5:] == 0).any(axis=1)] = np.nan
    return list(map(str, ids.astype(int).tolist())), frame_numbers(block, 0, first=1), boxes


def _with_info(contents: Contents, path: Path) -> Contents:
    parser = configparser.ConfigParser(interpolation=None)
    try:
        parser.read_file(sheets.text_lines(sheets.read_bytes(path)))
        width, height, frames = (
            parser.getint("Sequence", key, fallback=None)
            for key in ("imWidth", "imHeight", "seqLength")
        )
        fps = parser.getfloat("Sequence", "frameRate", fallback=None)
    except (configparser.Error, ValueError) as error:
        raise LogcovError(f"its {path.name} cannot be read: {error}") from None
    size = (width, height) if width and height else None
    return replace(contents, size=size, fps=fps, frames=frames)
