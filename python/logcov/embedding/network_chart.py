"""The chart of a block that is a vector already."""

import numpy as np

from logcov.features.blocks import Block
from logcov.geometry.checks import Floats


class NetworkChart:
    """A network's unit vectors, less the typical rows' mean. A mirror is taken to keep them."""

    penalty_factor = 10.0
    """A clip's pictures are nearly alike, so they are easily overfitted. On the YouTube clips, ten
    times the usual penalty took DINOv2-small from 245 of 274 to 257."""

    def __init__(self, typical: Block) -> None:
        self._origin = typical.means.mean(axis=0)
        self.even = np.ones(len(self._origin), bool)

    def __call__(self, block: Block, n_jobs: int | None) -> Floats:
        return np.asarray(block.means - self._origin)
