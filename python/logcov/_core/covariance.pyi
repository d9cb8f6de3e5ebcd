from typing import overload

import numpy as np
from numpy.typing import NDArray

def frame_times(first: int, last: int, rate: float, /) -> NDArray[np.float64]:
    """Return the seconds of the frames from `first` up to `last`."""

def spans(
    ticks: NDArray[np.float64], length: int, origin: float, /
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return the seconds at which segments start and end, with tick 0 at `origin`."""

def window_moments(
    samples: NDArray[np.float64],
    weights: NDArray[np.float64],
    first: NDArray[np.intp],
    last: NDArray[np.intp],
    /,
) -> NDArray[np.float64]: ...

class Sums:
    @overload
    def __init__(self, samples: NDArray[np.float64], /) -> None: ...
    @overload
    def __init__(
        self, count: float, mean: NDArray[np.float64], scatter: NDArray[np.float64], /
    ) -> None: ...
    def merge(self, other: Sums, /) -> None: ...
    def count(self) -> float: ...
    def mean(self) -> NDArray[np.float64]: ...
    def scatter(self) -> NDArray[np.float64]: ...
    def covariance(self) -> NDArray[np.float64]: ...
