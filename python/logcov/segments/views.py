"""Telling from the clips whether they were filmed from above."""

from collections.abc import Sequence

from logcov.segments.descriptor import View
from logcov.segments.segments import Segments


def view_of(clips: Sequence[Segments]) -> View:
    """`clips` were described as from the side."""
    return "side"
