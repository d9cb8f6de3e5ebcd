"""What the method sees in each frame, from the same reader, size and code as the describers."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from logcov.base.clip import Clip
from logcov.report.pictures import singly
from logcov.segments.descriptor import Descriptor
from logcov.segments.settings import Settings
from logcov.segments.wiring import feed
from logcov.video import Frames
from logcov.video.frames import Pixels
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


def views(
    clip: Clip, settings: Settings, descriptor: Descriptor | None, n_jobs: int | None
) -> Iterator[View]:
    pictures: deque[tuple[float, float, Pixels]] = deque()  # Sights come later than their frames.
    steps = feed([clip], settings, descriptor, n_jobs)
    _, describer, _ = first = next(steps)

    def described() -> Iterator[Frames]:
        for _, _, block in chain([first], steps):
            with naming(clip):
                describer.lose_signal() if block is None else describer.push(block)
            describer.drain()
            pictures.extend(singly([block] if isinstance(block, Frames) else []))
            yield from describer.described

    for time, end, selected, flow in describer.descriptor.lead.sights(described()):
        while pictures[0][0] < time:
            pictures.popleft()
        picture = pictures[0][2]
        if describer.descriptor.kind == "masks":
            picture = (picture != 0) * np.uint8(255)
        yield View(time, end, picture, selected, flow)
