"""Who in one set of tracks is who in another. Numbers differ from run to run, so places decide."""

from collections.abc import Mapping

import numpy as np
from scipy.optimize import linear_sum_assignment

from logcov.actors.tracks import Tracks
from logcov.base.clip import Crop

_SAMPLES = 200  # A judgement: enough to tell "most of the time" from "hardly ever".
_FAR = 1e9


def counterparts(ours: Tracks | Mapping[str, Crop], theirs: Tracks) -> dict[str, str]:
    """Return their name for each of our actors or arenas that has one.

    A counterpart's centre is in our box for most of the time that both are seen.
    """
    both = [ours, theirs] if isinstance(ours, Tracks) else [theirs]
    clocks = [np.concatenate([each.times(name) for name in each.actors]) for each in both]
    first, last = max(c.min(initial=_FAR) for c in clocks), min(c.max(initial=0) for c in clocks)
    times = np.linspace(first, last, _SAMPLES)
    boxes = theirs.at(times).boxes
    centres = boxes[..., :2] + boxes[..., 2:] / 2
    names = ours.actors if isinstance(ours, Tracks) else list(ours)
    costs = np.empty((len(names), len(theirs.actors)))
    for row, name in zip(costs, names, strict=True):
        own = ours.boxes(name, times)[:, None] if isinstance(ours, Tracks) else np.array(ours[name])
        # In halves of our box, so that its edge is at 1.
        apart = np.abs((centres - own[..., :2]) / own[..., 2:] * 2 - 1).max(axis=2)
        seen = np.isfinite(apart).sum(axis=0)
        row[:] = np.nansum(apart, axis=0) / np.maximum(seen, 1)
        if not isinstance(ours, Tracks):  # Within an arena, only the name can tell two apart.
            row[:] = np.array(theirs.actors) != name
        row[2 * (apart <= 1).sum(axis=0) <= seen] = _FAR
    pairs = zip(*linear_sum_assignment(costs), strict=True)
    return {names[i]: theirs.actors[j] for i, j in pairs if costs[i, j] < _FAR}
