"""Makes singular covariances positive definite, whatever the features' units."""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from logcov import _core
from logcov.base.errors import LogcovError
from logcov.base.threads import thread_count
from logcov.geometry.checks import Floats, as_matrices


class Regulariser:
    """Raises eigenvalues to 1e-10, with each feature scaled by its mean variance in `training`.

    Other matrices pass unchanged. A feature that never varies in training is given variance 1 and
    no covariance, so it adds nothing to a logarithm or a distance.
    """

    def __init__(self, training: ArrayLike, n_jobs: int | None = None) -> None:
        self.variances = _core.spd.typical_variances(as_matrices(training), thread_count(n_jobs))

    def __call__(self, covariances: ArrayLike, n_jobs: int | None = None) -> Floats:
        matrices = as_matrices(covariances)
        given, trained = matrices.shape[1], len(self.variances)
        if given != trained:
            raise LogcovError(
                f"the matrices are {given}x{given}, but the training ones are {trained}x{trained}"
            )
        return _core.spd.regularise(matrices, self.variances, thread_count(n_jobs))

    @cached_property
    def units(self) -> Floats:
        """Dividing a matrix by this gives each feature a mean variance of 1."""
        spreads = np.sqrt(np.where(self.variances > 0, self.variances, 1))
        return np.outer(spreads, spreads)
