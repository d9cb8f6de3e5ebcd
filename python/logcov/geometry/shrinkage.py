"""Repairs covariances that were made from fewer samples than they have features.

Such a matrix has no spread in directions that its samples happened to miss. A mere floor would
make those accidents the largest part of every distance.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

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
        mean = training.mean(axis=0) / self._regulariser.units
        rounding = _rounding(training).min()
        self._rank = max(1, np.linalg.matrix_rank(mean, rtol=rounding, hermitian=True))
        wholeness = 1 - self._lacking(training)
        if wholeness.sum() < ENOUGH_FOR_A_MEAN:
            mean = np.diag(np.diag(mean))
        elif wholeness.max() < 1:  # Its shape is mostly noise, so only its directions are kept.
            mean = mean @ np.linalg.pinv(mean, rounding, hermitian=True)
            mean = (mean + mean.T) / 2
        self._typical, self._inverse = mean, np.linalg.pinv(mean, rounding, hermitian=True)

    def __call__(self, covariances: ArrayLike, n_jobs: int | None = None) -> Floats:
        matrices = as_matrices(covariances)
        regular, units = self._regulariser(matrices, n_jobs), self._regulariser.units
        lacking = self._lacking(matrices)
        shares, standard = lacking[lacking > 0, None, None], matrices[lacking > 0] / units
        sizes = (standard * self._inverse).sum(axis=(1, 2), keepdims=True) / self._rank
        mixed = (1 - shares) * standard + shares * sizes * self._typical
        regular[lacking > 0] = self._regulariser(mixed * units, n_jobs)
        return regular

    def _lacking(self, matrices: Floats) -> Floats:
        standard, rounding = matrices / self._regulariser.units, _rounding(matrices)
        if _all_above(standard, rounding * np.trace(standard, axis1=1, axis2=2)):
            return np.zeros(len(matrices))
        ranks = np.linalg.matrix_rank(standard, rtol=rounding, hermitian=True)
        return np.asarray(np.maximum(1 - ranks / self._rank, 0))


def _rounding(matrices: Floats) -> NDArray[np.float64]:
    with np.errstate(over="ignore"):
        single = (matrices.astype(np.float32) == matrices).all(axis=(1, 2))
    return np.where(single, SINGLE_ROUNDING, DOUBLE_ROUNDING)


def _all_above(matrices: Floats, floors: Floats) -> bool:
    """Whether every eigenvalue is above its matrix's floor. It is far quicker than finding them."""
    try:
        np.linalg.cholesky(matrices - floors[:, None, None] * np.eye(matrices.shape[1]))
    except np.linalg.LinAlgError:
        return False
    return True
