"""Segments as vectors in which the actor's size and place, and the features' units, are gone."""

from dataclasses import dataclass

import numpy as np

from logcov.geometry import spd
from logcov.geometry.checks import Floats
from logcov.geometry.matching import Regulariser
from logcov.learning.training import Codes, Training, evenly
from logcov.segments.segments import Segments

RIDGE = 0.05
"""Below this share of a feature's usual variance lies noise, which the logarithm would magnify."""
REFERENCE_SEGMENTS = 256


@dataclass(frozen=True)
class Vectors:
    """Tangent vectors, in two parts. A mirror keeps the `even` one and negates the `odd` one."""

    even: Floats
    odd: Floats

    def __getitem__(self, rows: Codes) -> "Vectors":
        return Vectors(self.even[rows], self.odd[rows])

    def squares(self) -> Floats:
        return np.asarray(np.square(self.even).sum(axis=1) + np.square(self.odd).sum(axis=1))

    def clip_means(self, owners: Codes) -> "Vectors":
        """Return each clip's mean. `owners` numbers the rows' clips, in order."""
        counts = np.bincount(owners)
        starts, parts = np.cumsum(counts) - counts, (self.even, self.odd)
        return Vectors(*(np.add.reduceat(part, starts) / counts[:, None] for part in parts))


class Embedding:
    """The logarithm of each segment's Gaussian, in the tangent space at the training set's mean.

    A Gaussian is the matrix [[C + m m', m], [m', 1]] (Calvo and Oller, 1990), so the mean feature
    vector m counts too.
    """

    def __init__(self, training: Training, n_jobs: int | None) -> None:
        typical = training.segments[evenly(training.weights, REFERENCE_SEGMENTS)]
        size = typical.means.shape[1]
        symmetry = typical.descriptor.lead
        self._powers = np.pad(np.array(symmetry.size_powers), (0, size - len(symmetry.size_powers)))
        # In this basis a mirror only changes signs.
        values, self._basis = np.linalg.eigh(symmetry.mirror())
        signs = np.append(np.sign(values), 1)
        keeps_sign = np.outer(signs, signs) > 0
        self._even = keeps_sign[np.triu_indices(size + 1)]

        # The origin and the reference are their own mirror images, or the parts would mix.
        self._origin = self._moments(typical)[0].mean(axis=0) * (values > 0)
        self._regulariser = Regulariser(n_jobs, ridge=RIDGE).fit(self._gaussians(typical))
        logs = spd.logm(self._standardised(typical, n_jobs), n_jobs=n_jobs)
        self._reference = spd.expm(logs.mean(axis=0) * keeps_sign, n_jobs=1)

    def __call__(self, segments: Segments, n_jobs: int | None) -> Vectors:
        vectors = spd.tangent(self._standardised(segments, n_jobs), self._reference, n_jobs=n_jobs)
        return Vectors(vectors.compress(self._even, axis=1), vectors.compress(~self._even, axis=1))

    def _moments(self, segments: Segments) -> tuple[Floats, Floats]:
        C = segments.covariances
        # The actor's extent: the spread in x and y, less the part that is travel along x.
        travel = C[:, 0, 2] ** 2 / (C[:, 2, 2] + 0.1)
        extent = np.sqrt(np.maximum(C[:, 0, 0] - travel + C[:, 1, 1], 1))
        scales = extent[:, None] ** -self._powers
        means = segments.means * scales
        means[:, :3] = 0
        scaled = C * scales[:, :, None] * scales[:, None, :]
        return np.einsum("ni,ij->nj", means, self._basis), self._basis.T @ scaled @ self._basis

    def _gaussians(self, segments: Segments) -> Floats:
        means, covariances = self._moments(segments)
        offsets = np.pad(means - self._origin, ((0, 0), (0, 1)), constant_values=1)
        gaussians: Floats = offsets[:, :, None] * offsets[:, None, :]
        gaussians[:, :-1, :-1] += covariances
        return gaussians

    def _standardised(self, segments: Segments, n_jobs: int | None) -> Floats:
        variances = self._regulariser.variances
        units = np.sqrt(np.where(variances > 0, variances, 1))
        regular = self._regulariser(self._gaussians(segments), n_jobs)
        return np.asarray(regular / np.outer(units, units))
