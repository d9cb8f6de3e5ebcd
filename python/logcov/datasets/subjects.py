"""The user's own table of animals, with columns such as genotype, joined to timelines."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path, PurePath
from typing import TypeAlias

from logcov.base.errors import LogcovError
from logcov.base.text import restore
from logcov.base.values import heading
from logcov.bouts.summary import Row
from logcov.bouts.timeline import Timeline
from logcov.datasets.locating import slashed
from logcov.formats.document import Document

Subjects: TypeAlias = dict[tuple[str, str | None], Row]
_Rows: TypeAlias = dict[tuple[str, str], list[tuple[int, Row]]]

MOST_GROUPS = 6  # A judgement: a figure has no room for more bars a behaviour.
_VIDEO, _ACTOR = ("video", "recording", "file", "filename", "path"), ("actor", "subject")
_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?")


def read_subjects(
    path: Path, timelines: Sequence[Timeline], note: Callable[[str], object]
) -> Subjects:
    """Return the user's cells for each video and actor. An empty video or actor fits any."""
    try:
        columns, rows = _read(path, any(each.actor for each in timelines))
        names = _video_names({each.source for each in timelines}, {v for v, _ in rows if v}, path)
        found = [_row_for(each, names.get(each.source, ""), rows) for each in timelines]
    except LogcovError as error:
        raise LogcovError(f"{path}: {error}") from None
    pairs = list(zip(timelines, found, strict=True))
    if missing := [each.name for each, cells in pairs if cells is None]:
        sentence = f"{path}: has no row for {missing[0]}"
        if len(missing) == len(timelines):
            raise LogcovError(sentence)
        note(sentence + f" and {len(missing) - 1:,} more" * (len(missing) > 1))
    return {(each.source, each.actor): cells or dict.fromkeys(columns) for each, cells in pairs}


def with_subjects(rows: Iterable[Row], subjects: Subjects) -> Iterator[Row]:
    """A column of the user's never replaces one of the row's own."""
    for row in rows:
        cells = subjects.get((row["video"], row["actor"]), {})
        yield row | {f"subject_{name}" if name in row else name: cells[name] for name in cells}


def groups_of(timelines: Sequence[Timeline], subjects: Subjects) -> list[str] | None:
    """Return each timeline's cell in the first column that divides them into a few groups."""
    for name in next(iter(subjects.values()), {}):
        cells = [subjects[each.source, each.actor][name] for each in timelines]
        if 1 < len(set(cells)) <= min(MOST_GROUPS, len(cells) - 1):
            return ["(not given)" if cell is None else str(cell) for cell in cells]
    return None


def _read(path: Path, has_actors: bool) -> tuple[list[str], _Rows]:
    """Return the user's own headings, and the numbered rows of each video and actor."""
    sheet = Document(path).sheet(
        lambda cells: len(cells) > 1 and not {*_VIDEO, *_ACTOR}.isdisjoint(map(heading, cells))
    )
    if sheet is None:
        raise LogcovError("has no header row with the column video or actor, and one of your own")
    headings = list(map(heading, sheet.header))
    # Where the bouts name no actor, a column of subjects is the user's own.
    keys = [
        next((headings.index(name) for name in names if name in headings), None)
        for names in (_VIDEO, _ACTOR if has_actors else ())
    ]
    if keys == [None, None]:
        raise LogcovError("needs a column video, since the bouts name no actor")
    own = {name: i for i, name in enumerate(sheet.header) if name and i not in keys}
    if len(own) + sum(key is not None for key in keys) < sum(map(bool, sheet.header)):
        raise LogcovError("two columns have the same name")
    rows: _Rows = {}
    for number, cells in sheet.rows:
        if "\ufffd" in "".join(cells + sheet.header):
            raise LogcovError(f'row {number} is not UTF-8 text. In Excel, save it as "CSV UTF-8"')
        if any(cells[len(sheet.header) :]):
            raise LogcovError(f"row {number} has more cells than the header")
        video, actor = ("" if key is None else restore(cells[key]) for key in keys)
        if video or actor:
            key = video and os.path.normpath(slashed(video)), actor
            values = {name: _value(cells[index]) for name, index in own.items()}
            rows.setdefault(key, []).append((number, values))
    return list(own), rows


def _video_names(sources: set[str], names: set[str], table: Path) -> dict[str, str]:
    """Return the table's name for each source. One must end the other, give or take a suffix."""
    longer = defaultdict(list)
    for name in sorted(names):
        for end in _ends(name):
            longer[end].append(name)
    owners: dict[str, str] = {}
    for source in sorted(sources):
        ends = _ends(os.path.abspath(source))  # noqa: PTH100 (which also settles `..`)
        stems = [end.removesuffix(PurePath(end).suffix) for end in ends]
        spellings = [os.path.relpath(source, table.parent), *ends, *stems]
        fitting = [name for name in spellings if name in names][:1] or longer[source]
        if len(fitting) > 1:
            raise LogcovError(f"{source} could be {fitting[0]} or {fitting[1]}")
        if fitting and (owner := owners.setdefault(fitting[0], source)) != source:
            raise LogcovError(f"{fitting[0]} could be {owner} or {source}: give its folder too")
    return {source: name for name, source in owners.items()}


def _ends(path: str) -> list[str]:
    parts = PurePath(path).parts
    return [str(PurePath(*parts[first:])) for first in range(len(parts))]


def _row_for(timeline: Timeline, video: str, rows: _Rows) -> Row | None:
    actor = timeline.actor or ""
    fitting = rows.get((video, actor)) or rows.get((video, "")) or rows.get(("", actor), [])
    if other := next((number for number, cells in fitting if cells != fitting[0][1]), None):
        raise LogcovError(f"rows {fitting[0][0]} and {other} both fit {timeline.name}")
    return fitting[0][1] if fitting else None


def _value(text: str) -> str | int | float | None:
    """A weight of 23.5 is a number, but animal 007 and litter 1.10 are text."""
    if _NUMBER.fullmatch(text) and str(number := (float if "." in text else int)(text)) == text:
        return number
    return restore(text) or None
