"""The thesis's classifiers (step 4), and its two weak baselines. `KernelScorer` has each method."""

from functools import cached_property
from typing import Any

import numpy as np

from logcov.embedding.embedding import Embedding
from logcov.geometry.checks import Floats
from logcov.geometry.nearest import NearestSearch
from logcov.geometry.regulariser import Regulariser
from logcov.geometry.sparse import SparseCoder
from logcov.learning.scored import Scored
from logcov.learning.training import Codes, Training
from logcov.learning.weighing import Weighing
from logcov.segments.segments import Segments
from logcov.segments.settings import Settings

VALIDATION_SEGMENTS = 600
"""A judgement: enough to fit three numbers, and a sparse code is slow."""


class ThesisScorer:
    """Scores a class by its nearest segment, or by its sparse residual. It uses no mirror."""

    twins = doubts = ()

    def __init__(
        self, training: Training, folds: Codes, settings: Settings, n_jobs: int | None
    ) -> None:
        self._training, self._folds, self._settings = training, folds, settings
        self._classes, self._n_jobs, self._coder = training.classes, n_jobs, None
        self.blocks = [training.segments.descriptor.features]
        self.weighing = Weighing({self.blocks[0]: 1.0})
        self.still_classes = np.zeros(training.class_count, bool)
        self._metric = "riemann" if settings.metric == "auto" else settings.metric
        if settings.classifier_for(training.segments.descriptor) == "sparse":
            self._embed = Embedding(training.segments, form="plain", n_jobs=n_jobs)
            atoms = self._embed(training.segments, n_jobs).even
            self._coder = SparseCoder(atoms, self._classes, settings.epsilon)
        elif self._metric != "mean":
            _ = self._search  # Now, so that matrices which it refuses never make a model.

    @cached_property
    def rows(self) -> Codes:
        return self._training.sample(VALIDATION_SEGMENTS)

    def embedded(self, segments: Segments, n_jobs: int | None) -> Segments:
        return segments

    def score(self, segments: Any, n_jobs: int | None) -> Scored:
        if self._coder is not None:
            misses = self._coder.residuals(self._embed(segments, n_jobs).even, n_jobs)
        else:
            misses = self._nearest_in_each(segments, self._classes, n_jobs)
        return _scored(-misses, misses.min(axis=1), segments)

    def in_context(self, scored: Scored) -> Scored:
        return scored

    @cached_property
    def held_out(self) -> Scored:
        folds, count, n_jobs = self._folds, len(self.rows), self._n_jobs
        scores, novelty = np.zeros((count, self._training.class_count)), np.zeros(count)
        for fold in np.unique(folds[self.rows][folds[self.rows] >= 0]):
            rest = self._training.subset(np.flatnonzero(folds != fold))
            scorer = ThesisScorer(rest, folds[folds != fold], self._settings, n_jobs)
            held = folds[self.rows] == fold
            queries = self._training.segments[self.rows[held]]
            scored = scorer.score(queries, n_jobs)
            scores[held], novelty[held] = scored.scores, scored.novelty
        return _scored(scores, novelty, self._training.segments[self.rows])

    def clip_distances(
        self, segments: Segments, n_jobs: int | None = None, embedded: object = None
    ) -> Floats:
        nearest = self._nearest_in_each(segments, self._training.owners, n_jobs)
        return np.asarray(nearest.mean(axis=0))

    def opinions(self, segments: Segments, n_jobs: int | None) -> dict[str, tuple[float, int]]:
        votes, _ = self.ballots(self.score(segments, n_jobs).scores, segments.counts)
        return {segments.descriptor.features: (1.0, int(votes.sum(axis=0).argmax()))}

    def ballots(self, scores: Floats, counts: Floats) -> tuple[Floats, Floats]:
        # Far less than one vote, so that the scores only ever break a tie.
        relative = scores / np.maximum(np.abs(scores).max(axis=1, keepdims=True), 1e-300)
        votes = np.eye(scores.shape[1])[scores.argmax(axis=1)]
        return votes + 1e-7 * relative, np.ones(len(scores))

    def choices(self) -> list[str]:
        if self._coder is not None:
            return ["Segments are labelled by sparse linear approximation."]
        return [f"Segments are labelled by their nearest neighbour, with metric {self._metric}."]

    @cached_property
    def _search(self) -> tuple[Regulariser, NearestSearch]:
        covariances, n_jobs = self._training.segments.covariances, self._n_jobs
        regularise = Regulariser(covariances, n_jobs)
        return regularise, NearestSearch(regularise(covariances, n_jobs), self._metric, n_jobs)

    def _nearest_in_each(self, segments: Segments, sets: Codes, n_jobs: int | None) -> Floats:
        if self._metric != "mean":
            regularise, search = self._search
            return search.class_distances(regularise(segments.covariances, n_jobs), sets, n_jobs)
        nearest = np.full((len(segments), sets.max() + 1), np.inf)
        for row, mean in zip(nearest, segments.means, strict=True):
            np.minimum.at(row, sets, np.linalg.norm(self._training.segments.means - mean, axis=1))
        return nearest


def _scored(scores: Floats, novelty: Floats, of: Segments) -> Scored:
    return Scored.of_motion(scores, novelty, of.counts, of.changes, of.start)
