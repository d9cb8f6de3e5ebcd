import numpy as np
from numpy.typing import NDArray

_Floats = NDArray[np.float64]
_Shot = tuple[float, NDArray[np.uint8]]
_Segments = tuple[_Floats, _Floats, _Floats, _Floats, _Floats]

LONGEST_GAP: float

class Describer:
    def __init__(
        self, length: int, step: int, extended: bool, top: bool = False, version: int = 2
    ) -> None: ...
    def push(
        self,
        pixels: NDArray[np.uint8],
        times: _Floats,
        threads: int,
        windows: NDArray[np.float32] | None = None,
    ) -> int: ...
    def close(self, end: float) -> int: ...
    def take(self, until: float) -> list[_Segments]: ...

class FrameChooser:
    def push(self, pixels: NDArray[np.uint8], times: _Floats) -> list[_Shot]: ...
    def close(self) -> list[_Shot]: ...

def seen(
    pixels: NDArray[np.uint8], times: _Floats, extended: bool
) -> tuple[NDArray[np.bool_], NDArray[np.float32]]: ...
