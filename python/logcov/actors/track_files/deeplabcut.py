"""DeepLabCut's CSV: rows of headings for individuals, bodyparts and coords, then a row a frame."""

from collections import defaultdict
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np

from logcov.actors.track_files.contents import (
    LONE_ACTOR,
    Contents,
    actor_name,
    by_actor,
    frame_numbers,
    require_distinct,
)
from logcov.actors.track_files.poses import Poses, posed
from logcov.base.errors import LogcovError
from logcov.base.long_tables import Table
from logcov.base.sheets import Record

_LEAST_LIKELIHOOD = 0.6
"""DeepLabCut's own default for `pcutoff`."""
_NOBODY = "single"
"""The individual under which DeepLabCut puts the parts that belong to no animal."""


def is_header(row: Record) -> bool:
    return row[1][0].lower() in ("scorer", "individuals", "bodyparts")


def read(table: Table, path: Path) -> Contents:
    levels = _levels(table)
    table = replace(table, header=levels["coords"])
    owners = levels.get("individuals", [LONE_ACTOR] * len(table.header))
    columns: dict[str, dict[str, dict[str, int]]] = defaultdict(lambda: defaultdict(dict))
    for i, (owner, part, coord) in enumerate(
        zip(owners, levels["bodyparts"], levels["coords"], strict=True)
    ):
        if i and coord and columns[actor_name(owner)][part].setdefault(coord.lower(), i) != i:
            raise LogcovError(f"two columns hold the {coord} of {part!r}")
    if len(columns) > 1:
        columns.pop(_NOBODY, None)
    parts = [each for own in columns.values() for each in own.values()]
    if not parts or any({"x", "y", "likelihood"} - set(each) or "z" in each for each in parts):
        raise LogcovError(
            "needs an x, a y and a likelihood for each body part. Give the file that DeepLabCut "
            "writes when it analyses a video, and not its training labels or 3-D poses"
        )
    order = [each[coord] for each in parts for coord in ("x", "y", "likelihood")]
    rows = (
        ([LONE_ACTOR] * len(block.rows), frame_numbers(block, 0), block.numbers(order))
        for block in table.blocks()
    )
    poses = {}
    for _, frames, numbers in by_actor(rows):  # each row holds all the actors
        require_distinct(next(iter(columns)), frames, "in frame {}")
        points = numbers.reshape(len(frames), -1, 3)
        for name, own in columns.items():
            its, points = np.split(points, [len(own)], axis=1)
            poses[name] = Poses(frames, list(own), its[..., :2], its[..., 2])
    return Contents(posed(poses.items(), _LEAST_LIKELIHOOD), every_frame=True)


def _levels(table: Table) -> dict[str, list[str]]:
    """Read the rows of headings, each under its first cell."""
    levels = {}
    for _, cells in chain([(table.top, table.header)], table.rows):
        level = cells[0].strip().lower()
        if level not in ("scorer", "individuals", "bodyparts", "coords") or level in levels:
            break
        levels[level] = [cell.strip() for cell in cells]
        if level == "coords":
            if "bodyparts" in levels and len(set(map(len, levels.values()))) == 1:
                return levels
            break
    raise LogcovError("needs DeepLabCut's rows of headings, bodyparts and coords, of one length")
