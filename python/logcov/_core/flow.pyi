import numpy as np
from numpy.typing import NDArray

_Floats = NDArray[np.float64]
_Segments = tuple[NDArray[np.int64], _Floats, _Floats, _Floats, _Floats]

LONGEST_GAP: float

class Describer:
    def __init__(self, length: int, step: int, extended: bool) -> None: ...
    def push(self, pixels: NDArray[np.uint8], times: _Floats, threads: int) -> _Segments: ...
    def close(self, end: float) -> _Segments: ...
    def settled(self) -> int: ...

class FramePicker:
    def picks(self, pixels: NDArray[np.uint8], times: _Floats) -> NDArray[np.bool_]: ...

def seen(
    pixels: NDArray[np.uint8], times: _Floats, extended: bool
) -> tuple[NDArray[np.bool_], NDArray[np.float32]]: ...
