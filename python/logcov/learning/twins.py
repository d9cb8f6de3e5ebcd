"""Finds the classes that are each other's mirror images, such as left arm and right arm.

Two mistakes are possible. Missed twins become one class. False twins swap labels, but only when
one of them is later seen on its other side. So actions done on the spot get the benefit of the
doubt, and actions that cross the view do not: whoever runs left will soon run right.
"""

import re
from collections.abc import Callable, Iterable
from typing import TypeAlias

import numpy as np

from logcov.embedding.embedding import Vectors, pieces
from logcov.geometry.checks import Floats
from logcov.learning.training import Codes, Training

Twins: TypeAlias = str | Iterable[Iterable[object]]
AS_IN_VERSION_1 = "version 1"
"""The rule under which a model with version 1 of the calibration was trained."""

# Limits on the gap: the squared distance from one class's mean to the mirror image of the other's.
# Each is a share of their PLAIN squared distance, or of the SPREAD within them. All were read off
# draws of 1 to 5 Weizmann clips a class, as video and as masks: wave1, bend and walk against their
# own mirror images, and seven false pairs. A limit in two parts grows by the second for each unit
# of "noise", which is 1 / clips, summed over the two classes.
MOST_PLAIN, ON_THE_SPOT_SPREAD = (0.45, 0.12), (0.5, 0.08)
EXACT_PLAIN, TRAVELLING_SPREAD = 0.01, 0.2
BUILD_PLAIN, OPPOSED = (0.07, 0.25), 0.15
"""A person's build moves a silhouette further than an action's spread does. That is allowed for
if the gap of the odd parts alone is under `OPPOSED` of their distance."""
SAME_PEOPLE = 0.25
"""The share of the noise that is left when the same people show both classes. A judgement."""
WELL_SHOWN, WELL_SHOWN_PLAIN = 4, 0.025
"""Four clips of each class part by direction by chance less than once in 100 times."""
DOUBTFUL_PLAIN = 0.06
"""The largest gap between two people who walk opposite ways, on video or in masks."""
TRAVELS = 0.25
"""The correlation of x with t. In Weizmann it is under 0.1 on the spot, and over 0.4 otherwise."""
ON_THEIR_OWN_SIDE = 0.8
"""The share of each twin's clips. A judgement: a class that goes both ways has no twin."""


def mirror_classes(
    vectors: Vectors, training: Training, twins: Twins
) -> tuple[Codes, list[tuple[int, int]]]:
    """Return, for each class, the class of its mirror image: itself, unless it has a twin.

    Return too the other pairs that are as alike in a mirror as true twins can be.
    """
    codes: dict[object, int] = {str(label): code for code, label in enumerate(training.labels)}
    named = () if isinstance(twins, str) else twins
    if twins == "auto":
        named = [(label, _other_side(str(label))) for label in codes]
    pairs, doubts = [(codes[a], codes[b]) for a, b in named if a in codes and b in codes], []
    if twins == AS_IN_VERSION_1:
        pairs += _Classes(vectors, training).pairs(_limits_of_version_1)
    elif twins == "auto":
        classes = _Classes(vectors, training)
        pairs += classes.pairs(classes.limits)
        doubts = classes.pairs(lambda _, plain, __: DOUBTFUL_PLAIN * plain)
    images = np.arange(training.class_count)
    for a, b in pairs:
        if images[a] == a and images[b] == b:
            images[a], images[b] = b, a
    return images, [(a, b) for a, b in doubts if (images[[a, b]] == (a, b)).all()]


def _other_side(label: str) -> str:
    swaps = {"left": "right", "Left": "Right", "LEFT": "RIGHT"}
    swaps |= {right: left for left, right in swaps.items()}
    return re.sub("|".join(swaps), lambda word: swaps[word[0]], label)


def _limits_of_version_1(a: int, plain: Floats, spread: Floats) -> Floats:
    return np.minimum(0.6 * plain, 0.5 * spread + 0.01 * plain)


class _Classes:
    """What each class's clips are like."""

    def __init__(self, vectors: Vectors, training: Training) -> None:
        self._clips, self._of_clips = vectors.clip_means(training.owners), training.clip_classes
        order, self._counts = np.argsort(self._of_clips), np.bincount(self._of_clips)
        self._means = self._clips[order].clip_means(self._of_clips[order])
        classes, shares = training.classes, training.weights * training.class_count
        self._spreads = np.bincount(classes, shares * vectors.squares()) - self._means.squares()
        groups = np.split(training.clip_groups[order], np.cumsum(self._counts)[:-1])
        self._people = np.array([frozenset(each) for each in groups])
        block = training.segments.blocks[training.segments.descriptor.features]
        corners = (
            block.rows(rows).covariances[:, :3, :3] for rows in pieces(np.arange(len(shares)))
        )
        C = np.concatenate([corner.copy() for corner in corners])
        along_x = C[:, 0, 2] / np.sqrt(np.maximum(C[:, 0, 0] * C[:, 2, 2], 1e-12))
        self._travels = np.abs(np.bincount(classes, shares * along_x)) > TRAVELS

    def pairs(self, limits: Callable[[int, Floats, Floats], Floats]) -> list[tuple[int, int]]:
        """Return the one-sided pairs whose gap is within its limit, the smallest gap first."""
        means, squares, found = self._means, self._means.squares(), []
        for a in range(len(squares)):
            unturned = squares[a] + squares - 2 * (means.even @ means.even[a])
            agreement = 2 * (means.odd @ means.odd[a])
            plain, gaps = unturned - agreement, unturned + agreement
            alike = gaps < limits(a, plain, (self._spreads[a] + self._spreads) / 2)
            found += [(gaps[b], a, b) for b in np.flatnonzero(alike).tolist() if a < b]
        return [(a, b) for _, a, b in sorted(found) if self._one_sided(a, b)]

    def limits(self, a: int, plain: Floats, spread: Floats) -> Floats:
        """Return the largest gap at which each class is the twin of class `a`."""
        odd, counts, exact = self._means.odd, self._counts, EXACT_PLAIN * plain
        noise = 1 / counts[a] + 1 / counts
        noise[self._people == self._people[a]] *= SAME_PEOPLE
        ceiling, within, build = (
            least + more * noise for least, more in (MOST_PLAIN, ON_THE_SPOT_SPREAD, BUILD_PLAIN)
        )
        together, apart = (np.square(odd + sign * odd[a]).sum(axis=1) for sign in (1, -1))
        build[together >= OPPOSED * apart] = 0
        on_the_spot = np.maximum(within * spread + exact, build * plain)

        usual, most = TRAVELLING_SPREAD * spread, WELL_SHOWN_PLAIN * plain
        shown = np.minimum(counts[a], counts) >= WELL_SHOWN
        travelling = np.where(shown, np.maximum(usual, most), np.clip(usual, exact, most))
        limits = np.where(self._travels[a] | self._travels, travelling, on_the_spot)
        return np.asarray(np.minimum(limits, ceiling * plain))

    def _one_sided(self, a: int, b: int) -> bool:
        sides = self._clips.odd @ (self._means.odd[a] - self._means.odd[b]) > 0
        shares = sides[self._of_clips == a].mean(), (~sides)[self._of_clips == b].mean()
        return bool(min(shares) >= ON_THEIR_OWN_SIDE)
