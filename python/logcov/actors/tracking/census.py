"""How many actors the sampled frames hold, and how large they are."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from logcov import _core
from logcov.actors.tracking.study import Look

_SMALL, _SMALLEST = 1 / 4, 1 / 50
"""Shares of the largest actor's area. Judgements: a small body may be a dropping or a stray limb,
and so has to travel by itself to count."""
_ALIKE = 0.3
"""A judgement: the share by which the areas of animals of one kind and age usually differ."""
_FULL = 0.8
"""A judgement: the share of the usual contrast that an actor has, and a shadow lacks."""
_CROWD = 5
"""A judgement: so many bodies show what one actor's area is, even while some touch."""


def actors_in(looks: Sequence[Look]) -> list[NDArray[np.intp]]:
    """Return, for each look, the bodies that are actors, from the largest down."""
    strong = _without_onlookers(looks)
    strong = [own[np.argsort(-look.areas[own])] for look, own in zip(looks, strong, strict=True)]
    tops = [look.areas[own[0]] for look, own in zip(looks, strong, strict=True) if len(own)]
    if not tops:
        return strong
    largest = _usual(tops)
    large, small = [], []
    for look, own in zip(looks, strong, strict=True):
        is_large = look.areas[own] >= _SMALL * largest
        rest = own[~is_large & (look.areas[own] >= _SMALLEST * largest)]
        boxes, centres = look.boxes[own[is_large]], look.centres[rest, None]
        outside = np.maximum(boxes[:, :2] - centres, centres - boxes[:, 2:]).max(axis=2)
        large.append(own[is_large])
        small.append(rest[(outside > np.sqrt(largest)).all(axis=1)])
    if np.median([len(own) for own in small]) < 1 or not _travel(looks, small):
        return large
    return [np.concatenate(both) for both in zip(large, small, strict=True)]


def count(areas: Sequence[NDArray[np.float64]]) -> int:
    """Return the number of actors, from the areas of the bodies in each frame.

    Actors who touch or are away lower a frame's count, so one of the highest counts is taken.
    """
    counts = sorted(map(len, areas))
    number = counts[-1 - len(counts) // 10] or min(counts[-1], 1)
    if number >= _CROWD and (one := _common_area(areas)):
        by_area = np.median([np.maximum(np.round(own / one), 1).sum() for own in areas])
        # If large bodies come and go they are groups. One that is always there is one actor.
        always = min(np.sum(own > 1.5 * one) for own in areas)
        number = max(number, int(by_area) if always == 0 or counts[-1] > number else 0)
    return int(number)


def sizes(areas: Sequence[NDArray[np.float64]], number: int) -> list[float]:
    """Return the areas of so many actors, from the largest down."""
    found = min(number, count(areas))
    if found >= _CROWD and (one := _common_area(areas)) and max(map(len, areas)) < found:
        return [one] * number
    apart = [own[:found] for own in areas if len(own) >= found]
    usual = np.median(apart, axis=0).tolist()
    return [*usual, *[float(np.median(usual))] * (number - found)]


def _without_onlookers(looks: Sequence[Look]) -> list[NDArray[np.intp]]:
    """Return the strong bodies, less those at the view's edge that are unlike the ones within."""
    strong = [look.strengths >= _core.actors.STRONG for look in looks]
    cut = [
        ((look.boxes[:, :2] == 0) | (look.boxes[:, 2:] == look.labels.shape[::-1])).any(axis=1)
        for look in looks
    ]
    tops = [
        look.areas[own & ~edge & (look.strengths >= _FULL)].max(initial=0)
        for look, own, edge in zip(looks, strong, cut, strict=True)
    ]
    if looks and (inner := np.median(tops)):
        for look, own, edge in zip(looks, strong, cut, strict=True):
            large = look.areas > inner / _SMALL
            own &= ~edge | (look.strengths >= np.where(large, 1, _FULL))
    return [np.flatnonzero(own) for own in strong]


def _usual(tops: Sequence[float]) -> float:
    """The largest body's area, passing over frames in which it is mostly out of view."""
    high = sorted(tops)[-1 - len(tops) // 4]
    return float(np.median([top for top in tops if top >= _SMALL * high]))


def _common_area(areas: Sequence[NDArray[np.float64]]) -> float | None:
    every = np.concatenate(areas)
    middle = float(np.median(every))
    return middle if np.mean(np.abs(every / middle - 1) < _ALIKE) > 0.6 else None


def _travel(looks: Sequence[Look], chosen: Sequence[NDArray[np.intp]]) -> bool:
    """Whether these bodies are seen in many more places than there are bodies at a time."""
    places = np.empty((0, 2))
    for look, own in zip(looks, chosen, strict=True):
        distances = np.linalg.norm(look.centres[own, None] - places, axis=2)
        new = (distances > 2 * np.sqrt(look.areas[own, None])).all(axis=1)
        places = np.concatenate([places, look.centres[own[new]]])
    return len(places) > 3 * float(np.median([len(own) for own in chosen]))
