"""Knowing an actor by where it was: its name may differ from one file of tracks to the next."""

import math
from typing import TypeAlias

import numpy as np

from logcov.actors.tracks import Tracks
from logcov.base.times import Span

Trail: TypeAlias = tuple[tuple[float, int, int, int], ...]
"""Times, each with the x and y of the actor's centre, and its length."""

# Judgements. Seconds between a trail's places; and how far apart two programs may put one actor,
# in its lengths. A second name needs firmer evidence, since one animal may ride on another.
_INTERVAL, _UNDER_ONE_NAME, _UNDER_TWO_NAMES = 0.25, 0.6, 0.3


def trail_of(tracks: Tracks, actor: str, span: Span) -> Trail:
    count = math.ceil((span[1] - span[0]) / _INTERVAL)
    times = np.linspace(*span, count, endpoint=False)
    return tuple(
        (round(time, 3), round(x + width / 2), round(y + height / 2), math.ceil(max(width, height)))
        for time, (x, y, width, height) in zip(
            times.tolist(), tracks.boxes(actor, times).tolist(), strict=True
        )
        if not math.isnan(x)
    )


def coincide(ours: Trail, theirs: Trail, one_name: bool) -> bool:
    """Whether two trails are one actor's, over the time that they share."""
    trails = np.array(ours), np.array(theirs)
    times = np.linspace(max(ours[0][0], theirs[0][0]), min(ours[-1][0], theirs[-1][0]), 9)
    a, b = (np.array([np.interp(times, t[:, 0], t[:, k]) for k in (1, 2, 3)]) for t in trails)
    apart = np.median(np.hypot(*(a - b)[:2]) / np.maximum(a[2], b[2]))
    return bool(apart < (_UNDER_ONE_NAME if one_name else _UNDER_TWO_NAMES))
