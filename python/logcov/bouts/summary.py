"""Timelines as the rows of a paper's tables: totals and transitions."""

import os
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache
from itertools import pairwise, product
from typing import Any, TypeAlias

from logcov.actors.tracks import Tracks
from logcov.base.errors import LogcovError
from logcov.base.labels import NO_SIGNAL, RESERVED
from logcov.bouts.scoring import joined
from logcov.bouts.tally import ROUNDING, bin_edges, check_bin, check_rows, tally
from logcov.bouts.timeline import Timeline
from logcov.bouts.travel import Travel, tracks_of

Row: TypeAlias = dict[str, Any]
Note: TypeAlias = Callable[[str], object]


def summarise(
    timelines: Timeline | Iterable[Timeline],
    every: float | None = None,
    *,
    tracks: Any = None,
    note: Note = warnings.warn,
) -> list[Row]:
    """Return a row for every recording, actor, bin of `every` seconds, label and zone.

    `tracks`, a Tracks or a path, adds the distance travelled, as a timeline's own tracks do.
    A figure that does not exist, such as the latency of what never happened, is None.
    """
    check_bin(every)
    timelines = measured(timelines, note)
    labels = labels_of(timelines)
    named = sorted({bout.zone for each in timelines for bout in each.bouts if bout.zone})
    zones: list[str | None] = [*named, None]
    spans = [each.span for each in timelines]
    bins = sum(max(1, (end - start) / every) for start, end in spans) if every else len(spans)
    check_rows(bins * len(labels) * len(zones))
    tracked = tracks is not None or any(each.tracks is not None for each in timelines)
    travels = _travels(timelines, tracks, note)

    rows = []
    for timeline, span, name in zip(timelines, spans, naming_cells(timelines), strict=True):
        edges, travel = bin_edges(span, every), next(travels)
        tallies = tally(timeline.bouts, edges, zoned=True)
        for k, (start, end) in enumerate(pairwise(edges)):
            seen = end - start - sum(tallies[k, NO_SIGNAL, zone].seconds for zone in zones)
            for label, zone in product(labels, zones):
                own, whole = tallies[k, label, zone], end - start if label == NO_SIGNAL else seen
                seconds = own.seconds
                row = {"video": timeline.source, "actor": timeline.actor, "start": start}
                row |= {"end": end, "label": label, "seconds": seconds}
                row["share"] = min(round(seconds / whole, 12), 1.0) if whole > ROUNDING else None
                row["bouts"] = own.bouts
                row["mean_bout"] = round(own.bout_seconds / own.bouts, 9) if own.bouts else None
                row["latency"] = round(own.entries[0] - start, 6) + 0.0 if own.entries else None
                if named:
                    row |= {"zone": zone, "visits": len(own.entries)}
                if tracked:
                    row["distance"] = travel.during(own.pieces) if travel else None
                rows.append(row | name)
    return rows


def transitions(timelines: Timeline | Iterable[Timeline]) -> list[Row]:
    """Return how often a bout of each label is the next to start after one of each label."""
    timelines = _listed(timelines)
    labels, rows = labels_of(timelines), []
    check_rows(len(timelines) * len(labels) ** 2)
    for timeline, name in zip(timelines, naming_cells(timelines), strict=True):
        counts = Counter(pairwise(bout.label for bout in joined(timeline)))
        rows += [
            name | {"from": before, "to": after, "count": counts[before, after]}
            for before, after in product(labels, labels)
        ]
    return rows


def measured(timelines: Timeline | Iterable[Timeline], note: Note) -> list[Timeline]:
    """Give a length to each timeline that lacks one: the last end among its video's actors."""
    timelines = _listed(timelines)
    ends: dict[str, float] = defaultdict(float)
    for each in timelines:
        last = max((bout.start for bout in each.bouts), default=0)
        if last >= (end := each.span[1]) > 0:
            raise LogcovError(f"{each.source} lasts {end:g} s, but a bout starts at {last:g} s")
        ends[each.source] = max(ends[each.source], end)
    unknown = (each for each in timelines if each.length is None and not _is_fresh(each))
    if missing := list(dict.fromkeys(each.source for each in unknown)):
        others = f" and {len(missing) - 1:,} more videos" * (len(missing) > 1)
        note(f"{missing[0]}{others} could not be found, so the last end stands for the length")
    return [replace(each, length=each.length or ends[each.source]) for each in timelines]


def plain(timeline: Timeline) -> Timeline:
    """Return it without zones or tracks, for a summary with one row a label."""
    bouts = [replace(bout, zone=None) if bout.zone else bout for bout in timeline.bouts]
    return replace(timeline, bouts=bouts, tracks=None)


def labels_of(timelines: Sequence[Timeline]) -> list[Any]:
    """Return every label that any timeline has or could have had, with the reserved ones last."""
    labels = {label for each in timelines for label in each.classes}
    labels |= {bout.label for each in timelines for bout in each.bouts}
    return sorted(labels, key=lambda label: (label in RESERVED, isinstance(label, str), label))


def _is_fresh(timeline: Timeline) -> bool:
    """Whether a model has made it from a video or an array that is at hand."""
    return bool(timeline.fps or os.path.lexists(timeline.source)) and timeline.complete


def _listed(timelines: Timeline | Iterable[Timeline]) -> list[Timeline]:
    listed = list(timelines) if isinstance(timelines, Iterable) else [timelines]
    if not all(isinstance(each, Timeline) for each in listed):
        raise LogcovError("expected timelines: logcov.read_timelines reads them from a table")
    return listed


def needs_crops(timelines: Sequence[Timeline]) -> bool:
    """Whether the actors' names do not tell the regions apart: two plates each have a well 1."""
    views = {(each.source, each.actor, each.crop) for each in timelines}
    nameless = any(crop and not actor for _, actor, crop in views)
    return nameless or len({view[:2] for view in views}) < len(views)


def naming_cells(timelines: Sequence[Timeline]) -> list[Row]:
    """Return the cells that tell the timelines apart."""
    cropped = needs_crops(timelines)
    return [
        {"video": each.source, "actor": each.actor} | ({"crop": each.crop} if cropped else {})
        for each in timelines
    ]


def _travels(timelines: Sequence[Timeline], given: Any, note: Note) -> Iterator[Travel | None]:
    """Tracks that a table only names may have been left behind, like its videos."""
    if given is not None and len(videos := {each.source for each in timelines}) > 1:
        raise LogcovError(
            f"tracks are of one recording, and there are {len(videos):,}. "
            "Name each recording's file in a column `tracks` of the table"
        )

    read = lru_cache(2)(tracks_of)
    arenas = tuple((each.actor, each.crop) for each in timelines if each.crop)
    repeated = len(dict(arenas)) < len(arenas)

    @cache
    def names(places: Any, tracks: Tracks) -> dict[str, str]:
        from logcov.actors.counterparts import counterparts

        return counterparts(places if isinstance(places, Tracks) else dict(places), tracks)

    def renamed(timeline: Timeline, tracks: Tracks) -> str | None:
        """The given tracks may number the actors in another order than the timeline does."""
        with suppress(LogcovError):  # Its own tracks may be what the given ones replace.
            if timeline.tracks is not None:
                own = read(timeline.tracks, timeline.source, timeline.given_fps)
                return names(own, tracks).get(timeline.actor or "")
        places = ((timeline.actor, timeline.crop),) if repeated else arenas
        return timeline.crop and names(places, tracks).get(timeline.actor or "")

    for timeline in timelines:
        tracks, travel = timeline.tracks if given is None else given, None
        try:
            if tracks is not None:
                tracks = read(tracks, timeline.source, timeline.given_fps)
                actor = given is not None and timeline.actor and renamed(timeline, tracks)
                travel = Travel(tracks, actor or _actor(timeline, tracks, len(timelines) == 1))
        except LogcovError as error:
            if given is not None:
                raise
            note(f"{timeline.source} has no distances: {error}")
        yield travel


def _actor(timeline: Timeline, tracks: Tracks, alone: bool) -> str:
    """A lone animal has no name of its own in most files of tracks."""
    if timeline.actor and not (alone and tracks.actors == ["1"]):
        return timeline.actor
    if len(tracks.actors) > 1:
        raise LogcovError(f"the bouts name no actor, and the tracks have {tracks.actors}")
    return tracks.actors[0]
