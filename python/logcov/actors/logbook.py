"""What a tracker has found, kept in a temporary file once it grows, so that memory stays flat."""

import weakref
from tempfile import SpooledTemporaryFile, gettempdir
from typing import Any

import numpy as np
from numpy.typing import NDArray

from logcov.actors.whereabouts import Whereabouts
from logcov.base.errors import LogcovError

_IN_MEMORY = 4 << 20
"""Bytes of each column. A judgement: the tracks of short recordings then hold no file open."""


class Logbook:
    """It takes 8 bytes for each frame, and 17 for each actor in it. A tracker gives no headings."""

    def __init__(self, actors: int) -> None:
        times, boxes, _, states = Whereabouts.lost(np.zeros(0), actors)
        self._columns = _Column(times), _Column(boxes), _Column(states)

    def add(self, seen: Whereabouts) -> None:
        times, boxes, states = self._columns
        times.add(seen.times)
        boxes.add(seen.boxes)
        states.add(seen.states)

    def read(self) -> Whereabouts:
        """Return all that was added. What is in a file is read only when it is used."""
        times, boxes, states = (column.read() for column in self._columns)
        return Whereabouts(times, boxes, np.broadcast_to(np.float32(np.nan), states.shape), states)


class _Column:
    def __init__(self, like: NDArray[Any]) -> None:
        self._like, self._file = like, SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def add(self, rows: NDArray[Any]) -> None:
        try:
            self._file.write(rows.astype(self._like.dtype, copy=False).tobytes())
            self._file.flush()
        except OSError as error:
            raise LogcovError(
                f"the tracks cannot be kept in {gettempdir()}: {error.strerror}"
            ) from None

    def read(self) -> NDArray[Any]:
        if self._file.tell() > _IN_MEMORY:
            flat = np.asarray(np.memmap(self._file, self._like.dtype, "r"))
        else:
            self._file.seek(0)
            flat = np.frombuffer(self._file.read(), self._like.dtype)
        return flat.reshape(-1, *self._like.shape[1:])
