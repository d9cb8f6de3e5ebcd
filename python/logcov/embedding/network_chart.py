"""The chart of a block that is a vector already."""

import numpy as np

from logcov.features.blocks import Block
from logcov.geometry.checks import Floats


class NetworkChart:
    """A network's unit vectors, less the typical rows' mean. A mirror is taken to keep them."""

    def __init__(self, typical: Block) -> None:
        self._origin = typical.means.mean(axis=0)
        self.even = np.ones(len(self._origin), bool)

    def __call__(self, block: Block, n_jobs: int | None) -> Floats:
        return np.asarray(block.means - self._origin)
