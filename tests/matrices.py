"""Seeded matrices for the tests of the geometry."""

import numpy as np
from hypothesis import strategies as st

METRICS = ("riemann", "logeuclid", "euclid")
seeds = st.integers(0, 2**32 - 1)
# Around the lane counts, the two sizes with code of their own, and where the batches shorten.
SIZES = (1, 2, 3, 5, 12, 13, 26, 32, 33)
sizes = st.sampled_from(SIZES)


def covariances(seed, count, size, samples=None):
    """Sample covariances, which are singular if there are fewer `samples` than `size`."""
    points = np.random.default_rng(seed).normal(size=(count, size, samples or 2 * size + 2))
    return points @ points.swapaxes(1, 2) / points.shape[2]


def with_eigenvalues(seed, values):
    """A matrix for each row of `values`, with random eigenvectors."""
    values = np.atleast_2d(values)
    axes = np.linalg.qr(np.random.default_rng(seed).normal(size=values.shape + values.shape[1:])).Q
    return (axes * values[:, None]) @ axes.swapaxes(1, 2)


def units(seed, size, decades):
    """What a change of the features' units, by up to `decades` either way, multiplies by."""
    scales = 10.0 ** np.random.default_rng(seed).permutation(np.linspace(-decades, decades, size))
    return np.outer(scales, scales)


def labelled(seed, count, size, classes=3, samples=None):
    """Covariances of classes that differ in their correlations, the same for every seed."""
    codes = np.arange(count) % classes
    mixers = np.linalg.cholesky(with_eigenvalues(0, [np.geomspace(0.05, 20, size)] * classes))
    noise = covariances(seed, count, size, samples or 40 * size)
    return mixers[codes] @ noise @ mixers[codes].swapaxes(1, 2), codes
