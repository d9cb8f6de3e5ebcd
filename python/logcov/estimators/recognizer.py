"""The scikit-learn face of a model."""

import logging
import warnings
from collections.abc import Iterable
from dataclasses import fields
from os import PathLike
from typing import Any, Self, cast

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import accuracy_score

from logcov.base.clip import Crop
from logcov.base.errors import LogcovError, raise_failures
from logcov.base.labels import NO_MOTION
from logcov.bouts.recording import timeline
from logcov.bouts.stream import Stream
from logcov.bouts.timeline import Timeline
from logcov.estimators.classifiers import NotFittedError
from logcov.estimators.evaluation import Evaluation, evaluate
from logcov.learning import model_file
from logcov.learning.examples import column
from logcov.learning.explanation import Explanation, Prediction
from logcov.learning.model import Model
from logcov.segments.batch import Source, describe_all
from logcov.segments.cache import Memory
from logcov.segments.segments import Segments
from logcov.segments.settings import Settings

_SHARED = [field.name for field in fields(Settings) if field.name not in ("thesis", "crop_views")]


class Recognizer(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Names the action in a clip, from a few labelled ones. docs/api.md explains each keyword.

    After `fit`: `classes_`, `kind_` ("masks" or "footage") and `model_`.
    """

    def __init__(
        self,
        features: str = "auto",
        classifier: str = "auto",
        metric: str = "auto",
        *,
        epsilon: float = 0.04,
        segment: float | None = None,
        step: float | None = None,
        centre: bool = False,
        crop: Crop | None = None,
        background: str | PathLike[str] | NDArray[Any] | None = None,
        kind: str = "auto",
        preset: str = "default",
        skip_short: bool = False,
        n_jobs: int | None = None,
        memory: Memory = None,
    ) -> None:
        self.features = features
        self.classifier = classifier
        self.metric = metric
        self.epsilon = epsilon
        self.segment = segment
        self.step = step
        self.centre = centre
        self.crop = crop
        self.background = background
        self.kind = kind
        self.preset = preset
        self.skip_short = skip_short
        self.n_jobs = n_jobs
        self.memory = memory

    @classmethod
    def thesis(
        cls, features: str = "auto", classifier: str = "auto", metric: str = "auto", **keywords: Any
    ) -> Self:
        """Return the thesis's method and nothing else, with any keyword of `Recognizer`."""
        return cls(features, classifier, metric, preset="thesis", **keywords)

    def fit(
        self, X: Iterable[Source], y: Iterable[Any], groups: Iterable[Any] | None = None
    ) -> Self:
        """Learn from the sources `X` and their labels `y`. `groups` names each clip's person."""
        self._adopt(Model.train(X, y, groups, self._settings(), **self._options()), y)
        logging.getLogger("logcov").info("Read as %s: %s", self.kind_, self.model_.descriptor)
        return self

    def add(
        self, sources: Iterable[Source], labels: Iterable[Any], groups: Iterable[Any] | None = None
    ) -> Self:
        """Learn from more clips, of old or new classes, without reading the old ones again."""
        model = self._model().added(sources, labels, groups, **self._options())
        return self._adopt(model, self.classes_)

    def remove(self, sources: Iterable[Source]) -> Self:
        """Forget training clips. A path stands for all of its stretches."""
        return self._adopt(self._model().removed(sources, n_jobs=self.n_jobs), self.classes_)

    def predict(self, X: Iterable[Source]) -> NDArray[Any]:
        """Return each source's label, or `(no motion)`."""
        labels = [prediction.label for prediction in self._predictions(X)]
        if NO_MOTION not in labels:
            return np.array(labels, self.classes_.dtype)
        return np.array(labels, str if self.classes_.dtype.kind == "U" else object)

    def predict_proba(self, X: Iterable[Source]) -> NDArray[np.float64]:
        """Return (sources, classes) probabilities. They are all equal for `(no motion)`."""
        rows = [prediction.probabilities for prediction in self._predictions(X)]
        return np.reshape(rows, (-1, len(self.classes_)))

    def score(self, X: Iterable[Source], y: Iterable[Any], sample_weight: Any = None) -> float:
        """Return the share of sources that get their label."""
        # Compared here, since scikit-learn refuses `(no motion)` among numbers.
        predicted = self.predict(X).tolist()
        truth = column("labels", y, len(predicted))
        right = [ours == theirs for ours, theirs in zip(predicted, truth, strict=True)]
        return float(accuracy_score([True] * len(right), right, sample_weight=sample_weight))

    def explain(self, source: Source) -> Explanation:
        """Return the segments' labels and votes, and the closest training clips."""
        return self._model().explain(source, self.n_jobs)

    def timeline(self, source: Source, **options: Any) -> Timeline:
        """Return what happened when. `min_bout` sets the shortest bout, in seconds."""
        return timeline(self._model(), source, n_jobs=self.n_jobs, **options)

    def stream(self, fps: float = 25, **options: Any) -> Stream:
        """Return a timeline that takes frames one at a time."""
        return Stream(self._model(), fps, n_jobs=self.n_jobs, **options)

    def describe(self, sources: Iterable[Source]) -> list[Segments]:
        """Describe sources as `fit` would, so that a search over classifiers reads them once."""
        return describe_all(sources, self._settings(), self.n_jobs, self.memory)

    def evaluate(
        self, sources: Iterable[Source], labels: Iterable[Any], groups: Iterable[Any] | None = None
    ) -> Evaluation:
        """Measure these settings with whole groups held out. This recognizer is not changed."""
        evaluation = evaluate(sources, labels, groups, self._settings(), **self._options())
        _warn_of(evaluation.skipped)
        return evaluation

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model to one file, whole or not at all."""
        model_file.save(self._model(), path)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        tags.input_tags.string = True
        return tags

    def _settings(self) -> Settings:
        if not isinstance(self.preset, str) or self.preset not in ("default", "thesis"):
            raise LogcovError(f"preset must be default or thesis, not {self.preset!r}")
        return Settings(self.preset == "thesis", **{name: getattr(self, name) for name in _SHARED})

    def _options(self) -> dict[str, Any]:
        return {"n_jobs": self.n_jobs, "memory": self.memory, "skip_short": self.skip_short}

    def _model(self) -> Model:
        if not hasattr(self, "model_"):
            raise NotFittedError("this Recognizer has not been trained: call fit first")
        return self.model_

    def _adopt(self, model: Model, labels: object = None) -> Self:
        """Take on `model`, with classes of the array type of `labels` where that holds them."""
        plain = all(type(label) in (str, int, float, bool) for label in model.classes)
        classes = np.array(model.classes, None if plain else object)  # Enums stay themselves.
        dtype = getattr(labels, "dtype", None)
        if plain and isinstance(dtype, np.dtype) and dtype.kind in "iufO":
            typed = classes.astype(dtype)
            classes = typed if typed.tolist() == list(model.classes) else classes
        self.model_, self.classes_, self.kind_ = model, classes, model.descriptor.kind
        _warn_of(model.skipped)
        return self

    def _predictions(self, sources: Iterable[Source]) -> list[Prediction]:
        model = self._model()
        described = model.describe_each(sources, self.n_jobs, self.memory)
        raise_failures(described)
        return [
            model.conclude(model.judge.assess(segments, self.n_jobs))
            for segments in cast(list[Segments], described)
        ]


def load(path: str | PathLike[str], n_jobs: int | None = None) -> Recognizer:
    """Read a model that `Recognizer.save` or `logcov train` wrote."""
    model = model_file.load(path, n_jobs)
    preset = "thesis" if model.settings.thesis else "default"
    keywords = {name: getattr(model.settings, name) for name in _SHARED}
    return Recognizer(preset=preset, n_jobs=n_jobs, **keywords)._adopt(model)


def _warn_of(skipped: Iterable[str]) -> None:
    for sentence in skipped:
        warnings.warn(f"left out {sentence}", stacklevel=4)
