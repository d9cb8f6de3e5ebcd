"""Tests a scorer on its own training clips, and so turns its scores into confident verdicts."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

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
from logcov.learning.twins import AS_IN_VERSION_1
from logcov.segments.segments import Segments
from logcov.segments.settings import Settings

BLOCK = 1024
"""Segments scored at once. A judgement that bounds the memory, and the wait for Ctrl-C."""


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
    """`scorer` scores segments (step 4). The judge labels clips, and says how sure it is (5)."""

    scorer: KernelScorer | ThesisScorer

    def __init__(
        self,
        training: Training,
        settings: Settings,
        tuning: dict[str, Any] | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.training, self._n_jobs = training, n_jobs
        self.originals = find_originals(training)
        self._folds = assign_folds(training, self.originals)
        stored = Calibration.from_json(tuning or {})
        if settings.classifier_for(training.segments.descriptor) == "kernel":
            twins = AS_IN_VERSION_1 if stored and stored.version == 1 else settings.twins
            self.scorer = KernelScorer(training, self._folds, twins, n_jobs)
        else:
            self.scorer = ThesisScorer(training, self._folds, settings, n_jobs)
        self._still_below = _stillness_threshold(training)
        self.calibration = stored or self.validation.calibration

    @property
    def tuning(self) -> dict[str, Any]:
        """What a model file keeps, so that loading it needs no validation."""
        return asdict(self.calibration)

    def assess(self, segments: Segments, n_jobs: int | None = None) -> Assessment:
        count = len(segments)
        scores, novelty = np.empty((count, self.training.class_count)), np.empty(count)
        for first in range(0, count, BLOCK):
            rows = slice(first, first + BLOCK)
            scores[rows], novelty[rows] = self.scorer.score(segments[rows], n_jobs)
        return self.assessment(scores, novelty, segments.changes, segments.counts)

    def assessment(
        self, scores: Floats, novelty: Floats, changes: Floats, counts: Floats
    ) -> Assessment:
        return Assessment(
            scores,
            log_probabilities(scores, self.calibration.segment_sharpness),
            novelty / self.calibration.unknown_above,
            changes < self._still_below,
            counts,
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

    @cached_property
    def validation(self) -> Validation:
        scores, novelty = self.scorer.held_out(self._n_jobs)
        tested = self._folds[self.scorer.rows] != NEVER_HELD_OUT
        scores, novelty = scores[tested], novelty[tested]
        held = self.training.subset(self.scorer.rows[tested])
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
        folds = self._folds[self.scorer.rows[tested]]
        whole = np.array([folds[rows[0]] == folds[rows[-1]] for rows in parts])
        return Validation(clips[whole], support[whole], fitted)

    def _pool(self, scores: Floats, counts: Floats) -> Floats:
        support, weights = self.scorer.ballots(scores, counts)
        return np.asarray(np.average(support, axis=0, weights=weights))


def _stillness_threshold(training: Training) -> float:
    """A segment is still if it changes far less than the calmest class, which may be 0."""
    changes, classes = training.segments.changes, training.classes
    return (
        float(min(np.median(changes[classes == c]) for c in range(training.class_count)))
        * training.segments.descriptor.lead.still_share
    )
