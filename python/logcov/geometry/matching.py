"""Compares covariances with training ones. The classifiers and the model are built on this.

Nothing here changes after it is built, so several threads may query at once. A query's own
`n_jobs` replaces the one given at the start.
"""

from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from logcov import _core
from logcov.base.errors import LogcovError
from logcov.base.threads import thread_count
from logcov.geometry import spd
from logcov.geometry.checks import Floats, as_matrices, checked_epsilon, checked_metric


class Regulariser:
    """Makes singular covariances positive definite, whatever the features' units.

    With each feature scaled by its mean variance over the training set, eigenvalues below 1e-10
    are raised to that. Other matrices pass unchanged. A feature that never varies in training is
    given variance 1 and no covariance, so it adds nothing to a logarithm or a distance.
    `ridge` first adds that share of each feature's mean variance to the diagonal.
    """

    variances: Floats

    def __init__(self, n_jobs: int | None = None, ridge: float = 0) -> None:
        self.n_jobs, self.ridge = n_jobs, ridge

    def fit(self, covariances: ArrayLike) -> Self:
        matrices = as_matrices(covariances)
        self.variances = _core.spd.typical_variances(matrices, thread_count(self.n_jobs))
        return self

    def __call__(self, covariances: ArrayLike, n_jobs: int | None = None) -> Floats:
        matrices = as_matrices(covariances)
        given, trained = matrices.shape[1], len(self.variances)
        if given != trained:
            raise LogcovError(
                f"the matrices are {given}x{given}, but the training ones are {trained}x{trained}"
            )
        if self.ridge:
            matrices = matrices + np.diag(self.ridge * self.variances)
        return _core.spd.regularise(matrices, self.variances, _threads(n_jobs, self.n_jobs))


class NearestSearch:
    """Exact nearest neighbours among `covariances`. Of equals, the first wins."""

    def __init__(
        self, covariances: ArrayLike, metric: str = "riemann", n_jobs: int | None = None
    ) -> None:
        self.metric, self.n_jobs = checked_metric(metric), n_jobs
        self._covariances = as_matrices(covariances).copy()
        self._regulariser = Regulariser(n_jobs).fit(self._covariances)
        regular = self._regulariser(self._covariances)
        self._search = _core.spd.NearestSearch(regular, metric, thread_count(n_jobs))

    def neighbours(
        self, queries: ArrayLike, k: int = 1, n_jobs: int | None = None
    ) -> tuple[Floats, NDArray[np.intp]]:
        """Return the (m, k) distances and indices of the nearest, the nearest first."""
        if not isinstance(k, Integral) or not 1 <= k <= len(self._covariances):
            raise LogcovError(
                f"the number of neighbours must be from 1 to {len(self._covariances)}, not {k!r}"
            )
        threads = _threads(n_jobs, self.n_jobs)
        return self._search.nearest(self._regulariser(queries, threads), int(k), threads)

    def class_distances(
        self, queries: ArrayLike, classes: ArrayLike, n_jobs: int | None = None
    ) -> Floats:
        """Return the (m, classes) distances to the nearest of each class.

        `classes` has a code from 0 up for each training matrix. An unused code gives infinity.
        """
        threads = _threads(n_jobs, self.n_jobs)
        regular = self._regulariser(queries, threads)
        return self._search.class_distances(regular, np.asarray(classes, np.intp), threads)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._covariances, self.metric, self.n_jobs)


class SparseCoder:
    """Approximates a query's log-covariance by those of `covariances`, all of length 1."""

    def __init__(
        self,
        covariances: ArrayLike,
        classes: ArrayLike,
        epsilon: float = 0.04,
        n_jobs: int | None = None,
    ) -> None:
        self.epsilon, self.n_jobs = checked_epsilon(epsilon), n_jobs
        self._covariances = as_matrices(covariances).copy()
        self._classes = np.array(classes, np.intp)
        self._regulariser = Regulariser(n_jobs).fit(self._covariances)
        atoms = self._unit_vectors(self._covariances, thread_count(n_jobs))
        self._dictionary = _core.sparse.Dictionary(atoms)

    def residuals(self, queries: ArrayLike, n_jobs: int | None = None) -> Floats:
        """Return the (m, classes) residuals of eq. 3.10. A class with no part in a code gives 1."""
        threads = _threads(n_jobs, self.n_jobs)
        vectors = self._unit_vectors(queries, threads)
        return self._dictionary.class_residuals(vectors, self._classes, self.epsilon, threads)

    def _unit_vectors(self, covariances: ArrayLike, threads: int) -> Floats:
        vectors = spd.tangent(self._regulariser(covariances, threads), n_jobs=threads)
        lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
        # The identity's logarithm is zero but for rounding, and has no direction.
        vectors /= np.where(lengths > 1e-12, lengths, np.inf)[:, None]
        return vectors

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._covariances, self._classes, self.epsilon, self.n_jobs)


def _threads(n_jobs: int | None, default: int | None) -> int:
    return thread_count(default if n_jobs is None else n_jobs)
