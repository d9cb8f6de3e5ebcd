"""scikit-learn classifiers of (n, d, d) covariance matrices, which may be singular."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn import exceptions
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, column_or_1d

from logcov.base.errors import LogcovError
from logcov.geometry import spd
from logcov.geometry.checks import MAX_CLASSES, Floats, as_matrices
from logcov.geometry.nearest import NearestSearch
from logcov.geometry.shrinkage import Shrinkage
from logcov.geometry.sparse import SparseCoder


class NotFittedError(LogcovError, exceptions.NotFittedError):  # type: ignore[misc]
    """An estimator was used before `fit`."""


class _MatrixClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Picks the class with the least cost."""

    n_jobs: int | None

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from (n, d, d) covariances and their n labels."""
        matrices = as_matrices(X)
        classes, codes = _encode(y, len(matrices))
        shrinkage = Shrinkage(matrices, self.n_jobs)
        self._learn(shrinkage.repaired_training, codes)
        self._shrinkage = shrinkage
        self.classes_, self.n_features_in_ = classes, matrices.shape[1]
        return self

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Return a label for each matrix, of the type that `fit` was given."""
        codes = self._choose(self._regular(X))
        return self.classes_[codes]

    def decision_function(self, X: ArrayLike) -> Floats:
        """Return (m, classes) scores, the highest best. For two classes, the second's lead."""
        costs = self._costs(self._regular(X))
        return costs[:, 0] - costs[:, 1] if costs.shape[1] == 2 else -costs

    def _learn(self, matrices: Floats, codes: NDArray[np.intp]) -> None:
        raise NotImplementedError

    def _costs(self, matrices: Floats) -> Floats:
        raise NotImplementedError

    def _choose(self, matrices: Floats) -> NDArray[np.intp]:
        return np.asarray(self._costs(matrices).argmin(axis=1))

    def _regular(self, X: ArrayLike) -> Floats:
        self._check_fitted()
        return self._shrinkage(X, self.n_jobs)

    def _check_fitted(self) -> None:
        if not hasattr(self, "classes_"):
            raise NotFittedError(f"this {type(self).__name__} is not fitted yet: call fit first")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.three_d_array = False, True
        return tags


class NearestClassifier(_MatrixClassifier):
    """Gives each matrix the label of the nearest training matrix.

    `metric` is "riemann" (eq. 3.2), "logeuclid" (eq. 3.4) or "euclid", the thesis's weak baseline.
    """

    def __init__(self, metric: str = "riemann", n_jobs: int | None = None) -> None:
        self.metric = metric
        self.n_jobs = n_jobs

    def kneighbors(
        self, X: ArrayLike, n_neighbors: int = 1, return_distance: bool = True
    ) -> tuple[Floats, NDArray[np.intp]] | NDArray[np.intp]:
        """Return the (m, n_neighbors) distances and indices of the nearest training matrices."""
        matrices = self._regular(X)
        distances, indices = self._search.neighbours(matrices, n_neighbors, self.n_jobs)
        return (distances, indices) if return_distance else indices

    def _learn(self, matrices: Floats, codes: NDArray[np.intp]) -> None:
        self._search, self._codes = NearestSearch(matrices, self.metric, self.n_jobs), codes

    def _costs(self, matrices: Floats) -> Floats:
        return self._search.class_distances(matrices, self._codes, self.n_jobs)

    def _choose(self, matrices: Floats) -> NDArray[np.intp]:
        # One neighbour in all prunes far better than one in each class.
        _, nearest = self._search.neighbours(matrices, 1, self.n_jobs)
        return self._codes[nearest[:, 0]]


class SparseClassifier(_MatrixClassifier):
    """Gives each matrix the label whose examples explain most of its sparse code (eq. 3.9, 3.10).

    `epsilon` is the residual at which the code is complete. The query has length 1.
    """

    def __init__(self, epsilon: float = 0.04, n_jobs: int | None = None) -> None:
        self.epsilon = epsilon
        self.n_jobs = n_jobs

    def residuals(self, X: ArrayLike) -> Floats:
        """Return the (m, classes) residuals, in the order of `classes_`."""
        return self._costs(self._regular(X))

    def _learn(self, matrices: Floats, codes: NDArray[np.intp]) -> None:
        self._coder = SparseCoder(spd.tangent(matrices, n_jobs=self.n_jobs), codes, self.epsilon)

    def _costs(self, matrices: Floats) -> Floats:
        return self._coder.residuals(spd.tangent(matrices, n_jobs=self.n_jobs), self.n_jobs)


def _encode(y: ArrayLike, count: int) -> tuple[NDArray[Any], NDArray[np.intp]]:
    """Return the sorted classes, and the position of each label among them."""
    try:
        labels = column_or_1d(y, warn=True)
        if labels.dtype.kind == "U":  # NumPy turns numbers among text into text. Sorting won't.
            sorted(set(np.asarray(y, object).ravel()))
        classes, codes = np.unique(labels, return_inverse=True)
    except (TypeError, ValueError) as error:
        raise LogcovError(f"the labels cannot serve as classes: {error}") from None
    if any(isinstance(label, float) and not label.is_integer() for label in classes.tolist()):
        raise LogcovError("the labels are continuous or NaN: give text or whole numbers")
    if len(labels) != count:
        raise LogcovError(f"there are {count} matrices but {len(labels)} labels")
    if len(classes) < 2:
        raise LogcovError(f"training needs at least two classes, not {len(classes)} class")
    if len(classes) > MAX_CLASSES:
        raise LogcovError(f"there are {len(classes):,} classes, and the limit is {MAX_CLASSES:,}")
    return classes, codes
