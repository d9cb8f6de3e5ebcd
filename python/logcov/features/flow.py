"""The thesis's 12 features of the optical flow. docs/method.md defines them."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, groupby, pairwise
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from logcov import _core
from logcov.actors.windows import places_of
from logcov.features.feature_set import CoreDescriber, FeatureSet, Setup, Sight
from logcov.video.frames import Frames, Pixels

_Shot: TypeAlias = tuple[float, Pixels, NDArray[np.float32]]
"""A frame's time, pixels and place."""


def describer(setup: Setup, extended: bool = False) -> CoreDescriber:
    return _core.flow.Describer(setup.length, setup.step, extended, setup.top, setup.version)


def sights(blocks: Iterable[Frames], extended: bool = False) -> Iterator[Sight]:
    """Yield the selected pixels and their flow, for each frame that the describer uses."""
    for (time, picture, place), (later, following, its) in pairwise(_chosen(blocks)):
        pair = np.stack([picture, picture])
        if (
            place[0, 2] == its[0, 2]
        ):  # The scale. The next window is laid where it lies in this one.
            x, y = (its[0, :2] - place[0, :2]).astype(int)
            source = following[max(-y, 0) :, max(-x, 0) :]
            target = pair[1, max(y, 0) :, max(x, 0) :][: len(source), : source.shape[1]]
            target[:] = source[: len(target), : target.shape[1]]
        selected, flow = _core.flow.seen(pair, np.array([0, later - time]), extended)
        selected &= _core.windows.isolate(selected[None].view(np.uint8), place[None])[0] != 0
        yield Sight(time, later, selected, flow * selected[..., None])


def _chosen(blocks: Iterable[Frames]) -> Iterator[_Shot]:
    """Yield the frames that the describer uses, and the last once more, at the video's end."""
    frames = (
        (*frame, block.end)
        for block in blocks
        for frame in zip(block.times, block.pixels, places_of(block), strict=True)
    )
    last, end = list[_Shot](), 0.0
    for _, run in groupby(frames, lambda frame: (frame[1].shape, *frame[2][0, :3])):
        chooser, places = _core.flow.FrameChooser(), deque[tuple[float, NDArray[np.float32]]]()
        for frame in chain(run, [None]):
            if frame:
                time, pixels, place, end = frame
                places.append((time, place))
            shots = chooser.push(pixels[None], np.array([time])) if frame else chooser.close()
            for shown, picture in shots:
                while places[0][0] < shown:
                    places.popleft()
                last = [(shown, picture, places[0][1])]
                yield last[0]
    yield from ((end, *shot[1:]) for shot in last)


FLOW = FeatureSet(
    name="flow",
    version=2,
    size=12,
    describer=describer,
    sights=sights,
    of_masks=False,
    working_pixels=110_000,  # A judgement: 352 by 288 stays whole, and 720p shrinks by three.
    zooms=True,
    lookahead=2,  # It, ut and vt are forward differences.
    length=8,  # The thesis's 0.32 s.
    negated=(0, 4, 6, 9),
    size_powers=(1, 1, 0, 0, 1, 1, 1, 1),
    thesis_classifier="sparse",  # Guo, Ishwar and Konrad, AVSS 2010.
    copy_tolerance=0.02,  # A judgement: wider than the silhouette's, as a codec disturbs the flow.
)
