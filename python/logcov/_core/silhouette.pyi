from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

_Floats: TypeAlias = NDArray[np.float64]
_Described: TypeAlias = tuple[NDArray[np.int64], _Floats, _Floats, _Floats, _Floats]

class Describer:
    """`push` and `close` return start ticks, counts, changes, means and covariances."""

    def __init__(self, length: int, step: int, centre: bool, version: int = 2) -> None: ...
    def push(
        self,
        pixels: NDArray[np.uint8],
        times: _Floats,
        threads: int,
        windows: NDArray[np.float32] | None = None,
    ) -> _Described: ...
    def close(self, end: float) -> _Described: ...
    def settled(self) -> int: ...
