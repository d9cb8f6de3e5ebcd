import numpy as np
from numpy.typing import NDArray

class Run:
    """The cells from `start` up to `end` have `state`. `mean` is the mean of their rows."""

    start: int
    end: int
    state: int
    mean: NDArray[np.float64]

class Smoother:
    def __init__(self, tolls: NDArray[np.float64], width: int, shortest: int, lag: int) -> None: ...
    def push(self, rows: NDArray[np.float64]) -> list[Run]: ...
    def open_runs(self, rows: NDArray[np.float64] = ..., /) -> list[Run]: ...
