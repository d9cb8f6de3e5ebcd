"""The thesis's 12 features of the optical flow. docs/method.md defines them."""

from collections.abc import Iterable, Iterator

import numpy as np

from logcov import _core
from logcov.features.feature_set import FeatureSet, Sight
from logcov.video.frames import Frames, Pixels


def sights(blocks: Iterable[Frames], extended: bool = False) -> Iterator[Sight]:
    """Yield the selected pixels and their flow, for each frame that the describer uses."""
    picker, end = _core.flow.FramePicker(), 0.0
    last: tuple[float, Pixels] | None = None
    for block in blocks:
        end = block.end
        for index in np.flatnonzero(picker.picks(block.pixels, block.times)):
            now, picture = float(block.times[index]), block.pixels[index]
            if last is not None:
                pair, times = np.stack([last[1], picture]), np.array([0, now - last[0]])
                yield Sight(last[0], now, *_core.flow.seen(pair, times, extended))
            last = now, picture
    if last is not None:  # It has no later frame to move towards.
        shape = last[1].shape
        yield Sight(last[0], end, np.zeros(shape, bool), np.zeros((*shape, 2), np.float32))


FLOW = FeatureSet(
    name="flow",
    version=1,
    size=12,
    describer=lambda length, step, _: _core.flow.Describer(length, step, False),
    sights=sights,
    of_masks=False,
    working_pixels=110_000,  # A judgement: 352 by 288 stays whole, and 720p shrinks by three.
    longest_interval=_core.flow.LONGEST_GAP,
    lookahead=2,  # It, ut and vt are forward differences.
    length=8,  # The thesis's 0.32 s.
    negated=(0, 4, 6, 9),
    size_powers=(1, 1, 0, 0, 1, 1, 1, 1),
    thesis_classifier="sparse",  # Guo, Ishwar and Konrad, AVSS 2010.
    copy_tolerance=0.02,  # A judgement: wider than the silhouette's, as a codec disturbs the flow.
)
