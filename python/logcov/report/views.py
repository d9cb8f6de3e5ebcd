"""What the method sees in each frame, from the very reader and describer that it uses."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, groupby

import numpy as np
from numpy.typing import NDArray

from logcov.base.clip import Clip
from logcov.base.errors import LogcovError
from logcov.report.copies import Shown, singly
from logcov.segments.descriptor import Descriptor
from logcov.segments.settings import Settings
from logcov.segments.wiring import feed
from logcov.video.frames import SAME_TIME, Frames, Pixels
from logcov.video.sources import naming


@dataclass(frozen=True)
class View:
    """One frame at the working size, shown from `time` until `end`."""

    time: float
    end: float
    picture: Pixels
    selected: NDArray[np.bool_]
    flow: NDArray[np.float32] | None = None
    """(height, width, 2) in pixels a tick. Silhouette features use none."""
    lost: bool = False

    def blank(self, time: float, end: float) -> Iterator["View"]:
        """Yield a view of this size in which nothing is seen, unless it would take no time."""
        if end > time + SAME_TIME:
            nothing = np.zeros_like(self.picture), np.zeros_like(self.selected)
            yield View(time, end, *nothing, self.flow, lost=True)


def views(
    clip: Clip, settings: Settings, descriptor: Descriptor | None, n_jobs: int | None
) -> Iterator[View]:
    """Yield views that cover the clip, with blank ones where the signal is lost."""
    steps = feed([clip], settings, descriptor, n_jobs, exact=True)
    _, describer, _ = first = next(steps)
    pictures: deque[Shown] = deque()  # Sights come later than their frames.

    def described() -> Iterator[tuple[int, Frames]]:
        """Yield each block that the features get, after the number of losses before it."""
        losses, reached = 0, 0.0
        for _, _, block in chain([first], steps):
            with naming(clip):
                describer.lose_signal() if block is None else describer.push(block)
            describer.drain()
            how, given = describer.descriptor, [block] if isinstance(block, Frames) else []
            # A silhouette is drawn on the frame that it was made from.
            pictures.extend(singly(given if how.makes_masks else describer.described, how.kind))
            for frames in describer.described:
                losses, reached = losses + (frames.times[0] > reached + SAME_TIME), frames.end
                yield losses, frames
            for gap in describer.gaps[-1:]:  # A night in the dark must not fill the memory.
                while pictures and gap.start <= pictures[0][0] < gap.end - SAME_TIME:
                    pictures.popleft()

    view = None
    for _, take in groupby(described(), key=lambda item: (item[0], item[1].pixels.shape[1:])):
        for time, end, selected, flow in describer.descriptor.lead.sights(
            frames for _, frames in take
        ):
            while pictures and pictures[0][0] <= time + SAME_TIME:
                picture = pictures.popleft()[2]
            reached = view.end if view else describer.span[0]
            view = View(time, end, picture, selected, flow)
            yield from view.blank(reached, time)
            yield view
    if view is None:
        with naming(clip):
            describer.refuse_if_blind(fitted=False)
            raise LogcovError("has no frames to show")
    yield from view.blank(view.end, describer.span[1])
