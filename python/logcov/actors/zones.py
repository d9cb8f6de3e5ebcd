"""Zones: named parts of the view, through which actors pass."""

from collections.abc import Mapping
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from logcov.base.errors import LogcovError

Zones: TypeAlias = dict[str, list[tuple[float, float]]]
"""Each zone's corners, as x and y in displayed pixels, in order around it."""

MAX_CORNERS = 1000
"""Of one zone. A judgement: enough for an outline traced by hand."""


def as_zones(shapes: Mapping[str, ArrayLike]) -> Zones:
    """Return checked zones, given either x, y, width and height, or corners, for each name."""
    if not isinstance(shapes, Mapping) or not shapes:
        raise LogcovError("zones are one or more names, with a box or corners for each")
    return {name: _corners(name, shape) for name, shape in shapes.items()}


def zone_of(zones: Mapping[str, ArrayLike], points: ArrayLike) -> NDArray[np.intp]:
    """Return the place in `list(zones)` of the zone of each (x, y), or -1 if it is in none.

    Where zones overlap, the smallest wins. A point on an edge belongs to the zone to the right
    of it or below it, so that zones which touch share no point and leave none out.
    """
    outlines = [np.array(corners) for corners in as_zones(zones).values()]
    x, y = np.moveaxis(np.asarray(points, np.float64), -1, 0)
    found = np.full(x.shape, -1, np.intp)
    for index in sorted(range(len(outlines)), key=lambda i: (_area(outlines[i]), i), reverse=True):
        inside = np.zeros(x.shape, bool)
        for edge in zip(outlines[index], np.roll(outlines[index], -1, axis=0), strict=True):
            # A ray to the right from inside crosses an odd number of edges.
            (x0, y0), (x1, y1) = sorted(edge, key=lambda corner: corner[1])
            inside ^= (y0 <= y) & (y < y1) & ((x - x0) * (y1 - y0) < (y - y0) * (x1 - x0))
        found[inside] = index
    return found


def _corners(name: object, shape: ArrayLike) -> list[tuple[float, float]]:
    if not isinstance(name, str) or not name.strip():
        raise LogcovError(f"a zone is named by text, not {name!r}")
    try:
        corners = np.array(shape, np.float64)
    except (TypeError, ValueError):
        corners = np.empty(0)
    if corners.shape == (4,) and (corners[2:] > 0).all():
        corners = corners[:2] + corners[2:] * [(0, 0), (1, 0), (1, 1), (0, 1)]
    if (
        corners.shape[1:] != (2,)
        or not 3 <= len(corners) <= MAX_CORNERS
        or not np.isfinite(corners).all()
    ):
        raise LogcovError(
            f"the zone {name!r} needs x, y, width and height, or from 3 to {MAX_CORNERS} corners"
        )
    if _crosses_itself(corners):
        raise LogcovError(f"the edges of the zone {name!r} cross. List its corners in order")
    if not _area(corners):
        raise LogcovError(f"the zone {name!r} has no area")
    return [(x, y) for x, y in corners.tolist()]


def _area(corners: NDArray[np.float64]) -> float:
    x, y = corners.T
    return abs(float(x @ np.roll(y, 1) - y @ np.roll(x, 1))) / 2


def _crosses_itself(corners: NDArray[np.float64]) -> bool:
    """Two edges cross if each has its ends on different sides of the other."""
    x, y = corners.T
    across, down = (np.roll(corners, -1, axis=0) - corners).T[..., None]
    side = np.sign(across * (y - y[:, None]) - down * (x - x[:, None]))
    straddled = side * np.roll(side, -1, axis=1) < 0
    return bool((straddled & straddled.T).any())
