from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

_Window = tuple[int, int, int, int, int]

class Length:
    def update(self, box: Sequence[float], seconds: float) -> float: ...
    @property
    def factor(self) -> int: ...

class Framer:
    def __init__(
        self, own: int, region: Sequence[int], view: Sequence[int], shrinks: bool
    ) -> None: ...
    def push(
        self, times: ArrayLike, boxes: ArrayLike, headings: ArrayLike, states: ArrayLike
    ) -> list[tuple[int, int, _Window, NDArray[np.float32]]]: ...
    def hidden(self, start: float, end: float) -> float: ...

class Zoom:
    def __init__(self, size: Sequence[int]) -> None: ...
    def push(self, pixels: NDArray[np.uint8], time: float) -> _Window | None: ...
    def shrink(
        self,
        planes: Sequence[NDArray[np.uint8]],
        limited: Sequence[bool],
        times: Sequence[float],
        factor: int,
    ) -> tuple[NDArray[np.uint8], list[_Window | None]]: ...

def gather(
    planes: Sequence[NDArray[np.uint8]], limited: Sequence[bool], factor: int
) -> NDArray[np.uint8]: ...
def isolate(masks: NDArray[np.uint8], windows: NDArray[np.float32]) -> NDArray[np.uint8]: ...
