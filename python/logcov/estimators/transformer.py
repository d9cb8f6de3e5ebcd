"""Clips as vectors, for any scikit-learn estimator."""

from collections.abc import Iterable
from os import PathLike
from typing import Any, Self, cast

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin

from logcov.base.clip import Crop
from logcov.base.errors import LogcovError, raise_failures
from logcov.embedding.embedding import Embedding
from logcov.estimators.classifiers import NotFittedError
from logcov.segments.batch import Source, describe_each, survey
from logcov.segments.cache import Memory
from logcov.segments.descriptor import Descriptor
from logcov.segments.segments import Segments, join
from logcov.segments.settings import Settings


class LogCovariance(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Turns each source into one vector: the mean of its segments' log-covariances.

    The logarithms are taken in the tangent space at the training segments' mean, so the features'
    units do not matter. The keywords are those of `Recognizer`, but `view` is "side" or
    "top".
    """

    def __init__(
        self,
        features: str = "auto",
        *,
        segment: float | None = None,
        step: float | None = None,
        centre: bool = False,
        crop: Crop | None = None,
        background: str | PathLike[str] | NDArray[Any] | None = None,
        kind: str = "auto",
        view: str = "side",
        n_jobs: int | None = None,
        memory: Memory = None,
    ) -> None:
        self.features = features
        self.segment = segment
        self.step = step
        self.centre = centre
        self.crop = crop
        self.background = background
        self.kind = kind
        self.view = view
        self.n_jobs = n_jobs
        self.memory = memory

    def fit(self, X: Iterable[Source], y: object = None) -> Self:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Iterable[Source], y: object = None) -> NDArray[np.float64]:
        """Fit and transform, describing each source once."""
        settings, descriptor, clips = self._describe(X)
        if not clips:
            raise LogcovError("there are no clips to learn from")
        self.embedding_ = Embedding(join(clips), form="whitened", n_jobs=self.n_jobs)
        self.settings_, self.descriptor_ = settings.pinned(clips), descriptor
        self.kind_ = descriptor.kind
        return self._vectors(clips)

    def transform(self, X: Iterable[Source]) -> NDArray[np.float64]:
        """Return (sources, d (d + 1) / 2) vectors, for d features."""
        self._check_fitted()
        return self._vectors(self._describe(X, self.settings_, self.descriptor_)[2])

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        self._check_fitted()
        names = [
            f"{each.name if place else 'logcov'}_{row}_{column}"
            for place, each in enumerate(self.descriptor_.sets)
            for row, column in zip(*np.triu_indices(each.size), strict=True)
        ]
        return np.array(names, object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        tags.input_tags.string = True
        return tags

    def _check_fitted(self) -> None:
        if not hasattr(self, "descriptor_"):
            raise NotFittedError("this LogCovariance has not been fitted: call fit first")

    def _describe(
        self,
        sources: Iterable[Source],
        settings: Settings | None = None,
        descriptor: Descriptor | None = None,
    ) -> tuple[Settings, Descriptor, list[Segments]]:
        keywords = self.get_params(deep=False)
        how = keywords.pop("n_jobs"), keywords.pop("memory")
        # Posture and travel join the features only under the default classifier.
        settings = settings or Settings(classifier="nearest", **keywords).loaded()
        items, descriptor = survey(sources, settings, descriptor, *how)
        raise_failures(items)
        results = [
            LogcovError(f"{result.source}: nothing moves in it, so it has no covariance")
            if isinstance(result, Segments) and len(result) == 0
            else result
            for result in describe_each(items, settings, descriptor, *how)
        ]
        raise_failures(results)
        return settings, descriptor, cast(list[Segments], results)

    def _vectors(self, clips: list[Segments]) -> NDArray[np.float64]:
        means = [self.embedding_(clip, self.n_jobs).even.mean(axis=0) for clip in clips]
        return np.reshape(means, (len(clips), len(self.get_feature_names_out())))
