"""Tests a scorer on its own training clips, and so turns its scores into confident verdicts."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from logcov.embedding.embedding import PIECE, Embedded, pieces
from logcov.geometry.checks import Floats
from logcov.learning import calibration, stillness
from logcov.learning.calibration import Calibration, log_probabilities
from logcov.learning.copies import find_originals
from logcov.learning.folds import NEVER_HELD_OUT, assign_folds
from logcov.learning.margins import margins
from logcov.learning.scored import Scored
from logcov.learning.scorer import KernelScorer
from logcov.learning.thesis import ThesisScorer
from logcov.learning.training import Codes, Training
from logcov.learning.twins import AS_IN_VERSION_1
from logcov.learning.weighing import Weighing
from logcov.segments.segments import Segments
from logcov.segments.settings import Settings


@dataclass(frozen=True)
class Assessment:
    """What each segment looks like."""

    scores: Floats
    """(n, classes). Higher is better."""
    log_probabilities: Floats
    strangeness: Floats
    """(n,). Above 1 is unlike any example."""
    still: NDArray[np.bool_]
    """(n,). True means no motion."""
    counts: Floats
    """(n,) selected pixels."""
    resting: NDArray[np.bool_]
    """(n,). True means that nothing moves, and the posture is that of a still class."""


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
        self._twins = AS_IN_VERSION_1 if stored and stored.version == 1 else settings.twins
        self._tested = not stored
        if settings.classifier_for(training.segments.descriptor) == "kernel":
            blocks = list(training.segments.blocks)
            weighing = Weighing.from_json(tuning or {}, blocks) if stored else None
            self.scorer = KernelScorer(
                training, self._folds, self._twins, weighing, not stored, n_jobs
            )
        else:
            self.scorer = ThesisScorer(training, self._folds, settings, n_jobs)
        self._still_below = stillness.least_change(training)
        self.calibration = stored or self.validation.calibration

    @property
    def tuning(self) -> dict[str, Any]:
        """What a model file keeps, so that loading it needs no validation."""
        weighing = asdict(self.scorer.weighing) if isinstance(self.scorer, KernelScorer) else {}
        return asdict(self.calibration) | weighing

    @cached_property
    def usual_counts(self) -> Floats:
        """The median of the pixels that move, in each class. It is 1 where none ever do."""
        counts, classes = self.training.segments.counts, self.training.classes
        own = (counts[(classes == c) & (counts > 0)] for c in range(self.training.class_count))
        return np.array([np.median(each) if len(each) else 1.0 for each in own])

    @cached_property
    def margins(self) -> NDArray[np.bool_]:
        return margins(self.training)

    def assess(self, segments: Segments | Embedded, n_jobs: int | None = None) -> Assessment:
        """Assess the segments of one clip, or of clips that follow one another."""
        return self.assessment(self.scorer.in_context(self.score(segments, n_jobs)))

    def score(self, segments: Segments | Embedded, n_jobs: int | None = None) -> Scored:
        """Score each segment on its own."""
        if not len(segments):
            none = np.zeros(0)
            return Scored.of_motion(np.zeros((0, self.training.class_count)), *[none] * 4)
        parts = (
            [segments[rows] for rows in pieces(np.arange(len(segments)))]
            if len(segments) > PIECE
            else [segments]
        )
        return Scored.join([self.scorer.score(part, n_jobs) for part in parts])

    def assessment(self, scored: Scored) -> Assessment:
        return Assessment(
            scored.scores,
            log_probabilities(scored.scores, self.calibration.segment_sharpness),
            scored.novelty / self.calibration.unknown_above,
            (~scored.moving | (scored.changes < self._still_below)) & ~scored.resting,
            scored.counts,
            scored.resting,
        )

    def verdict(self, assessment: Assessment, acts: bool = False) -> tuple[int | None, Floats]:
        """Return the clip's class, or None for no motion, and each class's probability.

        If the clip `acts`, its motion names it however long it rests.
        """
        rests, classes = assessment.resting, self.training.class_count
        moves = ~assessment.still & ~rests
        rows = rests if stillness.posture_decides(moves, rests, acts) else moves
        if not rows.any():
            return None, np.full(classes, 1 / classes)
        support = self._pool(assessment.scores[rows], assessment.counts[rows])
        return int(support.argmax()), self.probabilities(support)

    def probabilities(self, support: Floats) -> Floats:
        """Return the calibrated probabilities for a clip's pooled scores."""
        return np.exp(log_probabilities(support, self.calibration.clip_sharpness))

    @cached_property
    def validation(self) -> Validation:
        scorer, training = self.scorer, self.training
        if isinstance(scorer, KernelScorer) and not self._tested:
            scorer = KernelScorer(
                training, self._folds, self._twins, scorer.weighing, True, self._n_jobs
            )
        order = np.argsort(scorer.rows)
        order = order[self._folds[scorer.rows[order]] != NEVER_HELD_OUT]
        held, rows = scorer.held_out[order], scorer.rows[order]
        clips, firsts, owners = np.unique(
            training.owners[rows], return_index=True, return_inverse=True
        )
        if len(clips) == 0:
            return Validation(clips, held.scores, Calibration())

        parts = np.split(np.arange(len(rows)), firsts[1:])
        # The sample keeps unequal shares of the rows that move and of those that do not.
        fits = held.moving != stillness.still_clips(training)[clips][owners]
        deciding = [r[fits[r]] if fits[r].any() else r for r in parts]
        support = np.array([self._pool(held.scores[r], held.counts[r]) for r in deciding])
        truth, alike = training.clip_classes[clips], np.ones(len(clips))
        usual_novelty = [
            float(np.median(held.novelty[r])) for r in deciding if held.moving[r].all()
        ]
        fitted = Calibration(
            calibration.fit_sharpness(support, truth, alike, len(clips)),
            calibration.fit_sharpness(
                held.scores, truth[owners], 1 / np.bincount(owners)[owners], len(clips)
            ),
            calibration.fit_unknown_threshold(
                np.array(usual_novelty or [1.0]),
                len(np.unique(self.originals)) / training.class_count,
                len(np.unique(training.clip_groups[self.originals])),
            ),
        )
        folds = self._folds[rows]
        whole = np.array([folds[part[0]] == folds[part[-1]] for part in parts])
        return Validation(clips[whole], support[whole], fitted)

    def _pool(self, scores: Floats, counts: Floats) -> Floats:
        support, weights = self.scorer.ballots(scores, counts)
        return np.asarray(np.average(support, axis=0, weights=weights))
