"""Optical flow, as the describers see it."""

import numpy as np
from numpy.typing import NDArray

from logcov import _core

VERSION = 1
"""Raise it with any change to the flow or its features: stored covariances would not match."""

WORKING_PIXELS = 110_000
"""Larger frames are shrunk by a whole factor to at most this many pixels."""

LONGEST_INTERVAL = 1.04
"""Seconds. The core takes frames further apart for a break in the video."""


def seen(
    a: NDArray[np.uint8], b: NDArray[np.uint8], seconds: float, extended: bool
) -> tuple[NDArray[np.bool_], NDArray[np.float32]]:
    """Return the pixels of grey frame `a` that are selected, and their flow towards `b`.

    The flow is (height, width, 2), in pixels a tick, and zero at the other pixels.
    """
    return _core.flow.seen(np.stack([a, b]), np.array([0, seconds]), extended)
