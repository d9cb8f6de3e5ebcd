from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

STRONG: float

def threshold(contrast: float, noise: float) -> float: ...

class Scene:
    def __init__(
        self, picture: NDArray[np.uint8], ignored: NDArray[np.uint8], contrast: float, noise: float
    ) -> None: ...
    def bodies(
        self, frame: NDArray[np.uint8], least_area: int
    ) -> tuple[NDArray[np.int16], list[list[float]]] | None: ...

class Follower:
    def __init__(
        self, scene: Scene, factor: int, areas: Sequence[float], arriving: bool
    ) -> None: ...
    def push(
        self,
        planes: Sequence[NDArray[np.uint8]],
        limited: Sequence[bool],
        times: NDArray[np.float64],
    ) -> tuple[NDArray[np.float32], NDArray[np.uint8], float]: ...
