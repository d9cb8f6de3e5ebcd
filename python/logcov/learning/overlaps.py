"""Which clips show the same thing: the same times of a recording, and the same part of its view."""

from collections.abc import Iterator, Sequence
from typing import TypeAlias

from logcov.actors.trails import coincide
from logcov.base.clip import Crop
from logcov.segments.segments import Segments

Stretch: TypeAlias = tuple[str, float, float]
"""A recording, a start and an end."""


def simultaneous(
    ours: Sequence[Stretch], theirs: Sequence[Stretch], slack: float
) -> Iterator[tuple[int, int]]:
    """Yield the places in both lists of each pair that shares more than `slack` seconds."""
    sides = enumerate((ours, theirs))
    events = sorted((*each, side, i) for side, given in sides for i, each in enumerate(given))
    under_way: list[dict[int, tuple[str, float]]] = [{}, {}]
    for recording, start, end, side, index in events:
        others = under_way[1 - side] = {
            i: other
            for i, other in under_way[1 - side].items()
            if other[0] == recording and other[1] - start > slack
        }
        if end - start > slack:
            yield from ((other, index) if side else (index, other) for other in others)
            under_way[side][index] = recording, end


def same_actor(a: Segments, b: Segments) -> bool | None:
    """Whether two simultaneous clips follow one actor. None unless both follow somebody."""
    if not (a.trail and b.trail):
        return None
    named = a.actor == b.actor
    return coincide(a.trail, b.trail, named) if a.fps == b.fps else named


def shared_view(a: Crop | None, b: Crop | None, view: tuple[int, int] | None) -> float:
    """Return the area that two regions have in common, over the area of both. None is all."""
    if a == b:
        return 1.0
    whole = (0, 0, *(view or (1 << 30, 1 << 30)))
    a, b = a or whole, b or whole
    both = _area(a, b, whole)
    return both and both / (_area(a, whole) + _area(b, whole) - both)


def _area(*boxes: Crop) -> int:
    """Return the pixels that lie in every box."""
    width, height = (
        min(box[axis] + box[axis + 2] for box in boxes) - max(box[axis] for box in boxes)
        for axis in (0, 1)
    )
    return max(width, 0) * max(height, 0)
