import numpy as np
from numpy.typing import ArrayLike, NDArray

REACH: float

class ChangeFinder:
    def push(
        self, pixels: NDArray[np.uint8], times: ArrayLike
    ) -> tuple[float, float, float, float] | None: ...

def isolate(masks: NDArray[np.uint8], windows: NDArray[np.float32]) -> NDArray[np.uint8]: ...
