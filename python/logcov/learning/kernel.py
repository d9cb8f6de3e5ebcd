"""The default classifier: ridge regression with a Gaussian kernel on log-covariance vectors.

The kernel is measured against a few hundred landmarks (Williams and Seeger, NIPS 2000), so the
cost of a segment does not grow with the training set. Every example also teaches its mirror image.
That splits the regression into two: one on the kernel's part that a mirror keeps, and one on the
part that it negates. The second is zero unless two classes are twins.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from logcov.base.threads import one_blas_thread
from logcov.embedding.embedding import Embedding, Vectors, evenly
from logcov.geometry.checks import Floats
from logcov.learning.ridge import Regression
from logcov.learning.training import Codes, Training
from logcov.learning.twins import Twins, doubtful_twins, mirror_classes
from logcov.segments.segments import Segments

MOST_SEGMENTS = 8000
LANDMARKS, LANDMARKS_A_CLASS, MOST_LANDMARKS = 600, 8, 2000
"""Judgements, which bound the time and the memory that training takes."""
QUICK_LANDMARKS = 250
"""For an index's vectors, which are learnt from between two key presses. A judgement."""
WIDTH = 4.0
"""The squared distance at which the kernel falls to 1/e, over the training set's variance.
Chosen on the sets of docs/accuracy.md, where a narrower one confused KTH's scarce classes."""

# Novelty. These were tuned on the Weizmann clips with one class left out (docs/accuracy.md).
LEAST_MISFIT = 0.15
"""Far from every example, scores can still be a pure class's by chance."""
LEAST_DISTANCE, LEAST_HELD_OUT_MISFIT = 1.0, 0.35
"""A held-out segment counts as this far from the examples, and from a pure class, at least.
Otherwise an easy set would learn an unknown threshold that the slightest difference crosses."""
SHARED_REACH = 0.2
"""How far a class's usual distance is drawn towards that of all classes."""

# BLAS would start threads of its own, and rounds a row differently in each size of batch.
_rowwise_product = partial(np.einsum, "ik,kj->ij")


class KernelScorer:
    def __init__(self, training: Training, folds: Codes, twins: Twins, n_jobs: int | None) -> None:
        self.rows = training.sample(MOST_SEGMENTS)
        self._folds = folds[self.rows]
        sample = training.subset(self.rows)
        self._classes, self._weights = sample.classes, sample.weights
        if sample.vectors is None:
            self._embed = Embedding(sample.segments, sample.weights, n_jobs=n_jobs)
        self._vectors = sample.vectors or self._embed(sample.segments, n_jobs)
        self._clips = self._vectors.clip_means(sample.owners)
        self._clip_classes = sample.clip_classes

        least = QUICK_LANDMARKS if sample.vectors else LANDMARKS
        count = np.clip(LANDMARKS_A_CLASS * sample.class_count, least, MOST_LANDMARKS)
        by_class = np.argsort(self._classes, kind="stable")
        self._landmark_rows = by_class[evenly(self._weights[by_class], count)]
        self._landmarks = self._vectors[self._landmark_rows]
        self._landmark_squares = self._landmarks.squares()
        with one_blas_thread():
            centre = self._weights @ self._vectors.even
            variance = self._weights @ self._vectors.squares() - centre @ centre
            self._width = WIDTH * max(float(variance), 1e-6)
            self._images = mirror_classes(self._vectors, sample, twins)
            labels = training.labels
            self.twins = [(labels[a], labels[b]) for a, b in enumerate(self._images) if a < b]
            doubts = doubtful_twins(self._vectors, sample) if twins == "auto" else []
            self.doubts = [(a, b) for a, b in doubts if (self._images[[a, b]] == (a, b)).all()]
            squares = self._squared_distances(self._vectors, np.matmul)
            self._coefficients = [part.solve() for part in self._regressions(squares)]
        self._nearest = self._nearest_elsewhere(squares)
        self._reach = self._reach_of_classes()

    def score(self, segments: Segments, n_jobs: int | None) -> tuple[Floats, Floats]:
        """Return each class's score, where higher is better, and each segment's novelty."""
        return self.score_vectors(self._embed(segments, n_jobs), _rowwise_product)

    def score_vectors(
        self, vectors: Vectors, product: Callable[..., Floats] = np.matmul
    ) -> tuple[Floats, Floats]:
        squares = self._squared_distances(vectors, product)
        parts = zip(self._kernels(squares), self._coefficients, strict=True)
        scores = np.sum([product(kernel, weights) for kernel, weights in parts], axis=0)
        return scores, self._novelty(scores, np.sqrt(squares.min(axis=(0, 2))), LEAST_MISFIT)

    def held_out(self, n_jobs: int | None) -> tuple[Floats, Floats]:
        """Score the training segments `rows`, each as if its fold had been left out."""
        scores = np.zeros((len(self.rows), len(self._images)))
        with one_blas_thread():
            # Made again, because a model should not carry these large tables.
            parts = self._regressions(self._squared_distances(self._vectors, np.matmul))
            for fold in np.unique(self._folds[self._folds >= 0]):
                held = self._folds == fold
                scores[held] = sum(part.predict_without(held) for part in parts)
        return scores, self._novelty(scores, self._nearest, LEAST_HELD_OUT_MISFIT)

    def clip_distances(self, segments: Segments, n_jobs: int | None = None) -> Floats:
        """Return the distance from `segments` to each training clip."""
        mean = self._embed(segments, n_jobs).clip_means(np.zeros(len(segments), np.intp))
        plain = np.square(self._clips.odd - mean.odd).sum(axis=1)
        mirrored = np.square(self._clips.odd + mean.odd).sum(axis=1)
        mirrored[self._images[self._clip_classes] != self._clip_classes] = np.inf
        even = np.square(self._clips.even - mean.even).sum(axis=1)
        return np.asarray(np.sqrt(even + np.minimum(plain, mirrored)))

    def ballots(self, scores: Floats, counts: Floats) -> tuple[Floats, Floats]:
        """Return each segment's support for the classes, and its weight in the mean support."""
        return scores, np.sqrt(np.maximum(counts, 1))  # Where little moves, little is said.

    def choices(self) -> list[str]:
        """Return sentences on the classifier, and on what it chose from the training clips."""
        twins = [f"{a} and {b}" for a, b in self.twins]
        but = f", except that these are each other's: {'; '.join(twins)}" if twins else ""
        return [
            "Segments are scored by kernel regression on their log-covariances.",
            f"Each class includes its own mirror image{but}.",
        ]

    def _squared_distances(self, vectors: Vectors, product: Callable[..., Floats]) -> Floats:
        """Return (2, vectors, landmarks): to each landmark, and to its mirror image."""
        unturned = vectors.squares()[:, None] + self._landmark_squares
        unturned -= 2 * product(vectors.even, self._landmarks.even.T)
        agreement = 2 * product(vectors.odd, self._landmarks.odd.T)
        return np.maximum([unturned - agreement, unturned + agreement], 0)

    def _kernels(self, squares: Floats) -> list[Floats]:
        plain, mirrored = np.exp(squares / -self._width) / 2
        return [plain + mirrored, plain - mirrored] if self.twins else [plain + mirrored]

    def _nearest_elsewhere(self, squares: Floats) -> Floats:
        """Return each training segment's distance from the nearest landmark of another fold."""
        elsewhere = self._folds[:, None] != self._folds[self._landmark_rows]
        nearest = np.sqrt(squares.min(axis=(0, 2), where=elsewhere, initial=1e12))
        return np.asarray(np.maximum(nearest, LEAST_DISTANCE))

    def _reach_of_classes(self) -> Floats:
        """Return how far a new example of each class usually lies from the known ones."""
        usual = np.array(
            [np.median(self._nearest[self._classes == c]) for c in range(len(self._images))]
        )
        return np.asarray((1 - SHARED_REACH) * usual + SHARED_REACH * usual.mean())

    def _novelty(self, scores: Floats, nearest: Floats, least_misfit: float) -> Floats:
        """Motion is new if it is far from every example, and its scores are no one class's."""
        best, classes = scores.argmax(axis=1), scores.shape[1]
        pure = (np.arange(classes) == best[:, None]) - 1 / classes
        misfit = np.maximum(np.linalg.norm(scores - pure, axis=1), least_misfit)
        return np.asarray(nearest / self._reach[best] * np.sqrt(misfit))

    def _regressions(self, squares: Floats) -> list[Regression]:
        identity = np.eye(len(self._images))
        own, image = identity[self._classes], identity[self._images[self._classes]]
        targets = (own + image) / 2 - 1 / len(identity), (own - image) / 2
        return [
            Regression(kernel, kernel[self._landmark_rows], target, self._weights)
            for kernel, target in zip(self._kernels(squares), targets, strict=False)
        ]
