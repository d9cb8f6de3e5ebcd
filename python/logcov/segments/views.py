"""Telling from the clips, with no labels, whether they were filmed from above.

From the side, gravity shows: bodies, travel and edges keep to the level and the upright. From above
no direction is special. An axis at the angle a is the complex number exp(2ia), so that its two ends
are one. Its square is then 1 if it is level or upright, and -1 if it is diagonal.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from logcov.segments.descriptor import View
from logcov.segments.segments import Segments

# Read off draws of 6 to 24 clips, two classes at a time, from Weizmann, KTH and YouTube on one
# hand, and flies and a mouse on the other. A person who bends or waves is known by being upright.
FEWEST_CLIPS = 6
MOST_SQUARENESS, MOST_AGREEMENT, MOST_UPRIGHT, MOST_SQUARE_EDGES = 0.28, 0.5, 0.18, 0.05
_SEGMENTS_OF_A_CLIP = 25
"""A longer clip counts as several. A judgement: in four seconds an animal may well have turned."""
_SLIGHT_TRAVEL = 0.2
"""Travel has half its say at this share of the actor's own variance. A judgement."""


def view_of(clips: Sequence[Segments]) -> View:
    """`clips` were described as from the side, which is the answer in any doubt."""
    seen = [
        clip[rows]
        for clip in (each[each.counts > 0] for each in clips)
        if len(clip)
        for rows in np.array_split(np.arange(len(clip)), max(1, len(clip) // _SEGMENTS_OF_A_CLIP))
    ]
    if len(seen) < FEWEST_CLIPS:
        return "side"
    mean, square, strength, edges = np.mean([_moments(clip) for clip in seen], axis=0)
    total = strength.real.sum()
    from_above = (
        square.real.sum() < MOST_SQUARENESS * total
        and -mean[0].real < MOST_UPRIGHT * np.sqrt(strength[0].real)
        and np.square(np.abs(mean)).sum() < MOST_AGREEMENT**2 * total
        and edges.real.mean() < MOST_SQUARE_EDGES
    )
    return "top" if from_above else "side"


def _moments(clip: Segments) -> NDArray[np.complex128]:
    """Return the means of each kind of axis, its square and its strength, and square edges."""
    C, means, features = clip.covariances, clip.means, clip.descriptor.lead
    travel = C[:, :2, 2] / np.sqrt(C[:, 2:3, 2] + 0.1)
    shape = C[:, :2, :2] - travel[:, :, None] * travel[:, None]
    extent, way = shape[:, 0, 0] + shape[:, 1, 1] + 1, (travel @ [1, 1j]) ** 2
    axes = np.column_stack(
        [
            (shape[:, 0, 0] - shape[:, 1, 1] + 2j * shape[:, 0, 1]) / extent,
            way / (np.abs(way) + _SLIGHT_TRAVEL * extent),
            *(means[:, i] + 1j * means[:, i + 1] for i in features.axes),
        ]
    )
    edges = np.zeros_like(axes) + means[:, list(features.square_edges)].sum(axis=1, keepdims=True)
    moments = [axes, axes**2, np.abs(axes) ** 2, edges]
    return np.asarray(np.average(moments, axis=1, weights=clip.counts))
