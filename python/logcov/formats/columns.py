"""Which column of a table plays which part, and which unread column ought to have played one."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from logcov.base.errors import LogcovError
from logcov.base.values import heading
from logcov.formats.document import Sheet

# A part goes to the first of its names that the header has.
_NAMES = {
    "video": ("video", "mediafilename", "mediafile", "videopath", "path", "file", "filename"),
    "label": ("label", "behavior", "behaviour", "action", "class"),
    "fps": ("fps", "framerate", "frameratehz", "frameratefps", "framespersecond", "fpsframes"),
    "left_out": ("leftout",),
    "scored_from": ("scoredfrom",),
    "scored_to": ("scoredto",),
    **{
        name: (name,)
        for name in ("actor", "tracks", "zone", "group", "crop", "confidence", "status")
    },
}
_TIMES = {
    "start": ("start", "begin", "onset", "from", "in"),
    "end": ("end", "stop", "finish", "offset", "to", "out"),
    "duration": ("duration", "length", "dur"),
}
# These words mean other things too, so each is a time only beside its partner.
_PARTNERS = {"offset": "onset", "to": "from", "from": "to", "out": "in", "in": "out"}
_UNITS = {
    "s|secs?|seconds?|(hh)?(mm)?ss(ms|msec|fff)?": 1.0,
    "ms|msecs?|millis|milliseconds?": 0.001,
    "mins?|minutes?": 60.0,
}
_TIME_HEADING = re.compile(
    rf"(?:t|time|bout|event|clip|(?P<frame>frame))?(?P<word>{'|'.join(sum(_TIMES.values(), ()))})"
    rf"(?:time|point)?(?:in)?(?P<unit>frames?|{'|'.join(_UNITS)})?"
)
_TIMELIKE = re.compile(
    r"start|begin|onset|offset|stop|finish|durat|^time(?!point)|^(bout|clip)?length|(first|last)frame"
    r"|^end|ende?$|anfang|dauer|d.but|dur.e|ini[cz]io"  # in German, French, Spanish and Italian too
    r"|^(t[012]?|from|to|in|out|until|on|off|fin|frame|sec(ond)?s)$"
)
_CLOCK_OR_RANGE = re.compile(
    r"[0-9]+:[0-9]{2}\b.*|[(\[]?[0-9.]+ ?([-\u2013;]|to|, ) ?[0-9.]+[)\]]?"
    r"|[(\[][0-9.]+,[0-9.]+[)\]]"
)
_NOT_TIMES = re.compile(
    r"id$|number|count|mouse|animal|subject|person|cage|trial|take|session|day|date|year|age$"
    r"|weight|width|height|length|frames$|rate|dose|temp|score|fold|timepoint"
)
_REGIONLIKE = re.compile(
    r"^(crop|roi|b?box)?(x[01]?|xmin|left|cx|xc|xcent(er|re)|cent(er|re)x)$|^(crop|roi|b?box).*[xywh]$"
)
_FOUR_NUMBERS = re.compile(r"[(\[]?([0-9]+(\.[0-9]+)?[,; x+]+){3}[0-9]+(\.[0-9]+)?[)\]]?")
_RATELIKE = re.compile(r"fps|framerate|^(sampl(e|ing))?rate(hz)?$|^hz$")


@dataclass(frozen=True)
class Column:
    index: int
    unit: float | None = None  # in seconds, if the heading states one


def is_header(cells: list[str]) -> bool:
    headings = set(map(heading, cells))
    return all(headings.intersection(_NAMES[part]) for part in ("video", "label"))


def find_columns(header: list[str]) -> dict[str, Column]:
    """Return the column of each part. Times in frames are the parts `start_frame` and so on."""
    headings = list(map(heading, header))
    columns: dict[str, Column] = {}
    for _, part, column in sorted(_candidates(headings), key=lambda found: found[0]):
        if part not in columns:
            if headings.count(headings[column.index]) > 1:
                raise LogcovError(f"two columns are named {header[column.index].lower()!r}")
            columns[part] = column
    for kind in ("", "_frame"):
        if f"start{kind}" not in columns:  # a length places nothing by itself
            columns.pop(f"duration{kind}", None)
    times = [columns[part] for part in _TIMES if part in columns][:2]
    if len({column.unit or 1 for column in times}) > 1 and not all(c.unit for c in times):
        names = " and ".join(repr(header[column.index]) for column in times)
        raise LogcovError(f"only one of the columns {names} has a unit. Give it in both")
    return columns


def _candidates(headings: list[str]) -> Iterator[tuple[tuple[int, int], str, Column]]:
    """Yield each column that could play a part, after its rank for that part."""
    for part, names in _NAMES.items():
        for rank, name in enumerate(names):
            if name in headings:
                yield (rank, 0), part, Column(headings.index(name))
    times = {
        i: found for i, text in enumerate(headings) if (found := _TIME_HEADING.fullmatch(text))
    }
    present = {found["word"] for found in times.values()}
    for index, found in times.items():
        word, unit = found["word"], found["unit"] or found["frame"] or ""
        if _PARTNERS.get(word, word) in present:
            part = next(part for part, words in _TIMES.items() if word in words)
            size = next((s for names, s in _UNITS.items() if re.fullmatch(names, unit)), None)
            rank_of = _TIMES[part].index(word), len(found[0])
            yield rank_of, part + "_frame" * unit.startswith("frame"), Column(index, size)


def unread(sheet: Sheet, columns: dict[str, Column]) -> Iterator[str]:
    """Say which unread columns may hold the times, the region or the rate that the table lacks."""
    read = {column.index for column in columns.values()}
    timed = {part.removesuffix("_frame") for part in columns} & set(_TIMES)
    before: list[str] = []
    for index, title in enumerate(sheet.header):
        name, cells = heading(title), [row[index] for _, row in sheet.rows if row[index]]
        if index in read or not any(re.search("[0-9]", cell) for cell in cells):
            before = []
            continue
        if len(timed) < 2 and (
            _TIMELIKE.search(name)
            or (timed and _numbers(cells))
            or all(map(_CLOCK_OR_RANGE.fullmatch, cells))
            or _are_stretches(_numbers(before), _numbers(cells), name)
        ):
            yield _doubt(title, "times", "columns start and end")
        elif "crop" not in columns and (
            _REGIONLIKE.search(name) or all(map(_FOUR_NUMBERS.fullmatch, cells))
        ):
            yield _doubt(title, "a region", "a column crop, as X,Y,W,H")
        elif "fps" not in columns and _RATELIKE.search(name):
            yield _doubt(title, "a frame rate", "a column fps")
        before = cells


def _numbers(cells: list[str]) -> list[float]:
    try:
        return [float(cell.replace(",", ".")) for cell in cells]
    except ValueError:
        return []


def _are_stretches(starts: list[float], ends: list[float], name: str) -> bool:
    """Any two ordered columns may be, unless `name` says what else these whole numbers are."""
    ordered = len(starts) == len(ends) and all(map(float.__lt__, starts, ends))
    timelike = any(start == 0 or start % 1 for start in starts)
    return ordered and (timelike or not _NOT_TIMES.search(name))


def _doubt(title: str, what: str, where: str) -> str:
    return (
        f"the column {title!r} may hold {what}, but is not read. Use {where}. "
        "If it holds something else, add that and leave it empty"
    )
