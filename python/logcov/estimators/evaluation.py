"""How well a model would do on people that it has not seen."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from logcov.base.errors import LogcovError
from logcov.base.labels import NO_MOTION
from logcov.base.threads import Progress
from logcov.bouts.scoring import Score
from logcov.estimators.agreement import scores_to_dict
from logcov.estimators.held_out import HeldOut, Recordings
from logcov.estimators.splits import Fold, caveats, split
from logcov.learning.examples import Example, Label, column, gather
from logcov.learning.model import Model
from logcov.segments.batch import Source, listed
from logcov.segments.segments import Segments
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
    timelines: list[HeldOut] = field(default_factory=list)
    """One for each recording, actor and group, if they were asked for."""

    @property
    def score(self) -> Score:
        """The timelines' scores, pooled."""
        return sum((each.score for each in self.timelines), Score())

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
        figures = {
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
                    "actor": outcome.example.segments.actor,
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
        scores = [
            ({"video": t.timeline.source, "actor": t.timeline.actor, "group": t.group}, t.score)
            for t in self.timelines
        ]
        return figures | ({"timelines": scores_to_dict(scores)} if scores else {})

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
    timelines: bool = False,
    n_jobs: int | None = None,
    fold_progress: Progress | None = None,
    **options: Any,
) -> Evaluation:
    """Hold out whole groups, or without them whole video files. Each clip is described once.

    `timelines` also scores the timeline of each held-out recording against its clips.
    `options` are those of `examples.gather`.
    """
    settings = Settings() if settings is None else settings
    if not isinstance(settings, Settings):
        raise LogcovError(f"settings must be a logcov.Settings, not {type(settings).__name__}")
    sources = listed(sources)
    labels = column("labels", labels, len(sources))
    groups = [None] * len(sources) if groups is None else column("groups", groups, len(sources))
    if timelines and any(isinstance(source, Segments) for source in sources):
        raise LogcovError("timelines need the recordings: give the clips, and not their Segments")
    found = gather(sources, labels, groups, settings, n_jobs=n_jobs, **options)
    settings, examples = found.settings, found.examples
    folds = split(examples)
    outcomes: dict[int, Outcome] = {}
    held_out: list[HeldOut] = []
    if timelines:
        how = {name: options.get(name) for name in ("memory", "progress")}
        whole = Recordings(
            sources, labels, groups, found, options.get("unmarked"), n_jobs=n_jobs, **how
        )
    for done, fold in enumerate(folds, 1):
        model = Model.from_examples([examples[i] for i in fold.training], settings, n_jobs=n_jobs)
        for index in fold.held:
            outcomes[index] = _test(model, fold, found.sources[index], examples[index], n_jobs)
        if timelines:
            held_out += whole.scored(model, fold.held, n_jobs)
        if fold_progress is not None:
            fold_progress(done, len(folds))
    ordered = [outcomes[index] for index in range(len(examples))]
    notes = [*caveats(examples, folds), *(whole.caveats(held_out) if timelines else ())]
    held_out.sort(key=lambda each: (str(each.group), each.timeline.name))
    return Evaluation(settings, ordered, len(folds), notes, found.skipped, held_out)


def _test(model: Model, fold: Fold, clip: Source, example: Example, n_jobs: int | None) -> Outcome:
    prediction, nearest = model.label(example.segments, n_jobs), None
    if prediction.label not in (NO_MOTION, example.label):
        of_class = model.judge.training.clip_classes == model.classes.index(prediction.label)
        distances = model.judge.scorer.clip_distances(example.segments, n_jobs)
        nearest = fold.training[int(np.where(of_class, distances, np.inf).argmin())]
    correct = prediction.segment_labels.count(example.label)
    return Outcome(clip, example, prediction.label, prediction.confidence, nearest, correct)
