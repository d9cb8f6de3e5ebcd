"""The thesis's 12 features of the optical flow. docs/method.md defines them."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np

from logcov import _core
from logcov.features.feature_set import CoreDescriber, FeatureSet, Setup, Sight
from logcov.video.frames import Frames, Pixels


def describer(setup: Setup, extended: bool = False) -> CoreDescriber:
    return _core.flow.Describer(setup.length, setup.step, extended, setup.top, setup.version)


def sights(blocks: Iterable[Frames], extended: bool = False) -> Iterator[Sight]:
    """Yield the selected pixels and their flow, for each frame that the describer uses."""
    for (time, picture), (later, following) in pairwise(_chosen(blocks)):
        pair, times = np.stack([picture, following]), np.array([0, later - time])
        yield Sight(time, later, *_core.flow.seen(pair, times, extended))


def _chosen(blocks: Iterable[Frames]) -> Iterator[tuple[float, Pixels]]:
    """Yield the frames that the describer uses, and the last once more, at the video's end."""
    chooser, end = _core.flow.FrameChooser(), 0.0
    last: list[tuple[float, Pixels]] = []
    for block in blocks:
        shots, end = chooser.push(block.pixels, block.times), block.end
        last = shots[-1:] or last
        yield from shots
    shots = chooser.close()
    yield from shots + [(end, picture) for _, picture in shots[-1:] or last]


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
