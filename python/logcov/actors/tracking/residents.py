"""Actors who never leave their place, and so are in every picture of the scene.

They are told from the scene in space and not in time: as things that stand out from the floor
around them, and that stir.
"""

from collections.abc import Iterator, Mapping, Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from logcov import _core
from logcov.actors.tracking.census import actors_in
from logcov.actors.tracking.study import Look, Study, grown
from logcov.video.frames import Pixels

Mask = NDArray[np.bool_]
Window = tuple[slice, slice]

_OFTEN = 0.3
"""A judgement: the share of the frames in which something differs at an actor's haunt."""
_MARGIN = 0.1
"""A judgement: cameras print their clocks within this share of the top or bottom of the view."""
_REMNANT = 0.15
"""A judgement: less than this share of a body is only the trace of its outline."""
_MOST_HAUNTS = 32
"""A bound on the work, in a view where much is stirring."""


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
                _discount(study, frames, window, haunt)
                changed = True
        elif painted < (wanted or _MOST_HAUNTS):
            painted += _paint_out_stirring(study, window, haunt, changes, max(width, height))
    return changed or painted > 0


def _haunts(
    study: Study, frames: Sequence[Pixels]
) -> Iterator[tuple[Window, Mask, tuple[int, int, int]]]:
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


def _discount(study: Study, frames: Sequence[Pixels], window: Window, haunt: Mask) -> None:
    """Make a place part of the scene. Only if it flickers is it ignored, which hides passers-by."""
    usual = study.median[window]
    np.copyto(study.scene[window], usual, where=haunt)
    changes = [cv2.absdiff(frame[window], usual) > study.contrast / 2 for frame in frames]
    if _stirs(changes, haunt, 2 * _OFTEN):
        study.ignored[window] |= haunt


def _stirs(changes: Sequence[Mask], place: Mask, share: float = _OFTEN) -> bool:
    return bool(np.mean([np.count_nonzero(change & place) >= 3 for change in changes]) >= share)


def _paint_out_stirring(
    study: Study, window: Window, haunt: Mask, changes: list[Mask], side: int
) -> bool:
    picture = study.median[window]
    floor = floor_of(picture, 2 * side)
    standing = np.abs(standing_out(picture, floor))
    strong = standing >= _core.actors.STRONG * study.contrast
    bodies = [
        body
        for body in _things(standing > study.threshold, haunt)
        if strong[body].any() and _stirs(changes, grown(body, 1))
    ]
    # Where a frame has shown the true floor, that is kept. If it is all over, the actor did leave.
    unseen = cv2.absdiff(study.scene[window], picture) <= study.threshold
    if not bodies or unseen[np.any(bodies, axis=0) & strong].mean() < _REMNANT:
        return False
    np.copyto(study.scene[window], floor, where=grown(np.any(bodies, axis=0), 1) & unseen)
    return True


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
            elif (
                not radius
                or cv2.erode((labels == label).view(np.uint8), square, iterations=2).any()
            ):
                yield labels == label  # and is not just a knot in a wire
        if not mask.any():
            return


def floor_of(picture: Pixels, side: int) -> Pixels:
    """The picture without whatever fills less than half of a square of this side."""
    step = -(-side // 31)
    small = cv2.medianBlur(np.ascontiguousarray(picture[::step, ::step]), max(side // step, 3) | 1)
    return np.asarray(cv2.resize(small, picture.shape[::-1]), np.uint8)


def standing_out(picture: Pixels, floor: Pixels) -> NDArray[np.float32]:
    """The signed difference from the floor, less that of any stripe which crosses the picture."""
    difference = picture.astype(np.float32) - floor
    stripes = np.median(difference, axis=1, keepdims=True)
    return np.where(
        np.abs(difference - stripes) < np.abs(difference), difference - stripes, difference
    )
