"""The ways in which one block's rows become tangent vectors. Each is fitted to typical rows."""

import numpy as np

from logcov.features.blocks import Block
from logcov.features.feature_set import FeatureSet
from logcov.geometry import spd
from logcov.geometry.checks import Floats
from logcov.geometry.regulariser import Regulariser

RIDGE = 0.05
"""Below this share of a feature's usual variance lies noise, which the logarithm would magnify.
Chosen on the sets of docs/accuracy.md."""
STRESS = 0.5
"""The spread of a stressed mean, over that of all the logarithm's entries together. Chosen on the
flies and the postures of docs/accuracy.md. Much more of it costs KTH's runs their rhythm."""
_SLIGHT = 0.1
"""A stressed mean that varies by less is not magnified further. A judgement."""


class CovarianceChart:
    """The logarithm of the covariance: as it is, or after whitening by the typical rows' mean."""

    def __init__(self, typical: Block, whiten: bool, n_jobs: int | None) -> None:
        self._regularise, reference = Regulariser(typical.covariances, n_jobs), None
        if whiten:
            regular = self._regularise(typical.covariances, n_jobs)
            reference = spd.mean(regular, "logeuclid", n_jobs=n_jobs)
        self._tangent = spd.TangentSpace(reference)
        self.even = np.ones(len(np.triu_indices(typical.means.shape[1])[0]), bool)

    def __call__(self, block: Block, n_jobs: int | None) -> Floats:
        return self._tangent(self._regularise(block.covariances, n_jobs), n_jobs)


class GaussianChart:
    """The whitened logarithm of the Gaussian, with the actor's size and place taken out.

    A Gaussian is the matrix [[C + m m', m], [m', 1]] (Calvo and Oller, 1990), so the mean feature
    vector m counts too. A mirror keeps the entries that are `even`, and negates the others.
    """

    def __init__(self, typical: Block, features: FeatureSet, top: bool, n_jobs: int | None) -> None:
        # From the side an actor travels along x, and its place in the view means nothing. From the
        # top it travels along y, and the place is that on its own body.
        self._way, self._unplaced = (1, [2]) if top else (0, [0, 1, 2])
        self._placed = features.placed
        powers = np.array(features.size_powers)
        self._powers = np.pad(powers, (0, features.size - len(powers)))
        # In this basis a mirror only changes signs.
        values, self._basis = np.linalg.eigh(features.mirror())
        signs = np.append(np.sign(values), 1)
        keeps_sign = np.outer(signs, signs) > 0
        self.even = keeps_sign[np.triu_indices(len(signs))]

        # The origin and the reference are their own mirror images, or the parts would mix.
        self._origin = self._moments(typical)[0].mean(axis=0) * (values > 0)
        self._regularise = Regulariser(self._gaussians(typical), n_jobs)
        self._ridge = np.diag(RIDGE * self._regularise.variances)
        self._units = self._regularise.units
        standardised = self._standardised(typical, n_jobs)
        logs = spd.logm(standardised, n_jobs=n_jobs)
        self._tangent = spd.TangentSpace(spd.expm(logs.mean(axis=0) * keeps_sign, n_jobs=1))

        self._stressed, self._stress = features.stressed, np.zeros(2)
        if features.stressed is not None:
            means = typical.means[:, features.stressed]
            variance = self._tangent(standardised, n_jobs).var(axis=0).sum()
            self._stress[:] = means.mean(), STRESS * np.sqrt(variance / (means.var() + _SLIGHT**2))
            self.even = np.append(self.even, True)

    def __call__(self, block: Block, n_jobs: int | None) -> Floats:
        vectors = self._tangent(self._standardised(block, n_jobs), n_jobs)
        if self._stressed is None:
            return vectors
        usual, scale = self._stress
        return np.column_stack([vectors, (block.means[:, self._stressed] - usual) * scale])

    def _moments(self, block: Block) -> tuple[Floats, Floats]:
        means, C = self._without_place(block) if self._placed else (block.means, block.covariances)
        return np.einsum("ni,ij->nj", means, self._basis), self._basis.T @ C @ self._basis

    def _without_place(self, block: Block) -> tuple[Floats, Floats]:
        C = block.covariances
        # The actor's extent: the spread in x and y, less the part that is travel. The
        # 0.1 and the 1 only keep a single frame, or a single pixel, from dividing by zero.
        travel = C[:, self._way, 2] ** 2 / (C[:, 2, 2] + 0.1)
        extent = np.sqrt(np.maximum(C[:, 0, 0] - travel + C[:, 1, 1], 1))
        scales = extent[:, None] ** -self._powers
        means = block.means * scales
        means[:, self._unplaced] = 0
        return means, C * scales[:, :, None] * scales[:, None, :]

    def _gaussians(self, block: Block) -> Floats:
        means, covariances = self._moments(block)
        offsets = np.ones((len(means), len(self._origin) + 1))
        offsets[:, :-1] = means - self._origin
        gaussians: Floats = offsets[:, :, None] * offsets[:, None, :]
        gaussians[:, :-1, :-1] += covariances
        return gaussians

    def _standardised(self, block: Block, n_jobs: int | None) -> Floats:
        return self._regularise(self._gaussians(block) + self._ridge, n_jobs) / self._units
