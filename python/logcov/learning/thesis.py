"""The thesis's classifiers (step 4), and its two weak baselines."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from logcov.geometry import spd
from logcov.geometry.checks import Floats
from logcov.geometry.matching import NearestSearch, Regulariser, SparseCoder
from logcov.learning.training import Codes, Training
from logcov.segments.segments import Segments

VALIDATION_SEGMENTS = 600


class ThesisScorer:
    """Scores a class by its nearest segment or, given `epsilon`, by its sparse residual."""

    def __init__(
        self,
        training: Training,
        folds: Codes,
        metric: str,
        epsilon: float | None,
        n_jobs: int | None,
    ) -> None:
        self._training, self._metric, self._epsilon = training, metric, epsilon
        self._classes, self._folds, self._n_jobs = training.classes, folds, n_jobs
        self._coder = None
        if epsilon is not None:
            self._coder = SparseCoder(training.segments.covariances, self._classes, epsilon, n_jobs)

    @cached_property
    def rows(self) -> Codes:
        return self._training.sample(VALIDATION_SEGMENTS)

    def score(self, segments: Segments, n_jobs: int | None) -> tuple[Floats, Floats]:
        if self._coder is not None:
            misses = self._coder.residuals(segments.covariances, n_jobs)
        else:
            misses = self._nearest_in_each(segments, self._classes, n_jobs)
        return -misses, misses.min(axis=1)

    def held_out(self, n_jobs: int | None) -> tuple[Floats, Floats]:
        folds, count = self._folds, len(self.rows)
        scores, novelty = np.zeros((count, self._training.class_count)), np.zeros(count)
        for fold in np.unique(folds[self.rows][folds[self.rows] >= 0]):
            rest = self._training.subset(np.flatnonzero(folds != fold))
            scorer = ThesisScorer(rest, folds[folds != fold], self._metric, self._epsilon, n_jobs)
            held = folds[self.rows] == fold
            queries = self._training.segments[self.rows[held]]
            scores[held], novelty[held] = scorer.score(queries, n_jobs)
        return scores, novelty

    def clip_distances(self, segments: Segments, n_jobs: int | None) -> Floats:
        nearest = self._nearest_in_each(segments, self._training.owners, n_jobs)
        return np.asarray(nearest.mean(axis=0))

    def embed(self, segments: Segments, n_jobs: int | None) -> Floats:
        regularise = Regulariser(n_jobs).fit(self._training.segments.covariances)
        return spd.tangent(regularise(segments.covariances), n_jobs=n_jobs)

    def choices(self, labels: Sequence[object]) -> list[str]:
        if self._coder is not None:
            return ["Segments are labelled by sparse linear approximation."]
        return [f"Segments are labelled by their nearest neighbour, with metric {self._metric}."]

    @cached_property
    def _search(self) -> NearestSearch:
        return NearestSearch(self._training.segments.covariances, self._metric, self._n_jobs)

    def _nearest_in_each(self, segments: Segments, sets: Codes, n_jobs: int | None) -> Floats:
        if self._metric != "mean":
            return self._search.class_distances(segments.covariances, sets, n_jobs)
        nearest = np.full((len(segments), sets.max() + 1), np.inf)
        for row, mean in zip(nearest, segments.means, strict=True):
            np.minimum.at(row, sets, np.linalg.norm(self._training.segments.means - mean, axis=1))
        return nearest
