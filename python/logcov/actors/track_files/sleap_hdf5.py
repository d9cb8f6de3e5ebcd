"""SLEAP's analysis HDF5: dense arrays of tracks, coordinates, nodes and frames."""

import json
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from logcov.actors.arenas import MAX_ACTORS
from logcov.actors.track_files.contents import LONE_ACTOR, Contents, actor_name
from logcov.actors.track_files.poses import Poses, posed
from logcov.actors.track_files.sleap import LEAST_SCORE
from logcov.base.errors import LogcovError
from logcov.base.long_tables import MAX_CELLS
from logcov.base.sheets import too_many

_AXES = ["track", "xy", "node", "frame"]
"""SLEAP's order. sleap-io may choose another, which it names in the attribute `dims`."""
_NAME_BYTES = 2**20  # a judgement: room for a thousand long names
_BUILT_IN_FILTERS = {1, 2, 3, 32000}
"""gzip, shuffle, checksum and h5py's LZF. For others, HDF5 would look for a plug-in to load."""


def is_hdf5(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(8) == b"\x89HDF\r\n\x1a\n"


def read(path: Path) -> Contents:
    try:
        import h5py
    except ImportError:
        raise LogcovError("HDF5 files need h5py: pip install 'logcov[sleap]'") from None
    try:
        with path.open("rb") as raw, h5py.File(raw) as file:
            return Contents(posed(_poses(file), LEAST_SCORE))
    except LogcovError:
        raise
    except Exception as error:  # h5py has no error of its own, and raises many built-in ones
        raise LogcovError(f"is damaged, or is not SLEAP's analysis file ({error})") from None


def _poses(file: Any) -> Iterator[tuple[str, Poses]]:
    if not {"tracks", "node_names", "track_names"} <= set(file):
        raise LogcovError(
            "is not SLEAP's analysis file. From SLEAP, export an analysis HDF5 or CSV. "
            "From DeepLabCut, give the CSV"
        )
    tracks = _dataset(file, "tracks")
    scores = _dataset(file, "point_scores") if "point_scores" in set(file) else None
    axes = json.loads(tracks.attrs["dims"]) if "dims" in tracks.attrs else _AXES
    names, parts = _names(file, "track_names") or [LONE_ACTOR], _names(file, "node_names")
    shape = dict(zip(axes, tracks.shape, strict=True))
    if (shape["track"], shape["xy"], shape["node"]) != (len(names), 2, len(parts)):
        raise LogcovError(
            f"its array of shape {tracks.shape} does not fit its {len(names)} names of tracks "
            f"and {len(parts)} names of nodes"
        )
    if len(set(names)) < len(names):
        raise LogcovError("two of its tracks have the same name")
    if len(names) > MAX_ACTORS:
        raise too_many(MAX_ACTORS, "actors")
    plane = [axis for axis in axes if axis != "xy"]
    if scores is not None and scores.shape != tuple(shape[axis] for axis in plane):
        raise LogcovError("its point_scores do not fit its tracks")
    frames = np.arange(float(shape["frame"]))
    for index, name in enumerate(names):
        sure = None if scores is None else _of_track(scores, plane, index)
        yield name, Poses(frames, parts, _of_track(tracks, axes, index), sure)


def _dataset(file: Any, name: str, limit: int = 8 * MAX_CELLS) -> Any:
    """Return an array that lies in this very file, and unpacks to no more than `limit` bytes."""
    import h5py

    linked = not isinstance(file.get(name, getlink=True), h5py.HardLink)
    if linked or (found := file[name]).is_virtual or found.external:
        raise LogcovError(f"its {name} are a link, or lie in another file, which is not followed")
    plan = found.id.get_create_plist()
    if {plan.get_filter(i)[0] for i in range(plan.get_nfilters())} - _BUILT_IN_FILTERS:
        raise LogcovError(f"its {name} are compressed in a way that SLEAP does not use")
    count = max(
        math.prod(max(side, 1) for side in each) for each in (found.shape, found.chunks or ())
    )
    if count * max(found.dtype.itemsize, 8) > limit:
        raise too_many(limit // 8, f"values in its {name}")
    return found


def _names(file: Any, name: str) -> list[str]:
    names = _dataset(file, name, _NAME_BYTES)[()]
    return [actor_name(each.decode(errors="replace")) for each in names]


def _of_track(array: Any, axes: list[str], index: int) -> NDArray[np.float32]:
    """Return one track's values, by frame, node and then coordinate."""
    own = array.astype(np.float32)[
        tuple(index if axis == "track" else slice(None) for axis in axes)
    ]
    rest = [axis for axis in axes if axis != "track"]
    return np.transpose(own, [rest.index(axis) for axis in ("frame", "node", "xy") if axis in rest])
