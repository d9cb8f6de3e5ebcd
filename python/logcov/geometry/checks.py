"""Checks on the numbers that users pass to the matrix functions."""

import math
from numbers import Real
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from logcov import _core
from logcov.base.errors import LogcovError

Floats: TypeAlias = NDArray[np.float64]

METRICS = ("riemann", "logeuclid", "euclid")
MAX_CLASSES = 10_000
"""A judgement: every query gets a score for each class, and training compares them in pairs."""


def as_real(values: ArrayLike, name: str) -> NDArray[np.generic]:
    """Return an array of real numbers. It is not copied, so its size can be refused at once."""
    try:
        array = np.asarray(values)
        if array.dtype == object:
            array = array.astype(np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise LogcovError(f"{name} must be an array of real numbers: {error}") from None
    if array.dtype.kind not in "biuf":
        raise LogcovError(f"{name} must be an array of real numbers, not of {array.dtype}")
    return array


def as_rows(values: ArrayLike, name: str) -> Floats:
    """Return (n, k) vectors. One vector alone gives n = 1."""
    array = as_real(values, name)
    if array.ndim not in (1, 2):
        raise LogcovError(f"{name} must have one vector in each row, not shape {array.shape}")
    return np.atleast_2d(array).astype(np.float64, copy=False)


def as_matrices(values: ArrayLike, name: str = "the matrices") -> Floats:
    """Return (n, d, d) matrices. One matrix alone gives n = 1. The core checks the entries."""
    array = as_real(values, name)
    if array.ndim not in (2, 3) or array.shape[-1] != array.shape[-2]:
        raise LogcovError(f"{name} must have shape (n, d, d), not {array.shape}")
    size, limit = array.shape[-1], _core.spd.MAX_SIZE
    if not 1 <= size <= limit:
        raise LogcovError(f"{name} must be from 1x1 to {limit}x{limit}, not {size}x{size}")
    return np.ascontiguousarray(array.reshape(-1, size, size), np.float64)


def checked_metric(metric: str) -> str:
    if not isinstance(metric, str) or metric not in METRICS:
        raise LogcovError(f"metric must be one of {', '.join(METRICS)}, not {metric!r}")
    return metric


def checked_epsilon(epsilon: float) -> float:
    if not isinstance(epsilon, Real) or not 0 <= epsilon < math.inf:
        raise LogcovError(f"epsilon must be a finite number, 0 or more, not {epsilon!r}")
    return float(epsilon)
