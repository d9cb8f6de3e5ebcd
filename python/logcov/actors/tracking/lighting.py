"""The light of one frame beside that of another: an offset, and a gain that varies smoothly."""

from functools import lru_cache
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from logcov.video.frames import Pixels

_TELLING_SPREAD = 8.0
"""Grey levels. A judgement: a plainer floor cannot tell an offset from a gain, and is taken to
have a gain, as a change of light gives. A floor that is darker still can show only an offset."""
_LEAST_GAIN = 0.05
_GRID = 32


class Light(NamedTuple):
    gains: NDArray[np.float32]
    """On a coarse grid over the view."""
    offset: float

    @staticmethod
    def between(clean: Pixels, frame: Pixels) -> "Light":
        """Return what turns `clean`, a picture with little noise, into most of `frame`."""
        ours, theirs = (spots(image).astype(float) for image in (clean, frame))
        change = (theirs - ours).ravel()
        if np.mean(np.abs(change) <= 2) > 0.9:
            return Light(np.ones((1, 1), np.float32), 0.0)
        bowl = _bowl(*ours.shape)
        terms = np.stack([np.ones_like(ours), *(ours * bowl)], axis=-1).reshape(ours.size, -1)
        level = max(float(ours.mean()), _TELLING_SPREAD)
        priors = np.diag([(_TELLING_SPREAD / level) ** 2 / 8, *[_TELLING_SPREAD] * len(bowl)])
        misfit = change - median(change)
        for _ in range(6):  # Cauchy's weights pass over the actors.
            weights = 1 / (1 + (misfit / (2 * median(np.abs(misfit)) + 1)) ** 2)
            weighted = terms.T * weights / weights.sum()
            fit = np.linalg.solve(weighted @ terms + priors, weighted @ change)
            misfit = change - terms @ fit
        gains = 1 + np.tensordot(fit[1:], _bowl(_GRID, _GRID), 1)
        return Light(np.maximum(gains, _LEAST_GAIN).astype(np.float32), float(fit[0]))

    def applied(self, picture: Pixels) -> Pixels:
        return _scaled(picture, self.gains, self.offset)

    def undone(self, frame: Pixels) -> Pixels:
        return _scaled(frame, np.reciprocal(self.gains), -self.offset / float(self.gains.mean()))


def spots(image: NDArray[Any]) -> NDArray[Any]:
    """A grid of some 600 pixels."""
    return image[:: max(1, image.shape[0] // 24), :: max(1, image.shape[1] // 24)]


def median(values: NDArray[Any]) -> float:
    """For a few hundred values, `np.median` takes eight times as long."""
    ranked = np.sort(values, axis=None)
    return (float(ranked[len(ranked) // 2]) + float(ranked[(len(ranked) - 1) // 2])) / 2


def _scaled(picture: Pixels, gains: NDArray[np.float32], offset: float) -> Pixels:
    if gains.size == 1:
        return picture
    lit = cv2.resize(gains, picture.shape[::-1]) * picture + np.float32(offset + 0.5)
    return np.asarray(lit.clip(0, 255), np.uint8)


@lru_cache(4)
def _bowl(rows: int, columns: int) -> NDArray[np.float64]:
    """The terms of a quadratic surface, on a grid over the view."""
    y, x = ((np.arange(count) + 0.5) / count for count in (rows, columns))
    v, u = np.meshgrid(2 * y - 1, 2 * x - 1, indexing="ij")
    return np.stack([np.ones_like(u), u, v, u * v, u * u, v * v])
