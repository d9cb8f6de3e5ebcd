"""logcov's own table: a row for each actor and time, as `Tracks.save` writes it."""

from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from logcov.actors.track_files.contents import LONE_ACTOR, Contents, by_actor, require_distinct
from logcov.actors.tracks import Samples
from logcov.actors.whereabouts import State
from logcov.base import values
from logcov.base.errors import LogcovError
from logcov.base.long_tables import Block, Table
from logcov.base.sheets import Record

_BOX = {
    "x": ("x", "left", "xpx"),
    "y": ("y", "top", "ypx"),
    "width": ("width", "w", "widthpx"),
    "height": ("height", "h", "heightpx"),
}
_NAMES = {
    "actor": ("actor", "subject", "animal", "individual", "name", "track", "trackid", "id"),
    "time": ("time", "times", "timesec", "timeseconds", "seconds", "t"),
    **_BOX,
    "heading": ("heading", "headingdeg", "headingdegrees"),
    "state": ("state",),
}
_STATES = {"": State.SEEN} | {state.name.lower(): state for state in State}


def is_header(row: Record) -> bool:
    headings = set(map(values.heading, row[1]))
    return all(headings.intersection(_BOX[part]) for part in "xy")


def read(table: Table, path: Path) -> Contents:
    columns = table.columns(_NAMES)
    if missing := [part for part in ("time", *_BOX) if part not in columns]:
        raise LogcovError(
            f"has no column {' or '.join(missing)}. A table of tracks needs the time in seconds, "
            "and x, y, width and height in pixels"
        )
    actors = {}
    for name, times, numbers in by_actor(_rows(block, columns) for block in table.blocks()):
        require_distinct(name, times, "at {} s")
        actors[name] = Samples(times, numbers[:, :4], np.radians(numbers[:, 4]), numbers[:, 5])
    return Contents(actors, counts_frames=False)


def _rows(
    block: Block, columns: dict[str, int]
) -> tuple[list[str], NDArray[np.float64], NDArray[np.float64]]:
    def texts(part: str, otherwise: str) -> list[str]:
        return block.texts(columns[part]) if part in columns else [otherwise] * len(block.rows)

    names = texts("actor", LONE_ACTOR)
    block.refuse([not name for name in names], "has no actor")
    times = block.numbers([columns["time"]], partial(values.seconds, column="time"))[:, 0]
    block.refuse(~(times >= 0), "needs a time, in seconds from the video's start")
    numbers = np.full((len(times), 6), np.nan)
    parts = [columns[part] for part in (*_BOX, "heading") if part in columns]
    numbers[:, : len(parts)] = block.numbers(parts)
    block.refuse(np.isnan(numbers[:, :4]).sum(axis=1) % 4 > 0, "has only a part of a box")
    block.refuse((numbers[:, 2:4] <= 0).any(axis=1), "has a box with no width or no height")
    numbers[:, 5] = [_STATES.get(text.lower(), -1) for text in texts("state", "")]
    block.refuse(numbers[:, 5] < 0, "has a state that is not seen, doubtful, away or lost")
    return names, times, numbers
