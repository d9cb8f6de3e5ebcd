"""Actors who never leave their place, and so are in every picture of the scene.

They are told from the scene in space and not in time: as things that stand out from the floor
around them, and that either stir or look like the other actors.
"""

from collections.abc import Iterator, Mapping, Sequence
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
_MARGIN = 0.1
"""A judgement: cameras print their clocks within this share of the top or bottom of the view."""
_LIKENESS = 2.0
"""A judgement: the factor within which a still actor has the area of those who move."""
_MOST_HAUNTS = 32
"""A bound on the work, in a view where much is stirring."""


class Kind(NamedTuple):
    """What the actors who have been found look like, in the frames' own pixels."""

    contrast: float
    """Negative if they are darker than the scene."""
    area: float


def settle_haunts(study: Study, looks: Mapping[int, Look], wanted: int | None) -> bool:
    """Deal with each place that keeps stirring while those who travel are seen elsewhere.

    If they are enough, it is ignored. Otherwise what stands there is painted out of the scene.
    `looks` has the number of each frame. Return whether the study has changed.
    """
    frames, chosen = [study.frames[i] for i in looks], actors_in(list(looks.values()))
    painted, changed = 0, False
    for window, haunt, (top, width, height) in _haunts(study, frames):
        elsewhere = np.array(
            [
                np.sum(~np.isin(own + 1, look.labels[window][haunt]))
                for look, own in zip(looks.values(), chosen, strict=True)
            ]
        )
        travellers = np.sort(elsewhere)[-2:][0]
        changes = [
            cv2.absdiff(frame[window], study.scene[window]) > study.threshold
            for frame, seen in zip(frames, elsewhere, strict=True)
            if seen >= travellers
        ]
        if not _stirs(changes, haunt):
            continue
        middle = (top + height / 2) / len(study.scene)
        is_clock = min(middle, 1 - middle) < _MARGIN and height < 2 * _MARGIN * len(study.scene)
        usual = np.median(elsewhere)
        if usual >= wanted if wanted else usual and is_clock:
            if np.mean(np.array(list(map(len, chosen))) > np.maximum(elsewhere, usual)) >= _OFTEN:
                study.ignored[window] |= haunt  # only now, since it hides whoever passes
                changed = True
        elif painted < (wanted or _MOST_HAUNTS):
            painted += _paint_out_stirring(study, window, haunt, changes, max(width, height))
    return changed or painted > 0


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


def _haunts(
    study: Study, frames: Sequence[Pixels]
) -> Iterator[tuple[tuple[slice, slice], Mask, tuple[int, int, int]]]:
    """Yield the places that often change, busiest first, each as a window with room for a whole
    body, a mask within that, and its top, width and height."""
    busy = np.zeros(study.scene.shape, np.uint8)
    for frame in frames:
        busy += grown(cv2.absdiff(frame, study.scene) > study.threshold, 1)
    often = busy >= max(2, _OFTEN * len(frames))
    if not often.any():
        return
    largest = cv2.connectedComponentsWithStats(often.view(np.uint8))[2][1:, 4].max()
    joined = grown(often, max(2, round(np.sqrt(largest) / 2)))
    _, labels, stats, _ = cv2.connectedComponentsWithStats(joined.view(np.uint8))
    for label in np.argsort(-np.bincount(labels[often], busy[often]))[:-1][:_MOST_HAUNTS]:
        x, y, width, height, _ = stats[label].tolist()
        room = 2 * max(width, height)
        window = np.s_[max(y - room, 0) : y + height + room, max(x - room, 0) : x + width + room]
        yield window, labels[window] == label, (y, width, height)


def _stirs(changes: Sequence[Mask], place: Mask) -> bool:
    return bool(np.mean([np.count_nonzero(change & place) >= 3 for change in changes]) >= _OFTEN)


def _paint_out_stirring(
    study: Study, window: tuple[slice, slice], haunt: Mask, changes: list[Mask], side: int
) -> bool:
    picture = study.median[window]
    floor = _floor(picture, 2 * side)
    standing = np.abs(_standing_out(picture, floor))
    painted = False
    for body in _things(standing > study.threshold, haunt):
        rim = grown(body, 1)
        if standing[body].max() >= _core.actors.STRONG * study.contrast and _stirs(changes, rim):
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
