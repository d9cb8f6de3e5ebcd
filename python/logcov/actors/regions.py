"""The small tables of named regions: arenas and zones."""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping

import numpy as np
from numpy.typing import ArrayLike, NDArray

from logcov.actors.arenas import MAX_ACTORS
from logcov.actors.zones import MAX_CORNERS, Zones, as_zones
from logcov.base import values
from logcov.base.clip import Crop, as_crop
from logcov.base.errors import LogcovError
from logcov.base.files import StrPath, whole
from logcov.base.long_tables import LARGEST, Block, naming, open_table, ordinary_file
from logcov.base.sheets import Record, too_many
from logcov.base.text import protect

_NAME = ("name", "label", "region", "roi", "actor", "subject", "animal", "well", "tube", "id")
_SUMS = ("total", "totals", "grandtotal", "sum", "mean", "average")  # Excel's and ImageJ's words
_NUMBERS = {
    # ImageJ's BX and BY are the box's corner, and its X and Y are the centre.
    "x": ("bx", "left", "xmin", "minx", "x", "x0", "x1"),
    "y": ("by", "top", "ymin", "miny", "y", "y0", "y1"),
    "width": ("width", "w"),
    "height": ("height", "h"),
    "right": ("right", "xmax", "maxx", "x2", "x1"),
    "bottom": ("bottom", "ymax", "maxy", "y2", "y1"),
}
_LISTS = {
    "box": ("box", "crop", "rectangle"),
    "corners": ("corners", "points", "polygon", "vertices"),
}
_NAMES = {
    **{
        part: tuple(name + unit for name in names for unit in ("", "px", "pixels"))
        for part, names in _NUMBERS.items()
    },
    **_LISTS,
    "third corner": ("x3",),
}


def read_arenas(path: StrPath) -> dict[str, Crop]:
    """Read a table with a name, x, y, width and height in each row. Edges go to whole pixels."""
    with naming(path):
        arenas = {}
        for name, shape in _shapes(path, "arena").items():
            if shape.shape != (4,):
                raise LogcovError(f"the arena {name!r} needs x, y, width and height")
            x, y, right, bottom = map(round, (*shape[:2], *(shape[:2] + shape[2:])))
            arenas[name] = _box(name, (x, y, right - x, bottom - y))
        return arenas


def read_zones(path: StrPath) -> Zones:
    """Read a table with a row for each rectangle, and a row for each corner of a polygon."""
    with naming(path):
        return as_zones(_shapes(path, "zone"))


def write_arenas(path: StrPath, arenas: Mapping[str, Crop]) -> None:
    _write(path, "arena", [(name, _box(name, box)) for name, box in arenas.items()])


def write_zones(path: StrPath, zones: Mapping[str, ArrayLike]) -> None:
    """Write each zone, given as x, y, width and height, or as corners."""
    rows: list[tuple[str, Iterable[float]]] = []
    for name, corners in as_zones(zones).items():
        (x, y), (right, bottom) = min(corners), max(corners)
        if corners == [(x, y), (right, y), (right, bottom), (x, bottom)]:
            rows.append((name, (x, y, right - x, bottom - y)))
        else:
            rows += [(name, corner) for corner in corners]
    _write(path, "zone", rows)


def _box(name: str, box: object) -> Crop:
    try:
        if checked := as_crop(box):
            return checked
    except LogcovError:
        pass
    raise LogcovError(f"the arena {name!r} needs x and y from 0, and a width and height from 1")


def _write(path: StrPath, kind: str, rows: list[tuple[str, Iterable[float]]]) -> None:
    # Excel needs the byte-order mark to read a name that is not ASCII.
    encoding = "utf-8" if all(name.isascii() for name, _ in rows) else "utf-8-sig"
    with whole(path) as temporary, temporary.open("w", encoding=encoding, newline="") as file:
        table = csv.writer(file)
        table.writerow([kind, "x", "y", "width", "height"])
        for name, numbers in rows:
            table.writerow([protect(name), *(f"{n:.10g}" for n in numbers), "", ""][:5])


def _is_header(row: Record) -> bool:
    headings = set(map(values.heading, row[1]))
    has = {part for part, names in _NAMES.items() if headings.intersection(names)}
    return has >= {"x", "y"} or bool(has & set(_LISTS) and len(headings - {""}) > 1)


def _shapes(path: StrPath, kind: str) -> dict[str, NDArray[np.float64]]:
    """Return each name's (4,) box or (n, 2) corners."""
    with open_table(ordinary_file(path), _is_header) as table:
        names = (kind, f"{kind}name", f"{kind}id", *_NAME, "arena", "zone")
        columns = table.columns({"name": names, **_NAMES}) if table else {}
        if not table or "name" not in columns:
            raise LogcovError(f"needs the columns {kind}, x, y, width and height")
        if "third corner" in columns:
            raise LogcovError("has corners side by side. Give each corner a row, with x and y")
        shapes: dict[str, NDArray[np.float64]] = {}
        name = ""
        for block in table.blocks(short_rows=True):
            rows = zip(block.rows, block.texts(columns["name"]), _rows(block, columns), strict=True)
            for (number, _), text, shape in rows:
                own = values.name(text)
                if shape.ndim == 2 and name and own in ("", name) and shapes[name].ndim == 2:
                    shapes[name] = np.vstack([shapes[name], shape])
                elif not own or "\ufffd" in own:
                    raise LogcovError(f"row {number} needs a name, saved as UTF-8")
                elif values.heading(own) in _SUMS:
                    raise LogcovError(
                        f"row {number} is named {own!r}, like a row that sums up the others. "
                        f"Delete it, or give the {kind} another name"
                    )
                elif own in shapes:
                    raise LogcovError(f"row {number} names the {kind} {own!r} a second time")
                else:
                    name, shapes[own] = own, shape
                if len(shapes) > MAX_ACTORS or len(shapes[name]) > MAX_CORNERS:
                    raise too_many(MAX_ACTORS, f"{kind}s, or of {MAX_CORNERS:,} corners in one")
    if not shapes:
        raise LogcovError(f"holds no {kind}")
    return shapes


def _rows(block: Block, columns: dict[str, int]) -> Iterator[NDArray[np.float64]]:
    """Yield the box or the corners that each row gives."""
    sized = "width" in columns or "height" in columns
    parts = ["x", "y", *(["width", "height"] if sized else ["right", "bottom"])]
    # In x0, y0, x1, y1 the last two are the far corner, but x1 and y1 alone are one point.
    numbers = block.numbers(list(dict.fromkeys(columns[part] for part in parts if part in columns)))
    for (number, cells), row in zip(block.rows, numbers, strict=True):
        given = np.isfinite(row)
        box, corners = (cells[columns[part]] if part in columns else "" for part in _LISTS)
        with naming(f"row {number}"):
            if given.sum() == 4:
                yield row if sized else np.r_[row[:2], row[2:] - row[:2]]
            elif given.sum() == 2 and given[:2].all():
                yield row[None, :2]
            elif len(listed := _listed(box)) == 4:
                yield listed
            elif len(listed := _listed(corners)) in range(2, 2 * MAX_CORNERS + 1, 2):
                yield listed.reshape(-1, 2)
            else:
                raise LogcovError("it needs x, y, width and height, or a corner's x and y")


def _listed(cell: str) -> NDArray[np.float64]:
    """Read the numbers of `1,2 3,4` or `[(1, 2), (3, 4)]`."""
    numbers = np.array([values.number(text) for text in re.findall(r"[^\s,;()\[\]]+", cell)])
    return numbers if (np.abs(numbers) < LARGEST).all() else numbers[:0]
