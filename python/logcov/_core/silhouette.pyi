from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

_Floats: TypeAlias = NDArray[np.float64]
_Described: TypeAlias = tuple[_Floats, _Floats, _Floats, _Floats, _Floats]

class Describer:
    """A `CoreDescriber`."""

    def __init__(self, length: int, step: int, centre: bool, version: int = 2) -> None: ...
    def push(
        self,
        pixels: NDArray[np.uint8],
        times: _Floats,
        threads: int,
        windows: NDArray[np.float32] | None = None,
    ) -> int: ...
    def close(self, end: float) -> int: ...
    def take(self, until: float) -> list[_Described]: ...
