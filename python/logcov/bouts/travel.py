"""How far an actor has gone by each time."""

import os
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from logcov.actors.tracks import Tracks
from logcov.base.clip import Clip
from logcov.base.times import Span

BODY_SHARE = 0.1
"""A judgement: a box's centre moves by less than this share of its length when only limbs move."""
JITTERS = 8
"""Two samples of Gaussian jitter lie this many deviations apart once in nine million: exp(-16)."""
_MEDIAN_BEND = 0.6745 * 6**0.5  # The median size of the second difference of unit Gaussian noise.


def tracks_of(tracks: Any, video: str, fps: float | None) -> Tracks:
    """Return the Tracks that a table names. Their video need not be at hand."""
    from logcov.actors.track_files import read_tracks  # Late: few runs need it.

    if isinstance(tracks, Tracks):
        return tracks
    return read_tracks(tracks, Clip(video, fps=fps) if os.path.lexists(video) else None)


class Travel:
    """The path of the centre of an actor's box, in pixels.

    A step counts once the actor is clear of where the last one ended, so jitter never adds up.
    Nothing counts across a stretch in which the actor is lost or away.
    """

    def __init__(self, tracks: Tracks, actor: str) -> None:
        times = tracks.times(actor)
        boxes = tracks.boxes(actor, times).astype(float)
        seen = np.isfinite(boxes[:, 0])
        between = tracks.boxes(actor, (times[1:] + times[:-1]) / 2)
        followed = seen[1:] & seen[:-1] & np.isfinite(between[:, 0])
        steps = _steps(boxes, followed) if followed.any() else np.zeros(len(followed))
        self._times = times if len(times) else np.zeros(1)
        self._pixels = np.cumsum(np.r_[0, steps])
        self._seconds = np.cumsum(np.r_[0, np.diff(times) * followed])

    def during(self, pieces: Sequence[Span]) -> float | None:
        """Return the distance, or None if the actor was followed for none of that time."""
        if not pieces:
            return 0.0
        pixels, seconds = (
            float(np.diff(np.interp(pieces, self._times, so_far)).sum())
            for so_far in (self._pixels, self._seconds)
        )
        return round(pixels, 2) if seconds > 1e-9 else None


def _steps(boxes: NDArray[np.float64], followed: NDArray[np.bool_]) -> NDArray[np.float64]:
    """Return the distance that counts between each sample and the next."""
    centres, length = boxes[:, :2] + boxes[:, 2:] / 2, np.nanmedian(boxes[:, 2:].max(axis=1))
    bends = np.abs(np.diff(centres, 2, axis=0)[followed[1:] & followed[:-1]])
    jitter = np.median(bends, axis=0).max() / _MEDIAN_BEND if len(bends) else 0.0
    # In sparse tracks real turns look like jitter, but a whole body's length is always travel.
    least = float(np.clip(JITTERS * jitter, BODY_SHARE * length, length))
    places = (centres[:, 0] + 1j * centres[:, 1]).tolist()
    steps, anchor = np.zeros(len(followed)), places[0]
    for index, (place, joined) in enumerate(zip(places[1:], followed.tolist(), strict=True)):
        if not joined:
            anchor = place
        elif abs(place - anchor) >= least:
            steps[index], anchor = abs(place - anchor), place
    return steps
