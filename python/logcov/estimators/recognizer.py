"""The scikit-learn face of a model."""

import logging
import math
import warnings
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import fields
from os import PathLike
from typing import Any, ClassVar, Self, cast

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.metadata_routing import UNUSED

from logcov.actors.arenas import Arenas
from logcov.actors.tracks import Tracks
from logcov.base.clip import Crop
from logcov.base.errors import LogcovError, raise_failures
from logcov.base.labels import NO_MOTION
from logcov.bouts.recording import actor_timelines, timeline
from logcov.bouts.stream import Stream
from logcov.bouts.timeline import Timeline
from logcov.estimators.classifiers import NotFittedError
from logcov.estimators.evaluation import Evaluation, evaluate
from logcov.learning import model_file
from logcov.learning.examples import Label
from logcov.learning.explanation import Explanation, Prediction
from logcov.learning.fingerprints import identified
from logcov.learning.model import Model
from logcov.segments.batch import Source, describe_all, listed
from logcov.segments.cache import Memory
from logcov.segments.segments import Segments
from logcov.segments.settings import Settings

_SHARED = [field.name for field in fields(Settings) if field.name not in ("thesis", "crop_views")]


class Recognizer(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Names the action in a clip, from a few labelled ones. docs/api.md explains each keyword.

    After `fit`: `classes_`, `no_motion_`, `kind_` ("masks" or "footage") and `model_`.
    """

    # With scikit-learn's metadata routing on, a search hands `groups` to `fit` unasked.
    __metadata_request__fit: ClassVar = {"sources": UNUSED, "labels": UNUSED, "groups": True}
    __metadata_request__predict: ClassVar = {"sources": UNUSED}
    __metadata_request__predict_proba: ClassVar = {"sources": UNUSED}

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
        twins: str | Sequence[tuple[Label, Label]] = "auto",
        view: str = "auto",
        network: str | PathLike[str] | None = None,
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
        self.twins = twins
        self.view = view
        self.network = network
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
        self, sources: Iterable[Source], labels: Iterable[Any], groups: Iterable[Any] | None = None
    ) -> Self:
        """Learn from sources and their labels. `groups` names each clip's person."""
        model = Model.train(sources, labels, groups, self._settings(), **self._options())
        self._adopt(model, labels)
        logging.getLogger("logcov").info("Read as %s: %s", self.kind_, self.model_.descriptor)
        return self

    def add(
        self, sources: Iterable[Source], labels: Iterable[Any], groups: Iterable[Any] | None = None
    ) -> Self:
        """Learn from more clips, whose labels replace older ones where they overlap."""
        model = self._unchanged_model().added(sources, labels, groups, **self._options())
        return self._adopt(model, self.classes_)

    def remove(self, sources: Iterable[Source]) -> Self:
        """Forget training clips. A path stands for all of its stretches."""
        model = self._unchanged_model().removed(sources, n_jobs=self.n_jobs)
        return self._adopt(model, self.classes_)

    def predict(self, sources: Iterable[Source]) -> NDArray[Any]:
        """Return each source's label, or `no_motion_`."""
        labels = [prediction.label for prediction in self._predictions(sources)]
        if NO_MOTION not in labels:
            return np.array(labels, self.classes_.dtype)
        is_text = self.classes_.dtype.kind == "O" and self.no_motion_ == NO_MOTION
        labels = [self.no_motion_ if label == NO_MOTION else label for label in labels]
        return np.array(labels, object if is_text else None)

    def predict_proba(self, sources: Iterable[Source]) -> NDArray[np.float64]:
        """Return (sources, classes) probabilities. They are all equal for `(no motion)`."""
        rows = [prediction.probabilities for prediction in self._predictions(sources)]
        return np.reshape(rows, (-1, len(self.classes_)))

    def explain(self, source: Source) -> Explanation:
        """Return the segments' labels and votes, and the closest training clips."""
        return self._model().explain(source, self.n_jobs)

    def timeline(self, source: Source, **options: Any) -> Timeline:
        """Return what happened when. `min_bout` sets the shortest bout, in seconds."""
        return timeline(self._model(), source, n_jobs=self.n_jobs, **options)

    def timelines(
        self,
        source: Source,
        actors: int | str | None = None,
        arenas: Arenas | None = None,
        tracks: Tracks | str | PathLike[str] | None = None,
        **options: Any,
    ) -> list[Timeline]:
        """Return a timeline for each actor, all from one reading of the source.

        Give one of these: the number of `actors`, or "auto" to count them; `arenas`, as a grid such
        as "10x2" or a box for each name; or `tracks`. With none, the view has one actor.
        """
        options |= {"actors": actors, "arenas": arenas, "tracks": tracks, "n_jobs": self.n_jobs}
        return actor_timelines(self._model(), source, **options)

    def stream(self, fps: float = 25, **options: Any) -> Stream:
        """Return a timeline that takes frames one at a time, with any keyword of `timelines`."""
        return Stream(self._model(), fps, n_jobs=self.n_jobs, **options)

    def describe(self, sources: Iterable[Source]) -> list[Segments]:
        """Describe sources as `fit` would, so that a search over classifiers reads them once."""
        sources, like = listed(sources), None
        with suppress(LogcovError, NotFittedError):  # A model's view and version, if there is one.
            like = self._unchanged_model().descriptor
        described = describe_all(sources, self._settings(), self.n_jobs, self.memory, like=like)
        return [*identified(sources, described, self.n_jobs)]

    def evaluate(
        self, sources: Iterable[Source], labels: Iterable[Any], groups: Iterable[Any] | None = None
    ) -> Evaluation:
        """Measure these settings with whole groups held out. This recognizer is not changed."""
        evaluation = evaluate(sources, labels, groups, self._settings(), **self._options())
        for sentence in evaluation.skipped:
            warnings.warn(f"left out: {sentence}", stacklevel=2)
        return evaluation

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model to one file, whole or not at all."""
        self.model_ = model_file.save(self._model(), path)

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

    def _unchanged_model(self) -> Model:
        """Return the model, unless a keyword has been set that only `fit` would honour."""
        model, wanted = self._model(), self._settings()
        for name in ("thesis", *_SHARED):
            now, then = getattr(wanted, name), getattr(model.settings, name)
            # The model holds a background's pixels, and its file may be gone.
            if (now is None) != (then is None) or (name != "background" and now != then):
                raise LogcovError(f"{name} has changed since training: set it back, or call fit")
        return model

    def _adopt(self, model: Model, labels: object = None) -> Self:
        """Take on `model`, with classes of the array type of `labels` where that holds them."""
        plain = all(type(label) in (str, int, float, bool) for label in model.classes)
        classes = np.array(model.classes, None if plain else object)  # Enums stay themselves.
        dtype = getattr(labels, "dtype", None)
        if plain and isinstance(dtype, np.dtype) and dtype.kind in "iufO":
            typed = classes.astype(dtype)
            classes = typed if typed.tolist() == list(model.classes) else classes
        self.model_, self.classes_, self.kind_ = model, classes, model.descriptor.kind
        # scikit-learn's scorers refuse text among numbers. It marks its own outliers with -1.
        numbers = [label for label in model.classes if not isinstance(label, str)]
        self.no_motion_: Label = min(0, math.floor(min(numbers))) - 1 if numbers else NO_MOTION
        for note in model.notes:
            warnings.warn(note, stacklevel=3)
        return self

    def _predictions(self, sources: Iterable[Source]) -> list[Prediction]:
        model = self._model()
        described = model.describe_each(sources, self.n_jobs, self.memory)
        raise_failures(described)
        return [model.label(each, self.n_jobs) for each in cast(list[Segments], described)]


def load(path: str | PathLike[str], n_jobs: int | None = None) -> Recognizer:
    """Read a model that `Recognizer.save` or `logcov train` wrote."""
    model = model_file.load(path, n_jobs)
    preset = "thesis" if model.settings.thesis else "default"
    keywords = {name: getattr(model.settings, name) for name in _SHARED}
    return Recognizer(preset=preset, n_jobs=n_jobs, **keywords)._adopt(model)
