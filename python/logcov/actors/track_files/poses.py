"""Body points to a box and a heading. Points are complex numbers here, x + iy."""

import warnings
from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from logcov.actors.track_files.parts import body_axis, is_scenery, place
from logcov.actors.tracks import Samples
from logcov.base.errors import LogcovError

Points: TypeAlias = NDArray[np.complex64]
"""(frames, parts), with NaN for a point that is not known."""

# All judgements. Distances are in body lengths.
_STRAY = 0.75  # how much further from the body than usual a point may be: a wing or a leg's reach
_ENOUGH = 1 / 3  # of the parts, to tell an animal from a few false points in an empty arena
_FIXED = 0.02  # of the furthest part's travel, under which a part is fixed to the scene
_MARGIN, _SPARSE_MARGIN = 0.03, 0.65  # the second is divided by the count of parts, from 3
_NARROWEST = 0.6  # side of a box: points along a mouse's spine say nothing of its width
_SAMPLE = 2000  # frames, from which the usual shape is taken
_BLOCK = 2**18  # points handled at once
_FAR = 1e6  # pixels: past any view, and still safe to square


class Poses(NamedTuple):
    """One actor's (frames, parts, 2) points, and their (frames, parts) scores if it has any."""

    frames: NDArray[np.float64]
    parts: list[str]
    points: NDArray[np.float32]
    scores: NDArray[np.float32] | None


def posed(actors: Iterable[tuple[str, Poses]], least_score: float) -> dict[str, Samples]:
    """Return each actor's boxes and headings, which are NaN where too little of it is sure."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # of rows of NaN
        found = {name: _samples(poses, least_score) for name, poses in actors}
    if all(np.isnan(each.boxes).all() for each in found.values()):
        raise LogcovError(
            f"no frame has two body points with a score of {least_score} or more, "
            "which it takes to tell an actor's size"
        )
    return found


def _samples(poses: Poses, least_score: float) -> Samples:
    points = np.ascontiguousarray(poses.points, np.float32).view(np.complex64)[..., 0]
    unsure = ~(np.abs(points) < _FAR)
    if poses.scores is not None:
        unsure |= poses.scores < least_score  # a point that a person placed has no score
    points[unsure] = np.nan + 1j * np.nan
    seen = np.flatnonzero(~unsure.all(axis=1))
    sample = points[seen[:: 1 + len(seen) // _SAMPLE]]
    boxes, headings = np.full((len(points), 4), np.nan, "f4"), np.full(len(points), np.nan, "f4")
    own = _on_the_body(sample, poses.parts) if len(seen) else []
    if len(own) > 1 and (body := _Body(sample[:, own])).length > 0:
        axis = body_axis([poses.parts[i] for i in own])
        for rows in np.array_split(seen, 1 + len(seen) * len(own) // _BLOCK):
            whole = body.completed(body.without_strays(points[rows][:, own]))
            boxes[rows] = _boxes(whole)
            if axis:
                back, front = (np.nanmean(whole[:, end], axis=1) for end in axis)
                headings[rows] = np.where(front == back, np.nan, np.angle(front - back))
    return Samples(poses.frames, boxes, headings)


def _on_the_body(sample: Points, parts: list[str]) -> list[int]:
    """Leave out the parts that are never seen, and those that mark the scene.

    A mark is known by its name, or stays put while the rest travel further than their own length.
    """
    travel = np.nanpercentile(np.abs(sample - _median(sample, axis=0)), 90, axis=0)
    own = np.isfinite(travel) & [not is_scenery(part) for part in parts]
    moving = own & (travel >= _FIXED * travel[own].max(initial=0))
    if moving.sum() > 1 and np.median(travel[moving]) > np.nanmedian(_length(sample[:, moving])):
        own &= moving | [place(part) is not None for part in parts]
    return [int(i) for i in np.flatnonzero(own)]


class _Body:
    """An actor's usual size and shape."""

    def __init__(self, sample: Points) -> None:
        counts = np.isfinite(sample).sum(axis=1)
        fullest = sample[counts >= min(max(np.percentile(counts, 75), 2), counts.max())]
        self.length = float(np.median(_length(fullest)))
        distances = np.abs(fullest - _median(fullest))
        self._reach = np.nan_to_num(np.nanmedian(distances, axis=0), nan=self.length)
        self._spread = np.nanmedian(distances)
        oddness = np.nanmean(np.abs(distances - self._reach), axis=1)
        self._shape = fullest[oddness.argmin()]

    def without_strays(self, points: Points) -> Points:
        """An actor may come nearer to the camera, but then most of its points spread out."""
        distances = np.abs(points - _median(points))
        zoom = np.fmax(_middle(distances) / self._spread, 1)
        zoom[np.isfinite(points).sum(axis=1) < 3] = 1
        stray = distances > zoom * (self._reach + _STRAY * self.length)
        return np.where(stray, np.complex64(np.nan + 1j * np.nan), points)

    def completed(self, points: Points) -> Points:
        """Put the missing points where the usual shape has them, when laid over the others.

        So a box keeps its size when a part is hidden. A frame with too few points loses them all.
        """
        both = np.isfinite(points + self._shape)
        count = both.sum(axis=1, keepdims=True)
        centre, middle = (
            (np.where(both, each, 0)).sum(1, keepdims=True) / count
            for each in (points, self._shape)
        )
        shape = self._shape - middle
        fit = np.nansum((points - centre) * shape.conj(), axis=1, keepdims=True)
        scale = np.abs(fit) / np.nansum(np.abs(shape * both) ** 2, axis=1, keepdims=True)
        # Points that lie close together tell the size badly.
        guess = centre + shape * np.exp(1j * np.angle(fit)) * np.clip(scale, 0.5, 1.25)
        whole = np.where(np.isfinite(points), points, guess)
        enough = count >= max(2, _ENOUGH * np.isfinite(self._shape).sum())
        return np.where(enough, whole, np.nan + 1j * np.nan).astype(np.complex64)


def _boxes(points: Points) -> NDArray[np.float32]:
    """Points lie inside the outline, and the fewer they are, the more of the body they miss."""
    low, high = _corners(points)
    centre, span = (np.column_stack([z.real, z.imag]) for z in ((low + high) / 2, high - low))
    length = np.abs(high - low)[:, None]
    margin = _MARGIN + _SPARSE_MARGIN / max(points.shape[1], 3)
    size = np.maximum(span + 2 * margin * length, _NARROWEST * length)
    return np.where(length > 0, np.hstack([centre - size / 2, size]), np.nan)


def _corners(points: Points) -> tuple[Points, Points]:
    low, high = (
        end.reduce(points.real, axis=1) + 1j * end.reduce(points.imag, axis=1)
        for end in (np.fmin, np.fmax)
    )
    return low, high


def _length(points: Points) -> NDArray[np.float32]:
    low, high = _corners(points)
    return np.asarray(np.abs(high - low))


def _median(points: Points, axis: int = 1) -> Points:
    return _middle(points.real, axis) + 1j * _middle(points.imag, axis)


def _middle(values: NDArray[np.float32], axis: int = 1) -> NDArray[np.float32]:
    return np.asarray(np.nanmedian(values, axis=axis, keepdims=True))
