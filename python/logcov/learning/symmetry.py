"""How each feature changes in a mirror, and with the actor's size."""

from dataclasses import dataclass

import numpy as np

from logcov.geometry.checks import Floats
from logcov.segments.descriptor import Features


@dataclass(frozen=True)
class Symmetry:
    """Features are given by their place. The first three are always x, y and t."""

    negated: tuple[int, ...]
    """Those that change sign in a left-right mirror."""
    swapped: tuple[tuple[int, int], ...]
    """The pairs that change places in it."""
    size_powers: tuple[float, ...]
    """The power of the actor's size that the first few features grow with. The rest do not."""

    def mirror(self, size: int) -> Floats:
        """Return the matrix that takes a feature vector to its mirror image's."""
        matrix = np.eye(size)
        matrix[list(self.negated)] *= -1
        for a, b in self.swapped:
            matrix[[a, b]] = matrix[[b, a]]
        return matrix


SYMMETRIES: dict[Features, Symmetry] = {
    # East with west, north-east with north-west, south-west with south-east. The describer has
    # divided the size out already.
    "silhouette": Symmetry((0,), ((3, 4), (7, 10), (8, 9)), ()),
    "flow": Symmetry((0, 4, 6, 9), (), (1, 1, 0, 0, 1, 1, 1, 1)),
    "motion": Symmetry((0, 3, 7, 9, 11, 14, 15, 18, 20, 23), (), (1, 1, 0, 0.5, 0.5, 0.5)),
}
