"""Silhouettes from the footage of a fixed camera."""

from typing import TYPE_CHECKING, Any, Final

if TYPE_CHECKING:
    from logcov.actors.masks import MaskMaker

__all__ = ["MODE", "VERSION", "WORKING_PIXELS", "MaskMaker"]

VERSION = 1
"""Raise it with any change to the features or the masks: stored covariances would not match."""

MODE: Final = "colour"
"""How footage is read. Colour finds clothes that are as bright as the wall behind them."""

WORKING_PIXELS = 80_000
"""Larger footage is shrunk by a whole factor to at most this many pixels."""


def __getattr__(name: str) -> Any:
    """Load OpenCV only for footage: ready-made masks do not need it."""
    if name != "MaskMaker":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from logcov.actors.masks import MaskMaker

    return MaskMaker
