"""Actors who never move, and are known only by their likeness to those who do."""

from typing import NamedTuple

import cv2
import numpy as np

from logcov import _core
from logcov.actors.tracking.residents import floor_of, standing_out
from logcov.actors.tracking.study import Study, grown

_LIKENESS = 2.0
"""A judgement: the factor within which a still actor has the area of those who move."""
_OUTLINE, _LEAD = 0.3, 1.3
"""Judgements: the share of the contrast at which a thing ends, and the factor by which an actor
must stand out more than any other thing of its size."""


class Kind(NamedTuple):
    """What the actors who have been found look like, in the frames' own pixels."""

    contrast: float
    """Negative if they are darker than the scene."""
    area: float


def paint_out_lookalikes(study: Study, kind: Kind, missing: int) -> bool:
    """Paint out up to so many things in the scene that look like actors, unless more do."""
    area = kind.area / study.factor**2
    floor = floor_of(study.scene, round(4 * np.sqrt(area)))
    standing = standing_out(study.scene, floor) * np.sign(kind.contrast) / abs(kind.contrast)
    count, labels, stats, _ = cv2.connectedComponentsWithStats((standing > _OUTLINE).view(np.uint8))
    found = []
    for label in range(1, count):
        x, y, width, height, size = stats[label].tolist()
        inner = min(x, y) > 0 and x + width < labels.shape[1] and y + height < labels.shape[0]
        if inner and 1 / _LIKENESS**1.5 <= size / area <= _LIKENESS:
            found.append((standing[labels == label].max(), label))
    found = sorted((each for each in found if each[0] >= _core.actors.STRONG), reverse=True)
    rival = found[missing][0] if len(found) > missing else 0
    clear = [label for strength, label in found[:missing] if strength > _LEAD * rival]
    if clear:
        np.copyto(study.scene, floor, where=grown(np.isin(labels, clear), 1))
    return bool(clear)
