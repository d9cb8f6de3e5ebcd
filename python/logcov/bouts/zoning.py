"""Bouts split by the zone that the actor's centre is in."""

from bisect import bisect_left, bisect_right
from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from logcov import video
from logcov.actors.tracks import Tracks
from logcov.actors.zones import Zones, zone_of
from logcov.base.clip import Clip, source_name
from logcov.base.errors import LogcovError
from logcov.base.times import TICKS_PER_SECOND
from logcov.bouts.finder import MIN_BOUT
from logcov.bouts.timeline import Timeline

_CLEARANCE = 0.15
"""How far past a border the centre must get, in body lengths. A judgement: more than the centre of
a resting animal's box wanders when it moves a leg or a wing."""
_AROUND = np.array([(np.cos(turn), np.sin(turn)) for turn in np.arange(8) * np.pi / 4])


def check_in_view(zones: Zones, clip: Clip) -> None:
    """Zones that were drawn on a larger picture would silently stay empty."""
    view = video.probe(clip)
    for name, corners in zones.items():
        if (np.min(corners, axis=0) >= (view.width, view.height)).any():
            raise LogcovError(
                f"{source_name(clip)}: the zone {name!r} lies outside its "
                f"{view.width}x{view.height} view"
            )


def split_by_zone(timeline: Timeline, tracks: Tracks, zones: Zones) -> Timeline:
    """Return the timeline with each bout cut where its actor changes zone."""
    start, end = timeline.bouts[0].start, timeline.bouts[-1].end
    times = np.arange(start, end - 1e-3, 1 / TICKS_PER_SECOND).round(6)
    actor = timeline.actor if len(tracks.actors) > 1 else tracks.actors[0]
    visits = _visits(tracks.boxes(actor or "", times), zones)
    entries, names = [float(times[first]) for first in visits], [*zones, None]
    places = [names[zone] for zone in visits.values()]
    bouts = []
    for bout in timeline.bouts:
        # Tables keep milliseconds, so a shorter piece would be a row of no length.
        first, stop = (
            bisect_right(entries, bout.start + 2e-3),
            bisect_left(entries, bout.end - 2e-3),
        )
        edges = pairwise([bout.start, *entries[first:stop], bout.end])
        bouts += [
            replace(bout, start=begins, end=ends, zone=places[first - 1 + k])
            for k, (begins, ends) in enumerate(edges)
        ]
    return replace(timeline, bouts=bouts)


def _visits(boxes: NDArray[np.float32], zones: Zones) -> dict[int, int]:
    """Return the tick at which each visit begins, with its zone's index, or -1 for none.

    A crossing counts if the actor stays across and gets clear of the zone that it left. It is
    dated by the crossing itself, so that the wait shortens no visit.
    """
    centres = boxes[:, :2] + boxes[:, 2:] / 2
    inside = zone_of(zones, centres)
    # There must be room to get clear within the narrowest zone.
    room = min(float(np.ptp(corners, axis=0).min()) for corners in zones.values()) / 4
    margins = np.minimum(_CLEARANCE * boxes[:, 2:].max(axis=1), room)
    edges = [0, *(np.flatnonzero(np.diff(inside)) + 1).tolist(), len(inside)]
    stays = [(a, b) for a, b in pairwise(edges) if b - a >= MIN_BOUT * TICKS_PER_SECOND]
    visits = {0: (zone := int(inside[stays[0][0] if stays else 0]))}
    for first, stop in stays:
        if inside[first] != zone:
            own = centres[first:stop], margins[first:stop, None]
            near = [zone_of(zones, own[0] + own[1] * way) == zone for way in _AROUND]
            if not np.any(near, axis=0).all():
                visits[first] = zone = int(inside[first])
    return visits
