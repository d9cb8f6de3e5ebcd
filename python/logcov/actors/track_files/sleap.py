"""SLEAP's CSV: a row for each instance, with `track`, `frame_idx` and `PART.x`, `.y`, `.score`."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from logcov.actors.track_files.contents import (
    LONE_ACTOR,
    Contents,
    by_actor,
    frame_numbers,
    require_distinct,
)
from logcov.actors.track_files.poses import Poses, posed
from logcov.base import values
from logcov.base.errors import LogcovError
from logcov.base.long_tables import Table
from logcov.base.sheets import Record

LEAST_SCORE = 0.2
"""SLEAP's own default for `peak_threshold`."""


def is_header(row: Record) -> bool:
    return "frameidx" in map(values.heading, row[1]) and bool(_parts(row[1]))


def read(table: Table, path: Path) -> Contents:
    return Contents(posed(_poses(table), LEAST_SCORE))


def _parts(header: list[str]) -> list[str]:
    return [cell[:-2] for cell in header if cell.lower().endswith(".x")]


def _poses(table: Table) -> Iterator[tuple[str, Poses]]:
    parts, headings = _parts(table.header), [cell.lower() for cell in table.header]
    columns = table.columns({"track": ["track"], "frame": ["frameidx"]})
    coords = ["x", "y", "score"] if f"{parts[0]}.score".lower() in headings else ["x", "y"]
    wanted = [f"{part}.{coord}".lower() for part in parts for coord in coords]
    for name in ("track", *wanted):
        if headings.count(name) != 1:
            raise LogcovError(f"needs one column {name!r}, but has {headings.count(name)}")
    order = list(map(headings.index, wanted))
    rows = (
        (
            block.texts(columns["track"]),
            frame_numbers(block, columns["frame"]),
            block.numbers(order),
        )
        for block in table.blocks()
    )
    found = list(by_actor(rows))
    for name, frames, numbers in found:
        if name or len(found) == 1:  # beside tracks, an instance with none is a leftover
            if not name and not np.diff(frames).all():
                raise LogcovError("has several animals in a frame, but no tracks. Track them first")
            require_distinct(name, frames, "in frame {}")
            points = numbers.reshape(len(frames), len(parts), -1)
            scores = points[..., 2] if "score" in coords else None
            yield name or LONE_ACTOR, Poses(frames, parts, points[..., :2], scores)
