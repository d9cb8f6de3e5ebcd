"""Repairs covariances that were made from fewer samples than they have features.

Such a matrix has no spread in directions that its samples happened to miss. A mere floor would
make those accidents the largest part of every distance.
"""

import numpy as np
from numpy.typing import ArrayLike

from logcov.geometry.checks import Floats, as_matrices
from logcov.geometry.regulariser import Regulariser

DOUBLE_ROUNDING, SINGLE_ROUNDING = 1e-10, 1e-6
"""An eigenvalue below this share of the largest is no spread: the core's floor, and for matrices
that have been through single precision, eight of its steps."""
ENOUGH_FOR_A_MEAN = 4
"""Whole matrices' worth. A judgement: the mean of fewer is itself nearly singular by accident."""


class Shrinkage:
    """Regularises, and mixes each matrix with a typical one by the share of directions it lacks.

    Directions that all of `training` lacks, as a repeated feature causes, do not count. On random
    covariances of 24 features, that share did as well as a fixed one or Chen and others' OAS.
    """

    def __init__(self, training: Floats, n_jobs: int | None = None) -> None:
        self._regulariser = Regulariser(training, n_jobs)
        regular = self._regulariser(training, n_jobs)
        roundings = _rounding(training)
        mean, rounding = training.mean(axis=0) / self._regulariser.units, roundings.min()
        self._rank = max(1, np.linalg.matrix_rank(mean, rtol=rounding, hermitian=True))
        lacking = self._lacking(training, regular, roundings)
        if (1 - lacking).sum() < ENOUGH_FOR_A_MEAN:
            mean = np.diag(np.diag(mean))
        elif lacking.all():  # The mean's shape is mostly noise, so only its directions are kept.
            mean = mean @ np.linalg.pinv(mean, rounding, hermitian=True)
            mean = (mean + mean.T) / 2
        self._typical, self._inverse = mean, np.linalg.pinv(mean, rounding, hermitian=True)
        self.repaired_training = self._repaired(training, regular, lacking, n_jobs)

    def __call__(self, covariances: ArrayLike, n_jobs: int | None = None) -> Floats:
        matrices = as_matrices(covariances)
        regular = self._regulariser(matrices, n_jobs)
        lacking = self._lacking(matrices, regular, _rounding(matrices))
        return self._repaired(matrices, regular, lacking, n_jobs)

    def _lacking(self, matrices: Floats, regular: Floats, rounding: Floats) -> Floats:
        """Return the share of the training set's directions that each matrix lacks."""
        lacking = np.zeros(len(matrices))
        # The floor touches the diagonal of every singular matrix, unless rounding hides that.
        touched = (np.diagonal(regular, 0, 1, 2) != np.diagonal(matrices, 0, 1, 2)).any(axis=1)
        rows = touched | (rounding == SINGLE_ROUNDING)
        if rows.any():
            values = np.linalg.eigvalsh(matrices[rows] / self._regulariser.units)
            # A negative eigenvalue shows how coarsely the matrix was rounded, as in a text file.
            noise = np.maximum(rounding[rows] * values[:, -1], -10 * values[:, 0])
            ranks = (values > noise[:, None]).sum(axis=1)
            lacking[rows] = np.maximum(1 - ranks / self._rank, 0)
        return lacking

    def _repaired(
        self, given: Floats, regular: Floats, lacking: Floats, n_jobs: int | None
    ) -> Floats:
        rows, units = lacking > 0, self._regulariser.units
        shares, standard = lacking[rows, None, None], given[rows] / units
        sizes = (standard * self._inverse).sum(axis=(1, 2), keepdims=True) / self._rank
        mixed = (1 - shares) * standard + shares * sizes * self._typical
        regular[rows] = self._regulariser(mixed * units, n_jobs)
        return regular


def _rounding(matrices: Floats) -> Floats:
    # Two rows are quick to look at. The diagonal would mistake every correlation matrix.
    entries = matrices[:, :2]
    with np.errstate(over="ignore"):
        single = (entries.astype(np.float32) == entries).all(axis=(1, 2))
    return np.where(single, SINGLE_ROUNDING, DOUBLE_ROUNDING)
