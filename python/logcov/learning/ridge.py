"""Weighted ridge regression on a kernel's values at landmarks."""

import numpy as np
from numpy.typing import NDArray

from logcov.geometry.checks import Floats

PENALTY = 1e-4
"""For weights that sum to 1. Chosen on the sets of docs/accuracy.md."""


class Regression:
    """The normal equations of one weighted kernel ridge regression."""

    def __init__(self, kernel: Floats, among_landmarks: Floats, targets: Floats, weights: Floats):
        self._kernel, self._roots = kernel, np.sqrt(weights)[:, None]
        self._targets = targets * self._roots
        weighted = kernel * self._roots
        # The tiny diagonal is for repeated clips, whose landmarks coincide.
        penalty = PENALTY * (among_landmarks + 1e-6 * np.eye(len(among_landmarks)))
        self._left, self._right = weighted.T @ weighted + penalty, weighted.T @ self._targets

    def solve(self) -> Floats:
        return np.asfortranarray(np.linalg.solve(self._left, self._right))

    def predict_without(self, held: NDArray[np.bool_]) -> Floats:
        weighted = self._kernel[held] * self._roots[held]
        left = self._left - weighted.T @ weighted
        right = self._right - weighted.T @ self._targets[held]
        return np.asarray(self._kernel[held] @ np.linalg.solve(left, right))
