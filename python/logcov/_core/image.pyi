from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

MAX_SIDE: int
MAX_FACTOR: int

class Blindness:
    def __init__(self, masks: bool) -> None: ...
    def push(self, pixels: NDArray[np.uint8], times: NDArray[np.float64]) -> list[bool]: ...
    def push_planes(
        self,
        planes: Sequence[NDArray[np.uint8]],
        limited: Sequence[bool],
        times: NDArray[np.float64],
    ) -> list[bool]: ...

def shrink(pixels: NDArray[np.uint8], factor: int, limited: bool) -> NDArray[np.uint8]: ...
def resize(pixels: NDArray[np.uint8], width: int, height: int) -> NDArray[np.uint8]: ...
def luma(rgb: NDArray[np.uint8]) -> NDArray[np.uint8]: ...
