"""Arenas: rectangles of the view with one actor in each."""

import re
from collections.abc import Mapping
from itertools import combinations, pairwise
from typing import TypeAlias

from logcov.base.clip import Crop, as_crop
from logcov.base.errors import LogcovError

Arenas: TypeAlias = str | Mapping[str, Crop]
"""A grid, as "ROWSxCOLUMNS", or a box for each name."""

MAX_ACTORS = 1536
"""The wells of the largest standard plate."""
SMALLEST_SIDE = 8
"""Pixels. A judgement: room for an actor of three pixels and some floor beside it."""


def arena_boxes(arenas: Arenas, view: tuple[int, int], crop: Crop | None = None) -> dict[str, Crop]:
    """Return each arena's checked box, in pixels of a whole view of this width and height.

    A grid divides `crop`, or else the view. Named boxes must lie within it.
    """
    region = as_crop(crop) or (0, 0, *view)
    if not _holds((0, 0, *view), region):
        raise LogcovError(f"the crop {_text(region)} reaches outside the {view[0]}x{view[1]} view")
    if isinstance(arenas, str):
        boxes = _grid(arenas, region)
    elif isinstance(arenas, Mapping) and 0 < len(arenas) <= MAX_ACTORS:
        boxes = {name: _named(name, box) for name, box in arenas.items()}
    else:
        raise LogcovError(
            f'arenas are a grid such as "10x2", or from 1 to {MAX_ACTORS} names with a box each'
        )
    for name, box in boxes.items():
        if not _holds(region, box):
            place = f"crop {_text(region)}" if crop else f"{view[0]}x{view[1]} view"
            raise LogcovError(f"the arena {name!r}, {_text(box)}, reaches outside the {place}")
        if min(box[2:]) < SMALLEST_SIDE:
            raise LogcovError(
                f"the arena {name!r} is {box[2]}x{box[3]} pixels: "
                f"each side needs at least {SMALLEST_SIDE}"
            )
    if not isinstance(arenas, str):
        for (name, box), (other, its) in combinations(boxes.items(), 2):
            if _holds(box, its) or _holds(its, box):
                raise LogcovError(f"of the arenas {name!r} and {other!r}, one lies in the other")
    return boxes


def is_grid(text: str) -> bool:
    return _shape(text) is not None


def _shape(text: str) -> tuple[int, int] | None:
    found = re.fullmatch(r"\s*([0-9]{1,6})\s*[xX×*]\s*([0-9]{1,6})\s*", text)
    return (int(found[1]), int(found[2])) if found else None


def _grid(text: str, region: Crop) -> dict[str, Crop]:
    if (shape := _shape(text)) is None:
        raise LogcovError(f'the grid {text!r} is not ROWSxCOLUMNS, such as "10x2"')
    (rows, columns), (x, y, width, height) = shape, region
    if not 1 <= rows * columns <= MAX_ACTORS:
        raise LogcovError(f"the grid {text!r} must have from 1 to {MAX_ACTORS} arenas")
    cells = [
        (left, top, right - left, bottom - top)
        for top, bottom in pairwise(y + height * i // rows for i in range(rows + 1))
        for left, right in pairwise(x + width * i // columns for i in range(columns + 1))
    ]
    return {str(number): cell for number, cell in enumerate(cells, 1)}


def _named(name: object, box: object) -> Crop:
    if not isinstance(name, str) or not name.strip():
        raise LogcovError(f"an arena is named by text, not {name!r}")
    try:
        if checked := as_crop(box):
            return checked
    except LogcovError:
        pass
    raise LogcovError(
        f"the arena {name!r} is not x, y, width and height in whole pixels, but {box!r}"
    )


def _holds(outer: Crop, inner: Crop) -> bool:
    return all(
        outer[i] <= inner[i] and inner[i] + inner[i + 2] <= outer[i] + outer[i + 2] for i in (0, 1)
    )


def _text(box: Crop) -> str:
    return ",".join(map(str, box))
