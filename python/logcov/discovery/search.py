"""Stretches like a given one: those whose mean sketch points the same way."""

from collections.abc import Iterator, Mapping, Sequence
from heapq import merge
from itertools import islice

import numpy as np

from logcov.base.times import Span
from logcov.discovery.recordings import LENGTH, Recording, Sketches, Stretch
from logcov.discovery.space import unit
from logcov.geometry.checks import Floats
from logcov.video.frames import SAME_TIME

WINDOW_SHARE, SHORTEST_WINDOW = 0.5, 2.0
"""A match may be shorter than the query: this share of it, and these seconds. Chosen on joined
Weizmann clips, also slowed and looped."""
SAME_HIT = 0.85
"""Windows around a hit are part of it while they score this share of its best. A judgement."""
REACH = 2000
"""How many windows on each side may be part of it: five minutes. It bounds the time."""
SHORTLIST = 5
"""Hits that are measured exactly, for each one that is wanted. A judgement."""


def search(
    recordings: Sequence[Recording],
    query: Sketches,
    seconds: float,
    count: int,
    left_out: Mapping[Recording, Span],
) -> list[Stretch]:
    """Return the best hits for the sketches of a query's segments, which span `seconds`."""
    direction = unit(query.mean(axis=0))
    window = min(seconds, max(SHORTEST_WINDOW, WINDOW_SHARE * seconds))
    least = max(1, int(len(query) * window / seconds))
    each = [_hits(r, direction, least, window, left_out.get(r)) for r in recordings]
    shortlist = islice(merge(*each, key=lambda hit: -hit[0]), SHORTLIST * count)
    return sorted((hit for _, hit in shortlist), key=lambda hit: hit.distance)[:count]


def _hits(
    recording: Recording, direction: Floats, least: int, seconds: float, left_out: Span | None
) -> Iterator[tuple[float, Stretch]]:
    """Yield hits that do not overlap, in the order of a score that one pass can give them all.

    Window i begins with segment i. If it has fewer than `least` sketches it scores less.
    """
    starts, ends, sketches = recording.outline.start, recording.outline.end, recording.sketches
    stops = np.searchsorted(ends, starts + seconds + SAME_TIME)
    sums = np.r_[0, np.cumsum(np.einsum("ij,j->i", sketches, direction.astype("f4")), dtype=float)]
    scores = (sums[stops] - sums[:-1]) / np.maximum(stops - np.arange(len(stops)), least) / LENGTH
    window_ends = ends[stops - 1]
    is_after_gap = starts > np.r_[np.inf, window_ends[:-1]]
    is_sliver = stops - np.arange(len(stops)) < least / 2  # Cut short by a gap, or by the end.
    scores[is_sliver | ~sketches.any(axis=1)] = -np.inf

    def rule_out(start: float, end: float) -> None:
        first = np.searchsorted(window_ends, start + SAME_TIME)
        scores[first : np.searchsorted(starts, end - SAME_TIME)] = -np.inf

    if left_out:
        rule_out(*left_out)
    while len(scores) and (best := scores[peak := int(scores.argmax())]) > -np.inf:
        around = np.arange(max(peak - REACH, 0), min(peak + REACH + 1, len(scores)))
        is_apart = (scores[around] < SAME_HIT * best) | is_after_gap[around]
        breaks = np.r_[around[0] - 1, around[is_apart & (around != peak)], around[-1] + 1]
        first = peak if is_after_gap[peak] else breaks[breaks < peak][-1] + 1
        last = breaks[breaks > peak][0] - 1
        overhang = (1 - SAME_HIT) * seconds  # This much of the outer windows is something else.
        start = min(starts[peak], starts[first] + overhang)
        end = max(window_ends[peak], window_ends[last] - overhang)
        window = sketches[peak : stops[peak]]
        likeness = unit(window.mean(axis=0)) @ direction * min(window.any(axis=1).sum() / least, 1)
        yield best, recording.stretch(start, end, 1 - float(likeness))
        rule_out(start, end)
