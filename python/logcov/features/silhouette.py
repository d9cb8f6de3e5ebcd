"""The 13 features of the silhouette tunnel. docs/silhouettes.md defines them."""

from collections.abc import Iterable, Iterator

from logcov import _core
from logcov.features.feature_set import FeatureSet, Sight
from logcov.video.frames import Frames


def _sights(blocks: Iterable[Frames]) -> Iterator[Sight]:
    for block in blocks:
        ends = [*block.times[1:], block.end]
        yield from map(Sight, block.times, ends, (mask != 0 for mask in block.pixels))


SILHOUETTE = FeatureSet(
    name="silhouette",
    version=2,
    size=13,
    describer=lambda it: _core.silhouette.Describer(it.length, it.step, it.centre, it.version),
    sights=_sights,
    of_masks=True,
    working_pixels=80_000,  # A judgement: 320 by 240 stays whole. Given masks are never shrunk.
    lookahead=0,
    length=12,  # Chosen on the Weizmann masks: a shape says less about motion than the flow does.
    # East with west, north-east with north-west, south-west with south-east. The describer has
    # divided the size out already.
    negated=(0,),
    swapped=((3, 4), (7, 10), (8, 9)),
    thesis_classifier="nearest",  # Guo, Ishwar and Konrad, SIBGRAPI 2009.
    still_share=0.1,  # A judgement: far below any action, and above a flickering outline.
    copy_tolerance=0.001,  # A judgement: a copy of a mask is nearly exact.
)
