from typing import Any

import numpy as np
from numpy.typing import NDArray

_Segments = tuple[NDArray[Any], ...]

class Describer:
    def __init__(
        self,
        length: int,
        step: int,
        posture: bool,
        travel: bool,
        top: bool,
        others: NDArray[np.uint8] | None = None,
    ) -> None: ...
    def push(
        self,
        pixels: NDArray[np.uint8],
        times: NDArray[np.float64],
        threads: int,
        windows: NDArray[np.float32] | None = None,
    ) -> int: ...
    def close(self, end: float) -> int: ...
    def take(self, until: float) -> list[_Segments]: ...

class Finder:
    def find(
        self,
        pixels: NDArray[np.uint8],
        seconds: float,
        windows: NDArray[np.float32] | None = None,
    ) -> NDArray[np.float32]: ...
