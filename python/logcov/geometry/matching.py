"""Goes once the model's loader imports `geometry.regulariser`."""

from logcov.geometry import regulariser
from logcov.geometry.checks import Floats


class Regulariser:
    def __init__(self, n_jobs: int) -> None:
        self._n_jobs = n_jobs

    def fit(self, covariances: Floats) -> regulariser.Regulariser:
        return regulariser.Regulariser(covariances, self._n_jobs)
