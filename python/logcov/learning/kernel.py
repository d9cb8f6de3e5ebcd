"""One block's classifier: ridge regression with a Gaussian kernel on log-covariance vectors.

The kernel is measured against a few hundred landmarks (Williams and Seeger, NIPS 2000), so the
cost of a segment does not grow with the training set. Every example also teaches its mirror image.
That splits the regression into two: one on the kernel's part that a mirror keeps, and one on the
part that it negates. The second is zero unless two classes are twins.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from logcov.embedding.embedding import Vectors, evenly, pieces
from logcov.geometry.checks import Floats
from logcov.geometry.products import rowwise_product
from logcov.learning.folds import NEVER_HELD_OUT
from logcov.learning.novelty import Remoteness, reach
from logcov.learning.training import Codes

LANDMARKS_A_CLASS, MOST_LANDMARKS = 8, 2000
"""Judgements, which bound the time and the memory that training takes."""
WIDTH, PENALTY = 4.0, 1e-4
"""The squared distance at which the kernel falls to 1/e, over the training set's variance, and the
ridge for weights that sum to 1. Chosen on the sets of docs/accuracy.md, where a narrower kernel or
a smaller ridge confused KTH's scarce classes."""
_KEPT_PIECES = 40
"""Of the kernel's table, between its two uses in a test. A judgement: about 50 MB."""


class Lessons(NamedTuple):
    """What each row of some vectors teaches. A row with no weight teaches nothing."""

    classes: Codes
    weights: Floats
    folds: Codes
    images: Codes
    """For each class, the class of its mirror image."""


class Options(NamedTuple):
    landmarks: int
    penalty: float = PENALTY
    neighbours: int = 0
    """See `Remoteness`."""
    dtype: type[np.floating] = np.float64
    least_reach: float = 0.0
    """A class's usual distance is taken to be at least this."""


class Opinion(NamedTuple):
    scores: Floats
    """(n, classes). Higher is better."""
    distances: Floats
    """(n,) from the nearest landmark, over what is usual for the best class."""


class Kernel:
    """With `test`, `held_out` is each row's opinion as if its fold had been left out."""

    def __init__(self, vectors: Vectors, lessons: Lessons, options: Options, test: bool) -> None:
        classes, weights, folds, images = lessons
        taught, weights = np.flatnonzero(weights), weights / weights.sum()
        by_class = taught[np.argsort(classes[taught], kind="stable")]
        count = np.clip(LANDMARKS_A_CLASS * len(images), options.landmarks, MOST_LANDMARKS)
        marks = by_class[evenly(weights[by_class], count)]
        self._landmarks = vectors[marks].astype(options.dtype)
        self._landmark_squares = self._landmarks.squares()
        self._parts = 2 if vectors.odd.size and (images != np.arange(len(images))).any() else 1
        centre = weights.astype(vectors.even.dtype) @ vectors.even
        self._width = WIDTH * max(float(weights @ vectors.squares() - centre @ centre), 1e-6)

        among = self._squared_distances(self._landmarks)
        self._remoteness = Remoteness(np.minimum(*among), folds[marks], options.neighbours)
        by_fold = {fold: taught[folds[taught] == fold] for fold in np.unique(folds[taught])}
        work = [(fold, rows) for fold, own in by_fold.items() for rows in pieces(own)]
        scores, distances = np.zeros((len(classes) * test, len(images))), np.zeros(len(classes))

        @lru_cache(_KEPT_PIECES * test)
        def table(piece: int) -> Floats:
            fold, rows = work[piece]
            squares = self._squared_distances(vectors[rows].astype(options.dtype))
            distances[rows] = self._remoteness(np.minimum(*squares), fold)
            return self._kernels(squares).astype(float, copy=False)

        # The diagonal is for repeated clips, whose landmarks coincide. It must outweigh rounding.
        least = max(1e-6, 1000 * float(np.finfo(options.dtype).eps))
        ridge = options.penalty * (self._kernels(among) + least * np.eye(len(marks)))
        solve = self._solver(lessons._replace(weights=weights), work, table, ridge, test)
        self._coefficients = np.concatenate(solve(None)).T.astype(options.dtype, order="C")
        usual = reach(distances[taught], classes[taught], len(images))
        self._reach = np.maximum(usual, options.least_reach)
        if test:
            without = {fold: solve(fold) for fold in by_fold if fold != NEVER_HELD_OUT}
            for piece, (fold, rows) in enumerate(work):
                if fold in without:
                    scores[rows] = (table(piece) @ without[fold]).sum(axis=0)
            self.held_out = Opinion(scores, distances / self._reach[scores.argmax(axis=1)])

    def __call__(self, vectors: Vectors) -> Opinion:
        """A row's opinion does not depend on the other rows, even in its rounding."""
        squares = self._squared_distances(vectors)
        scores = rowwise_product(np.concatenate(self._kernels(squares), axis=1), self._coefficients)
        distances = self._remoteness(np.minimum(*squares))
        return Opinion(scores, distances / self._reach[scores.argmax(axis=1)])

    def _solver(
        self,
        lessons: Lessons,
        work: list[tuple[int, Codes]],
        table: Callable[[int], Floats],
        ridge: Floats,
        test: bool,
    ) -> Callable[[int | None], Floats]:
        """Sum the normal equations. Return what solves them: in a `test`, without any one fold."""
        classes, weights, _, images = lessons
        own = np.eye(len(images))
        targets = np.array([(own + own[images]) / 2 - 1 / len(own), (own - own[images]) / 2])
        left, right = ridge, np.zeros((*ridge.shape[:2], len(own)))
        of_folds: dict[int | None, tuple[Floats, Floats]] = {}
        for piece, (fold, rows) in enumerate(work):
            roots = np.sqrt(weights[rows])[:, None]
            weighted = table(piece) * roots
            squares = np.array([part.T @ part for part in weighted])
            products = weighted.transpose(0, 2, 1) @ (targets[: self._parts, classes[rows]] * roots)
            left += squares
            right += products
            if test:
                so_far = of_folds.get(fold, (0, 0))
                of_folds[fold] = so_far[0] + squares, so_far[1] + products

        def solve(without: int | None) -> Floats:
            less = of_folds.get(without, (0, 0))
            return np.asarray(np.linalg.solve(left - less[0], right - less[1]), float)

        return solve

    def _squared_distances(self, vectors: Vectors) -> tuple[Floats, Floats]:
        """Return (vectors, landmarks) twice: to each landmark, and to its mirror image."""
        unturned = vectors.squares()[:, None] + self._landmark_squares
        unturned -= rowwise_product(2 * vectors.even, self._landmarks.even)
        if not vectors.odd.size:
            return (np.maximum(unturned, 0),) * 2
        agreement = rowwise_product(2 * vectors.odd, self._landmarks.odd)
        return np.maximum(unturned - agreement, 0), np.maximum(unturned + agreement, 0)

    def _kernels(self, squares: tuple[Floats, Floats]) -> Floats:
        plain, mirrored = (np.exp(each / -self._width) / 2 for each in squares)
        even = plain + mirrored
        return np.array([even, plain - mirrored]) if self._parts == 2 else even[None]
