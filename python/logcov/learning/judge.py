"""Scores segments (step 4), and gives the clip its label (step 5) and its confidence."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from logcov.geometry.checks import Floats
from logcov.learning import calibration
from logcov.learning.calibration import Calibration, log_probabilities
from logcov.learning.copies import find_originals
from logcov.learning.folds import NEVER_HELD_OUT, assign_folds
from logcov.learning.kernel import KernelScorer
from logcov.learning.thesis import ThesisScorer
from logcov.learning.training import Codes, Training
from logcov.segments.segments import Segments
from logcov.segments.settings import Settings

BLOCK = 1024
"""Segments scored at once. It bounds the memory, and the wait for Ctrl-C."""


class Scorer(Protocol):
    @property
    def rows(self) -> Codes:
        """The training segments that `held_out` scores."""

    def score(self, segments: Segments, n_jobs: int | None) -> tuple[Floats, Floats]:
        """Return each class's score, where higher is better, and each segment's novelty."""

    def held_out(self, n_jobs: int | None) -> tuple[Floats, Floats]:
        """Score each of `rows` as if its fold had been left out of training."""

    def clip_distances(self, segments: Segments, n_jobs: int | None) -> Floats: ...
    def embed(self, segments: Segments, n_jobs: int | None) -> Floats: ...
    def choices(self, labels: Sequence[object]) -> list[str]: ...


@dataclass(frozen=True)
class Assessment:
    """What each segment looks like, on its own."""

    scores: Floats
    """(n, classes). Higher is better."""
    log_probabilities: Floats
    strangeness: Floats
    """(n,). Above 1 is unlike any example."""
    still: NDArray[np.bool_]
    """(n,). True means no motion."""
    counts: Floats
    """(n,) selected pixels."""


@dataclass(frozen=True)
class Validation:
    """How the training clips fared when they were held out."""

    clips: Codes
    """Those that were held out whole."""
    support: Floats
    """(clips, classes), pooled over each clip's segments."""
    calibration: Calibration


class Judge:
    def __init__(
        self, training: Training, settings: Settings, stored: dict[str, Any], n_jobs: int | None
    ) -> None:
        self.training, self._n_jobs = training, n_jobs
        self.originals = find_originals(training)
        self._folds = assign_folds(training, self.originals)
        self._scorer = _scorer(training, self._folds, settings, n_jobs)
        self._votes = isinstance(self._scorer, ThesisScorer)
        self._still_below = _stillness_threshold(training)
        self.calibration = Calibration.from_json(stored) or self.validation.calibration

    @property
    def tuning(self) -> dict[str, Any]:
        """What a model file keeps, so that loading it needs no validation."""
        return self.calibration.to_json()

    def assess(self, segments: Segments, n_jobs: int | None = None) -> Assessment:
        count = len(segments)
        scores, novelty = np.empty((count, self.training.class_count)), np.empty(count)
        for first in range(0, count, BLOCK):
            rows = slice(first, first + BLOCK)
            scores[rows], novelty[rows] = self._scorer.score(segments[rows], n_jobs)
        return Assessment(
            scores,
            log_probabilities(scores, self.calibration.segment_sharpness),
            novelty / self.calibration.unknown_above,
            segments.changes < self._still_below,
            segments.counts,
        )

    def verdict(self, assessment: Assessment) -> tuple[int | None, Floats]:
        """Return the clip's class, or None for no motion, and each class's probability."""
        moving, classes = ~assessment.still, self.training.class_count
        if not moving.any():
            return None, np.full(classes, 1 / classes)
        support = self._pool(assessment.scores[moving], assessment.counts[moving])
        return int(support.argmax()), self.probabilities(support)

    def probabilities(self, support: Floats) -> Floats:
        """Return the calibrated probabilities for a clip's pooled scores."""
        return np.exp(log_probabilities(support, self.calibration.clip_sharpness))

    def distances(self, segments: Segments, n_jobs: int | None = None) -> Floats:
        """Return the distance from `segments` to each training clip."""
        return self._scorer.clip_distances(segments, n_jobs)

    def embed(self, segments: Segments) -> Floats:
        return self._scorer.embed(segments, self._n_jobs)

    def choices(self, labels: Sequence[object]) -> list[str]:
        """Return sentences on the classifier, and on what it chose from the training clips."""
        return self._scorer.choices(labels)

    @cached_property
    def validation(self) -> Validation:
        scores, novelty = self._scorer.held_out(self._n_jobs)
        tested = self._folds[self._scorer.rows] != NEVER_HELD_OUT
        scores, novelty = scores[tested], novelty[tested]
        held = self.training.subset(self._scorer.rows[tested])
        clips = np.unique(held.owners)
        if len(clips) == 0:
            return Validation(clips, scores, Calibration())

        parts = [rows for rows in held.rows_of_clips() if len(rows)]
        support = np.array([self._pool(scores[r], held.segments.counts[r]) for r in parts])
        truth, alike = held.clip_classes[clips], np.ones(len(clips))
        shares = 1 / np.bincount(held.owners)[held.owners]
        usual_novelty = np.array([np.median(novelty[rows]) for rows in parts])
        fitted = Calibration(
            calibration.fit_sharpness(support, truth, alike, len(clips)),
            calibration.fit_sharpness(scores, held.classes, shares, len(clips)),
            calibration.fit_unknown_threshold(
                usual_novelty,
                len(np.unique(self.originals)) / held.class_count,
                len(np.unique(held.clip_groups[self.originals])),
            ),
        )
        folds = self._folds[self._scorer.rows[tested]]
        whole = np.array([folds[rows[0]] == folds[rows[-1]] for rows in parts])
        return Validation(clips[whole], support[whole], fitted)

    def ballots(self, scores: Floats, counts: Floats) -> tuple[Floats, Floats]:
        """Return each segment's support for the classes, and its weight in the mean support."""
        if not self._votes:
            return scores, np.sqrt(counts)  # A segment in which little moves says little.
        # Far less than one vote, so that the scores only ever break a tie.
        relative = scores / np.maximum(np.abs(scores).max(axis=1, keepdims=True), 1e-300)
        votes = np.eye(scores.shape[1])[scores.argmax(axis=1)]
        return votes + 1e-7 * relative, np.ones(len(scores))

    def _pool(self, scores: Floats, counts: Floats) -> Floats:
        support, weights = self.ballots(scores, counts)
        return np.asarray(np.average(support, axis=0, weights=weights))


def learn(
    clips: Sequence[Segments],
    classes: Codes,
    groups: Codes,
    settings: Settings,
    *,
    tuning: dict[str, Any] | None = None,
    n_jobs: int | None = None,
) -> Judge:
    """Return the judge for clips whose classes and groups are numbered from 0."""
    return Judge(Training.of(clips, classes, groups), settings, tuning or {}, n_jobs)


def _stillness_threshold(training: Training) -> float:
    """A segment is still if it changes far less than the calmest class, which may be 0."""
    changes, classes = training.segments.changes, training.classes
    return (
        float(min(np.median(changes[classes == c]) for c in range(training.class_count)))
        * training.segments.descriptor.lead.still_share
    )


def _scorer(training: Training, folds: Codes, settings: Settings, n_jobs: int | None) -> Scorer:
    classifier = settings.classifier
    if classifier == "auto" and settings.metric != "auto":
        classifier = "nearest"
    elif classifier == "auto" and settings.thesis:
        classifier = training.segments.descriptor.lead.thesis_classifier
    if classifier in ("auto", "kernel"):
        return KernelScorer(training, folds, n_jobs)
    metric = "riemann" if settings.metric == "auto" else settings.metric
    return ThesisScorer(
        training, folds, metric, settings.epsilon if classifier == "sparse" else None, n_jobs
    )
