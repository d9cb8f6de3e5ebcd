"""The method's unit of time, and checks on the times that users give."""

from numbers import Real
from typing import TypeAlias

Span: TypeAlias = tuple[float, float]
"""A start and an end, in seconds."""

TICKS_PER_SECOND = 25
"""The frame rate of the thesis's footage. Segments begin and end on whole ticks."""


def ticks(seconds: float) -> int:
    return round(seconds * TICKS_PER_SECOND)


def is_between(value: object, low: float, high: float) -> bool:
    return isinstance(value, Real) and low <= float(value) <= high
