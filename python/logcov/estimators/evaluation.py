"""How well a model would do on people that it has not seen."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from logcov.base.errors import LogcovError
from logcov.base.labels import NO_MOTION
from logcov.base.threads import Progress
from logcov.estimators.splits import Fold, caveats, split
from logcov.learning.examples import Example, Label, gather
from logcov.learning.model import Model
from logcov.segments.batch import Source
from logcov.segments.settings import Settings


@dataclass(frozen=True, eq=False)
class Outcome:
    """What a model that had not seen this clip's group made of it."""

    clip: Source
    example: Example
    predicted: Label
    confidence: float
    nearest: int | None
    """For a mistake: the place among the outcomes of the closest clip of the predicted class."""
    segments_correct: int

    @property
    def correct(self) -> bool:
        return self.predicted == self.example.label


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """Every clip's held-out outcome, in the order given, and the figures that follow."""

    settings: Settings
    outcomes: list[Outcome]
    folds: int
    notes: list[str]
    """Sentences on what may bias the figures."""
    skipped: list[str]

    @cached_property
    def classes(self) -> list[Label]:
        return sorted({outcome.example.label for outcome in self.outcomes})

    @property
    def grouped(self) -> bool:
        return all(outcome.example.group is not None for outcome in self.outcomes)

    @property
    def clips(self) -> int:
        return len(self.outcomes)

    @property
    def clips_correct(self) -> int:
        return sum(outcome.correct for outcome in self.outcomes)

    @property
    def segment_accuracy(self) -> float:
        correct = sum(outcome.segments_correct for outcome in self.outcomes)
        return correct / sum(len(outcome.example.segments) for outcome in self.outcomes)

    @property
    def confusion(self) -> NDArray[np.int64]:
        """Clips by true class (rows) and predicted class. `(no motion)` has no column."""
        place = {label: index for index, label in enumerate(self.classes)}
        counts = np.zeros((len(place), len(place)), np.int64)
        for outcome in self.outcomes:
            if outcome.predicted != NO_MOTION:
                counts[place[outcome.example.label], place[outcome.predicted]] += 1
        return counts

    @property
    def recall(self) -> dict[Label, float]:
        """The share of each class's clips that got its label."""
        marks = defaultdict(list)
        for outcome in self.outcomes:
            marks[outcome.example.label].append(outcome.correct)
        return {label: sum(marks[label]) / len(marks[label]) for label in self.classes}

    @property
    def mean_recall(self) -> float:
        return sum(self.recall.values()) / len(self.classes)

    def to_dict(self) -> dict[str, Any]:
        """Return the figures as plain values, for JSON."""
        descriptor = self.outcomes[0].example.segments.descriptor
        return {
            "clips": self.clips,
            "clips_correct": self.clips_correct,
            "clip_accuracy": self.clips_correct / self.clips,
            "segment_accuracy": self.segment_accuracy,
            "mean_recall": self.mean_recall,
            "recall": self.recall,
            "classes": self.classes,
            "confusion": self.confusion.tolist(),
            "kind": descriptor.kind,
            "features": descriptor.features,
            "grouped": self.grouped,
            "folds": self.folds,
            "notes": self.notes,
            "skipped": self.skipped,
            "predictions": [
                {
                    "source": outcome.example.source,
                    "start": outcome.example.start,
                    "end": outcome.example.end,
                    "group": outcome.example.group,
                    "label": outcome.example.label,
                    "predicted": outcome.predicted,
                    "confidence": outcome.confidence,
                }
                for outcome in self.outcomes
            ],
        }

    def _repr_html_(self) -> str:
        from logcov.report import evaluation_html

        return evaluation_html(self)

    def __repr__(self) -> str:
        return (
            f"<{self.clips_correct} of {self.clips} clips and "
            f"{self.segment_accuracy:.1%} of segments right>"
        )


def evaluate(
    sources: Iterable[Source],
    labels: Iterable[Any],
    groups: Iterable[Any] | None = None,
    settings: Settings | None = None,
    *,
    n_jobs: int | None = None,
    fold_progress: Progress | None = None,
    **options: Any,
) -> Evaluation:
    """Hold out whole groups, or without them whole video files. Each clip is described once.

    `options` are those of `examples.gather`.
    """
    settings = Settings() if settings is None else settings
    if not isinstance(settings, Settings):
        raise LogcovError(f"settings must be a logcov.Settings, not {type(settings).__name__}")
    found = gather(sources, labels, groups, settings, n_jobs=n_jobs, **options)
    settings, examples = found.settings, found.examples
    folds = split(examples)
    outcomes: dict[int, Outcome] = {}
    for done, fold in enumerate(folds, 1):
        model = Model.from_examples([examples[i] for i in fold.training], settings, n_jobs=n_jobs)
        for index in fold.held:
            outcomes[index] = _test(model, fold, found.sources[index], examples[index], n_jobs)
        if fold_progress is not None:
            fold_progress(done, len(folds))
    ordered = [outcomes[index] for index in range(len(examples))]
    return Evaluation(settings, ordered, len(folds), caveats(examples, folds), found.skipped)


def _test(model: Model, fold: Fold, clip: Source, example: Example, n_jobs: int | None) -> Outcome:
    prediction, nearest = model.label(example.segments, n_jobs), None
    if prediction.label not in (NO_MOTION, example.label):
        of_class = model.judge.training.clip_classes == model.classes.index(prediction.label)
        distances = model.judge.scorer.clip_distances(example.segments, n_jobs)
        nearest = fold.training[int(np.where(of_class, distances, np.inf).argmin())]
    correct = prediction.segment_labels.count(example.label)
    return Outcome(clip, example, prediction.label, prediction.confidence, nearest, correct)
