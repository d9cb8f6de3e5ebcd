"""Tracks from a file: logcov's own table, MOT, DeepLabCut or SLEAP."""

from pathlib import Path

from logcov.actors.track_files import deeplabcut, mot, own, sleap, sleap_hdf5
from logcov.actors.track_files.contents import Contents
from logcov.actors.track_files.fitting import fitted, view_of
from logcov.actors.tracks import Tracks
from logcov.base.clip import Source
from logcov.base.errors import LogcovError
from logcov.base.files import StrPath
from logcov.base.long_tables import naming, open_table, ordinary_file

__all__ = ["read_tracks"]

_TABLES = (deeplabcut, sleap, mot, own)
"""Each has `is_header(row)` and `read(table, path)`."""


def read_tracks(path: StrPath, source: "Source | None" = None) -> Tracks:
    """Read logcov's own table, MOT, DeepLabCut's CSV, or SLEAP's CSV or analysis HDF5.

    `source` is the video that was tracked. It gives frame numbers their times, and tracks that do
    not fit it are refused. Only logcov's own table, which has times, can be read without it.
    """
    view = None if source is None else view_of(source)
    with naming(path):
        contents = _contents(ordinary_file(path))
        if view is not None:
            return Tracks(fitted(contents, view))
        if contents.counts_frames:
            raise LogcovError("counts frames, so it needs its video to give their times")
        return Tracks(contents.actors)


def _contents(path: Path) -> Contents:
    if sleap_hdf5.is_hdf5(path):
        return sleap_hdf5.read(path)
    with open_table(path, lambda row: any(kind.is_header(row) for kind in _TABLES)) as table:
        if table is None:
            raise LogcovError(
                "is not a file of tracks from logcov, MOT, DeepLabCut or SLEAP. "
                "A table needs the columns actor, time, x, y, width and height"
            )
        kind = next(kind for kind in _TABLES if kind.is_header((table.top, table.header)))
        contents: Contents = kind.read(table, path)
        return contents
