"""Bouts shared out among bins of time and zones: the counting behind every summary."""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any

from logcov.base.errors import LogcovError
from logcov.base.times import Span, is_between

ROUNDING = 1e-6  # Bouts are timed to the microsecond.
SHORTEST_BIN = 0.1  # A judgement: shorter bins would hold a frame or two each.
MOST_ROWS = 5_000_000  # A judgement: a few gigabytes as dicts, and five sheets of a workbook.


@dataclass(slots=True)
class Tally:
    """One label in one bin and zone."""

    pieces: list[Span] = field(default_factory=list)
    bouts: int = 0
    """Those that begin here."""
    bout_seconds: float = 0.0
    """Their whole lengths, wherever they go on."""
    entries: list[float] = field(default_factory=list)
    """When a bout begins here, or comes in from another zone."""

    @property
    def seconds(self) -> float:
        return round(math.fsum(end - start for start, end in self.pieces), 6)


def check_bin(seconds: float | None) -> None:
    if seconds is not None and not (is_between(seconds, SHORTEST_BIN, 1e12)):
        raise LogcovError(f"a time bin must last {SHORTEST_BIN} s or more, not {seconds}")


def check_rows(count: float, most: int = MOST_ROWS) -> None:
    if count > most:
        raise LogcovError(f"the table would have {count:,.0f} rows, and the limit is {most:,}")


def bin_edges(span: Span, every: float | None) -> list[float]:
    """Cut `span` at each multiple of `every`."""
    start, end = span
    if every is None:
        return [start, end]
    check_rows((end - start) / every)
    first, last = math.floor((start + ROUNDING) / every), math.ceil((end - ROUNDING) / every)
    return [start, *(round(float(k * every), 6) for k in range(first + 1, last)), end]


def tally(
    bouts: Iterable[Any], edges: list[float], zoned: bool = False
) -> defaultdict[tuple[int, Any, str | None], Tally]:
    """Return the tally of each (bin, label, zone). Rows of one label that touch are one bout."""
    tallies: defaultdict[tuple[int, Any, str | None], Tally] = defaultdict(Tally)
    latest: dict[Any, tuple[float, str | None, Tally]] = {}
    nothing_yet = -math.inf, None, Tally()
    for bout in sorted(bouts, key=attrgetter("start")):
        label, zone = bout.label, bout.zone if zoned else None
        reached, former_zone, home = latest.get(label, nothing_yet)
        start, end = max(bout.start, reached, edges[0]), min(bout.end, edges[-1])
        if end <= start:
            continue
        first = bisect_right(edges, start + ROUNDING / 2, hi=len(edges) - 1) - 1
        if begins := start > reached + ROUNDING:
            home = tallies[first, label, zone]
            home.bouts += 1
        if begins or zone != former_zone:
            tallies[first, label, zone].entries.append(start)
        home.bout_seconds += end - start
        for k in range(first, bisect_left(edges, end)):
            tallies[k, label, zone].pieces.append((max(start, edges[k]), min(end, edges[k + 1])))
        latest[label] = end, zone, home
    return tallies
