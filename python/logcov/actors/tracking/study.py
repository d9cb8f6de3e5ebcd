"""What some frames of one view say of its empty scene, and of how actors stand out from it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from logcov import _core
from logcov.actors.scene import median_picture
from logcov.actors.tracking.lighting import Light, median, spots
from logcov.video.frames import Pixels

_LEAST_CONTRAST, _DEVIATIONS = 12.0, 8.0
"""Judgements: a difference below either, in grey levels and in the noise, is not an actor."""
_DEVIATION_PER_MEDIAN = 1.4826
"""The standard deviation of a normal variable over the median of its size."""
_UNSTEADY_SHARE = 0.3
"""A judgement: actors change less of the view than this, and a moving camera changes more."""
_STEADY_SHARE = 0.45
"""Just under half of the frames, which one side of any single move of the camera has."""
_SPECK = 3
"""Pixels. A judgement: a smaller piece is noise."""


class Look(NamedTuple):
    """The bodies in one frame, with a row of each array for each."""

    labels: NDArray[np.int16]
    """A map: 1 for the first body, 2 for the second, 0 for the scene and -1 for a ghost."""
    centres: NDArray[np.float64]
    areas: NDArray[np.float64]
    strengths: NDArray[np.float64]
    boxes: NDArray[np.float64]
    """Left, top, right and bottom."""


class Study:
    """The frames of one view, shrunk by `factor` and brought to the same light."""

    def __init__(self, samples: Sequence[Pixels], factor: int) -> None:
        self.factor = factor
        frames = [_core.image.shrink(sample, factor, False) for sample in samples]
        self.frames = _in_common(frames)
        self.unsteady = not self.frames
        """Whether the frames have no scene in common."""
        self.frames = self.frames or frames
        self.median = median_picture(self.frames)
        if all(_is_mask(sample) for sample in samples):
            self.frames, self.unsteady = frames, False
            self.median = np.full_like(self.median, np.median(self.median) // 128 * 255)
        self.scene = self.median.copy()
        self.ignored = np.zeros_like(self.scene)
        """Where something that is no actor keeps changing, such as a clock in the picture."""

        smooth = cv2.blur(self.median, (3, 3))
        changes = [cv2.absdiff(cv2.blur(frame, (3, 3)), smooth) for frame in self.frames]
        levels = np.stack([spots(frame).astype(float) for frame in self.frames])
        self.noise = _deviation(levels - spots(self.median))
        floor = _deviation(np.stack([spots(change) for change in changes]))
        self.contrast = _contrast([float(change.max()) for change in changes], floor)
        """By how many grey levels an actor differs from the scene, or 0 if nothing does."""

    @property
    def threshold(self) -> float:
        return _core.actors.threshold(self.contrast, self.noise)

    def clear_ghosts(self) -> None:
        """Take out of the scene whatever a frame shows to have left: an actor who mostly rests."""
        scene = self._scene()
        for frame in self.frames:
            if (found := scene.bodies(frame, _SPECK)) and found[0].min() < 0:
                ghosts, bodies = (grown(part, 2) for part in (found[0] < 0, found[0] > 0))
                np.copyto(self.scene, frame, where=(ghosts & ~bodies) | (found[0] < 0))
                scene = self._scene()

    def looks(self) -> list[Look | None]:
        """Return what each frame holds, or None where it does not show the scene."""
        scene, looks = self._scene(), list[Look | None]()
        for frame in self.frames:
            if found := scene.bodies(frame, _SPECK):
                rows = np.reshape(found[1], (-1, 8))
                looks.append(Look(found[0], rows[:, :2], rows[:, 2], rows[:, 3], rows[:, 4:]))
            else:
                looks.append(None)
        return looks

    def _scene(self) -> _core.actors.Scene:
        return _core.actors.Scene(self.scene, self.ignored, self.contrast, self.noise)


def _in_common(frames: list[Pixels]) -> list[Pixels]:
    """Return, in one light, the frames that show the usual scene, or none if too few do.

    If the camera was moved once, the scene before or after that is taken.
    """
    third = max(1, len(frames) // 3)
    for part in (frames, frames[:third], frames[-third:]):
        usual, kept = median_picture(part[:: -(-len(part) // 7)]), []
        for frame in frames:
            light = Light.between(usual, frame)
            change = cv2.absdiff(cv2.blur(frame, (3, 3)), cv2.blur(light.applied(usual), (3, 3)))
            # Noise shrinks to a third in the mean of nine pixels. A moved scene does not.
            if np.mean(spots(change) > _LEAST_CONTRAST / 2 + _grain(frame)) <= _UNSTEADY_SHARE:
                kept.append(light.undone(frame))
        if len(kept) > _STEADY_SHARE * len(frames):
            return kept
    return []


def grown(mask: NDArray[Any], radius: int) -> NDArray[np.bool_]:
    square = np.ones((2 * radius + 1, 2 * radius + 1), np.uint8)
    return cv2.dilate(mask.view(np.uint8), square).view(bool)


def _contrast(peaks: list[float], noise: float) -> float:
    """The usual peak of the frames that show an actor. One frame alone may show a hand."""
    clear = sorted(peak for peak in peaks if peak >= max(_LEAST_CONTRAST, _DEVIATIONS * noise))
    if not clear:
        return 0.0
    high = clear[-1 - len(clear) // 8]
    return float(np.median([peak for peak in clear if peak >= high / 2]))


def _is_mask(frame: Pixels) -> bool:
    return bool(np.isin(spots(frame), (0, 255)).all()) and not cv2.inRange(frame, 1, 254).any()


def _grain(frame: Pixels) -> float:
    """The noise of one frame, from the differences along both diagonals of 2x2 squares."""
    corners = [spots(frame[y : y - 1 or None, x : x - 1 or None]) for y in (0, 1) for x in (0, 1)]
    return _deviation(np.tensordot([0.5, -0.5, -0.5, 0.5], corners, 1))


def _deviation(values: NDArray[Any]) -> float:
    return _DEVIATION_PER_MEDIAN * median(np.abs(values))
