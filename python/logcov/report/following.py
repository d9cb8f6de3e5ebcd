"""Where to look for an actor in a picture."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from logcov import video
from logcov.actors.tracks import Tracks
from logcov.base.clip import Clip, Crop
from logcov.base.times import Span
from logcov.segments.cast import TrackFiles

_STEP = 0.12  # Seconds between the boxes that a page gets. A judgement: it looks smooth.
_SAMPLES = 200  # A judgement: enough to tell an actor's size, or where it goes in a short clip.


def aim(clip: Clip, tracks: Tracks | None, span: Span) -> dict[str, Any]:
    """Return what the editor zooms by: the actor's length in pixels, or else its arena."""
    sides = _boxes(clip, tracks, span)[:, 2:].max(axis=1)
    return {
        "actor": clip.actor,
        "arena": clip.crop if clip.actor and not tracks else None,
        "length": float(np.median(sides)) if len(sides) else None,
    }


def sampled(
    cast: Mapping[str | None, Tracks | None], span: Span, frames: Sequence[float]
) -> dict[str, Any]:
    """Return each followed actor's boxes at even steps, which are no finer than the frames."""
    step = max(_STEP, (span[1] - span[0]) / len(frames))
    times = np.arange(span[0], span[1] + step, step)
    boxes = [
        (
            actor,
            [
                None if np.isnan(b[0]) else [*map(round, b)]
                for b in own.boxes(actor, times).tolist()
            ],
        )
        for actor, own in cast.items()
        if actor and own
    ]
    return {"start": span[0], "step": step, "boxes": boxes}


def surroundings(clip: Clip, span: Span) -> Crop | None:
    """Return the region that a followed actor keeps to during `span`, or else the clip's own."""
    boxes = _boxes(clip, clip.tracks and TrackFiles().read(clip), span)
    if not len(boxes):
        return clip.crop
    margin, view = np.median(boxes[:, 2:].max(axis=1)) / 2, video.probe(clip)
    size = np.array([view.width, view.height])
    low = np.clip(boxes[:, :2].min(axis=0) - margin, 0, size - 1).astype(int)
    high = np.clip((boxes[:, :2] + boxes[:, 2:]).max(axis=0) + margin, low + 1, size).astype(int)
    x, y, width, height = map(int, (*low, *(high - low)))
    return x, y, width, height


def enclosing(crops: Sequence[Crop | None], clip: Clip) -> Crop:
    """Return the smallest region of the clip's source that holds them all. None is all of it."""
    view = video.probe(clip)
    boxes = np.array([crop or (0, 0, view.width, view.height) for crop in crops])
    low, high = boxes[:, :2].min(axis=0), (boxes[:, :2] + boxes[:, 2:]).max(axis=0)
    x, y, width, height = map(int, (*low, *(high - low)))
    return x, y, width, height


def _boxes(clip: Clip, tracks: Tracks | None, span: Span) -> Any:
    if not tracks:
        return np.empty((0, 4))
    boxes = tracks.boxes(clip.actor or tracks.actors[0], np.linspace(*span, _SAMPLES))
    return boxes[~np.isnan(boxes[:, 0])]
