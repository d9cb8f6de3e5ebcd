"""Actors who never leave their place, and so are in every picture of the scene.

They are told from the scene in space and not in time: as things that stand out from the floor
around them, and that either stir or look like the other actors.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from logcov import _core
from logcov.actors.tracking.census import actors_in
from logcov.actors.tracking.study import Look, Study, grown
from logcov.video.frames import Pixels

Mask = NDArray[np.bool_]

_OFTEN = 0.3
"""A judgement: the share of the frames in which something differs at an actor's haunt."""
_WHOLE = 0.7
"""A judgement: what is this share of a travelling actor's area is a visitor, and not a limb."""
_LIKENESS = 2.0
"""A judgement: the factor within which a still actor has the area of those who move."""
_WIDEST_MEDIAN = 127


class Kind(NamedTuple):
    """What the actors who have been found look like, in the frames' own pixels."""

    contrast: float
    """Negative if they are darker than the scene."""
    area: float


def settle_haunts(study: Study, looks: Sequence[Look], wanted: int | None) -> bool:
    """Deal with each place where something keeps stirring. Return whether the study changed.

    If enough actors travel, it is no actor and is ignored. Otherwise its body is painted out.
    """
    changes = [cv2.absdiff(frame, study.median) > study.threshold for frame in study.frames]
    chosen = actors_in(looks)
    areas = np.concatenate([look.areas[own] for look, own in zip(looks, chosen, strict=True)])
    reach = max(2, round(np.sqrt(np.median(areas)) / 2)) if len(areas) else 2
    busy = np.zeros(study.scene.shape, np.uint8)
    for change in changes:
        busy += grown(change, reach)
    count, labels, stats, _ = cv2.connectedComponentsWithStats(
        (busy >= max(2, _OFTEN * len(changes))).view(np.uint8)
    )
    changed = False
    for label in np.argsort(-stats[1:count, 4])[: 4 * (wanted or 8)] + 1:
        x, y, width, height, _ = stats[label].tolist()
        side = max(width, height)
        window = np.s_[
            max(y - 2 * side, 0) : y + height + 2 * side, max(x - side, 0) : x + width + side
        ]
        haunt = labels[window] == label
        inside, outside = _visitors(looks, chosen, window, haunt)
        elsewhere, visited = (
            np.array([len(own) for own in outside]),
            np.array([len(own) > 0 for own in inside]),
        )
        if (
            visited.any()
            and not visited.all()
            and _high(elsewhere[~visited]) > _high(elsewhere[visited])
        ):
            continue  # whoever is here is at other times seen elsewhere
        if wanted and np.quantile(elsewhere, 0.25) >= wanted:
            study.ignored[window] |= grown(haunt, reach)
            changed = True
        elif not _are_whole(inside, outside):
            changed |= _paint_out_stirring(
                study, window, haunt, [change[window] for change in changes], side
            )
    return changed


def paint_out_lookalikes(study: Study, kind: Kind, missing: int) -> bool:
    """Paint out up to so many things in the scene that look like actors, unless more do."""
    area = kind.area / study.factor**2
    floor = _floor(study.scene, round(4 * np.sqrt(area)))
    standing = _standing_out(study.scene, floor) * np.sign(kind.contrast) / abs(kind.contrast)
    count, labels, stats, _ = cv2.connectedComponentsWithStats((standing > 0.3).view(np.uint8))
    found = []
    for label in range(1, count):
        x, y, width, height, size = stats[label].tolist()
        inner = min(x, y) > 0 and x + width < labels.shape[1] and y + height < labels.shape[0]
        if inner and 1 / _LIKENESS**1.5 <= size / area <= _LIKENESS:
            found.append((standing[labels == label].max(), label))
    found = sorted((each for each in found if each[0] >= _core.actors.STRONG), reverse=True)
    rival = found[missing][0] if len(found) > missing else 0
    clear = [label for strength, label in found[:missing] if strength > 1.3 * rival]
    if clear:
        np.copyto(study.scene, floor, where=grown(np.isin(labels, clear), 1))
    return bool(clear)


def _visitors(
    looks: Sequence[Look],
    chosen: Sequence[NDArray[np.intp]],
    window: tuple[slice, slice],
    haunt: Mask,
) -> tuple[list[NDArray[np.float64]], list[NDArray[np.float64]]]:
    """Return, for each look, the areas of the actors at the haunt and of those elsewhere."""
    inside, outside = [], []
    for look, own in zip(looks, chosen, strict=True):
        here = np.isin(own + 1, look.labels[window][haunt])
        inside.append(look.areas[own[here]])
        outside.append(look.areas[own[~here]])
    return inside, outside


def _high(counts: NDArray[np.intp]) -> int:
    return int(np.sort(counts)[-1 - len(counts) // 10])


def _are_whole(inside: list[NDArray[np.float64]], outside: list[NDArray[np.float64]]) -> bool:
    here, there = [own.max(initial=0) for own in inside], np.concatenate(outside)
    return len(there) >= len(here) and bool(np.median(here) >= _WHOLE * np.median(there))


def _paint_out_stirring(
    study: Study, window: tuple[slice, slice], haunt: Mask, changes: list[Mask], side: int
) -> bool:
    picture = study.median[window]
    floor = _floor(picture, 2 * side)
    standing = np.abs(_standing_out(picture, floor))
    painted = False
    for body in _things(standing > study.threshold, haunt):
        rim = grown(body, 1)
        stirs = np.mean([np.count_nonzero(change & rim) >= 3 for change in changes])
        if stirs >= _OFTEN and standing[body].max() >= _core.actors.STRONG * study.contrast:
            # Where a frame has shown the true floor, that is kept.
            unseen = cv2.absdiff(study.scene[window], picture) <= study.threshold
            np.copyto(study.scene[window], floor, where=rim & unseen)
            painted = True
    return painted


def _things(mask: Mask, haunt: Mask) -> Iterator[Mask]:
    """Yield the parts of `mask` at the haunt, less what runs on out of the window as scenery."""
    for radius in range(4):
        square = np.ones((radius + 1, radius + 1), np.uint8)
        _, labels = cv2.connectedComponents(
            cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_OPEN, square)
        )
        edges = [
            set(edge.tolist()) for edge in (labels[0], labels[:, 0], labels[:, -1], labels[-1])
        ]
        mask = np.zeros_like(mask)
        for label in set(labels[haunt].tolist()) - {0}:
            if any(label in edge for edge in edges):
                mask |= labels == label  # a thin link to the scenery may yet be broken
            else:
                yield labels == label
        if not mask.any():
            return


def _floor(picture: Pixels, side: int) -> Pixels:
    """The picture without whatever fills less than half of a square of this side."""
    step = -(-side // 31)
    small = cv2.medianBlur(np.ascontiguousarray(picture[::step, ::step]), max(side // step, 3) | 1)
    return np.asarray(cv2.resize(small, picture.shape[::-1]), np.uint8)


def _standing_out(picture: Pixels, floor: Pixels) -> NDArray[np.float32]:
    """The signed difference from the floor, less that of any stripe which crosses the picture."""
    difference = picture.astype(np.float32) - floor
    stripes = np.median(difference, axis=1, keepdims=True)
    return np.where(
        np.abs(difference - stripes) < np.abs(difference), difference - stripes, difference
    )
