"""Turns scores into probabilities and novelty into strangeness, from held-out training clips."""

import math
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from logcov.base.errors import LogcovError
from logcov.geometry.checks import Floats
from logcov.learning.training import Codes

VERSION = 2
"""Raise it when scores or novelty change. Version 1 differs only in how twins are found."""

KNOWN_SHARE = 0.95
"""The share of held-out clips that the unknown threshold passes. The customary 5% of alarms."""
FEW_CLIPS_MARGIN, FEW_GROUPS_MARGIN = 1.5, 0.5
"""Few clips, or few groups, show little of how an action varies. A judgement."""


@dataclass(frozen=True)
class Calibration:
    """The defaults are for a training set that is too small to hold anything out."""

    clip_sharpness: float = 1.0
    segment_sharpness: float = 1.0
    unknown_above: float = 1e300
    version: int = VERSION

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Calibration | None":
        """Return None if `stored` is for the scores of an unknown version, or is empty."""
        if stored.get("version") not in (1, VERSION):
            return None
        values: list[Any] = [stored.get(field.name) for field in fields(cls)[:-1]]
        if not all(isinstance(value, float) and 1e-300 <= value <= 1e300 for value in values):
            raise LogcovError("its calibration is not valid")
        return replace(cls(*values), version=int(stored["version"]))


def log_probabilities(scores: Floats, sharpness: float) -> Floats:
    with np.errstate(over="ignore"):
        behind = np.maximum(sharpness * (scores - scores.max(axis=-1, keepdims=True)), -700)
    return np.asarray(behind - np.log(np.exp(behind).sum(axis=-1, keepdims=True)))


def fit_sharpness(scores: Floats, classes: Codes, weights: Floats, clips: int) -> float:
    """Return the sharpness at which the best class's mean probability is how often it is right.

    That frequency is Laplace's, over `clips` trials: a few successes do not make a certainty.
    """
    right = np.average(scores.argmax(axis=1) == classes, weights=weights)
    target = (clips * right + 1) / (clips + 2)
    scale = -math.log(max(float(np.ptp(scores, axis=1).mean()), 1e-200))
    low, high = scale - 2, scale + 8
    for _ in range(20):
        middle = (low + high) / 2
        claimed = np.exp(log_probabilities(scores, math.exp(middle)).max(axis=1))
        too_sure = np.average(claimed, weights=weights) > target
        low, high = (low, middle) if too_sure else (middle, high)
    return math.exp(low)


def fit_unknown_threshold(clip_novelty: Floats, clips_a_class: float, groups: int) -> float:
    margin = 1 + FEW_CLIPS_MARGIN / clips_a_class**2 + FEW_GROUPS_MARGIN / groups**2
    return max(margin * float(np.quantile(clip_novelty, KNOWN_SHARE)), 1e-6)
