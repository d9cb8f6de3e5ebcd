"""Timelines as a table with a row for each frame."""

import math
import os
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from logcov.base.clip import Clip, as_clip
from logcov.base.errors import LogcovError
from logcov.bouts.scoring import joined
from logcov.bouts.summary import Row, naming_cells
from logcov.bouts.tally import ROUNDING, check_rows
from logcov.bouts.timeline import Timeline
from logcov.video.sources import opened

MOST_FRAMES = 20_000_000  # A judgement: nine days at 25 a second, and a gigabyte of text.
_HALF_A_MILLISECOND = 0.0005 + ROUNDING  # A table may have rounded a frame's time up by this.


def per_frame(timelines: Sequence[Timeline], fps: float | None = None) -> Iterator[Row]:
    """Yield the label at the start of each of the video's frames, or else `fps` times a second."""
    own_clock = cache(_frame_times)
    rates = [as_clip(Clip(each.source, fps=fps)).fps or each.given_fps for each in timelines]
    pairs = list(zip(timelines, rates, strict=True))
    check_rows(
        sum(t.span[1] * rate if rate else len(own_clock(t.source)) for t, rate in pairs),
        MOST_FRAMES,
    )
    zoned = any(bout.zone for each in timelines for bout in each.bouts)
    for (timeline, rate), name in zip(pairs, naming_cells(timelines), strict=True):
        span = timeline.span
        clock = np.arange(math.ceil(span[1] * rate)) / rate if rate else own_clock(timeline.source)
        late = clock + min(_HALF_A_MILLISECOND, np.diff(clock).min(initial=1) / 2)
        labels, zones = np.full((2, len(clock)), None)
        for start, end, label in joined(timeline):
            frames = labels[slice(*np.searchsorted(late, (start, end)))]
            frames[:] = [label if other is None else f"{other} + {label}" for other in frames]
        for bout in timeline.bouts if zoned else ():
            zones[slice(*np.searchsorted(late, (bout.start, bout.end)))] = bout.zone
        times = clock.round(6).tolist()
        for frame in range(*np.searchsorted(late, span)):
            row = name | {"frame": frame, "time": times[frame], "label": labels[frame]}
            yield row | {"zone": zones[frame]} if zoned else row


def _frame_times(video: str) -> NDArray[np.float64]:
    if not os.path.lexists(video):
        raise LogcovError(f"{video} could not be found, so give its frame rate with --fps")
    with opened(Clip(video)) as reader:
        return reader.frame_times()
