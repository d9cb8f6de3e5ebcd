"""Frames from other times of a recording. They show which thing in a still stretch is the actor."""

import numpy as np

from logcov import video
from logcov.base.clip import Clip, Crop
from logcov.base.times import TICKS_PER_SECOND
from logcov.segments.descriptor import Descriptor
from logcov.segments.segments import Segments
from logcov.video.frames import Pixels

_MOVING_SHARE = 0.5
"""A judgement: an actor that moves for this share of a stretch is found by that."""


def needs_elsewhen(clip: Clip, segments: Segments) -> bool:
    if clip.tracks or not (clip.start or clip.end):
        return False
    how, (start, end) = segments.descriptor, segments.span
    room = ((end - start) * TICKS_PER_SECOND - how.length) / how.step
    return bool(
        how.kind == "footage"
        and any(each.finds_still for each in how.sets)
        and np.count_nonzero(segments.counts) < _MOVING_SHARE * room
    )


class Elsewhen:
    """Samples the clip's whole source once, for all of its regions."""

    def __init__(self, clip: Clip, threads: int) -> None:
        from logcov.actors.tracking.sampling import sample  # Late: it is slow to import.

        self._views = sample(Clip(clip.source, fps=clip.fps), "grey", threads)
        self._regions: dict[Crop | None, Pixels] = {}

    def frames(self, crop: Crop | None, descriptor: Descriptor) -> Pixels:
        if crop not in self._regions:
            mode, most = descriptor.reading
            self._regions[crop] = np.stack(
                [video.read_picture(view, mode, crop=crop, max_pixels=most) for view in self._views]
            )
        return self._regions[crop]
