"""The empty scene: found from an actor who travels, and kept up to date."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from logcov.actors.subtraction import (
    Blob,
    Image,
    colour_difference,
    find_blobs,
    levelled_like,
    misfit,
    paint,
)

# All of these are judgements.
_REVIEW_SECONDS = 0.2
_LIGHT_SECONDS = 4.0
"""The time constant with which the scene follows the light."""
_RESTING_SECONDS, _SCENERY_SECONDS = 2.0, 120.0
_STIR_LEVELS, _STIRRING_SHARE = 24, 0.04
_RELIT_LEVELS = 2
"""A rise in the whole view's difference from the scene that means a change of light."""


class Scene:
    """The view without the actor, which turns each frame into a mask.

    An actor who pauses stays in the mask. Something at rest, such as a moved chair, is left out
    while anything else moves, and becomes part of the scene after two minutes.
    """

    def __init__(self, picture: Image, like: Image | None = None) -> None:
        """`like` is a frame of the footage, if the picture comes from elsewhere."""
        self._original = picture = picture.copy()
        self._picture = picture = picture if like is None else levelled_like(like, picture)
        self._misfit = 0.0
        self._exact = picture.astype(np.float32)
        self._rested = np.zeros(picture.shape[:2], np.float32)  # seconds, for each pixel
        self._reviewed: tuple[Image, float] | None = None

    def mask(self, frame: Image, time: float) -> NDArray[np.uint8] | None:
        """Return the actor's silhouette, or None if the frame does not show this scene."""
        self._follow_levels(frame)
        blobs = find_blobs(frame, self._picture)
        if blobs is None:
            return None
        if self._reviewed is None:
            self._reviewed = frame.copy(), time
        elif time - self._reviewed[1] >= _REVIEW_SECONDS - 1e-3:
            # After a gap in the stream, one frame must not count for the whole of it.
            self._review(frame, blobs, self._reviewed[0], min(time - self._reviewed[1], 1))
            self._reviewed = frame.copy(), time
        moving = [blob for blob in blobs if not self._has_rested(blob, _RESTING_SECONDS)]
        return paint(moving or blobs, frame.shape)

    def _follow_levels(self, frame: Image) -> None:
        """After a sudden change of light, or a new curve for deep pixels, match the scene to it."""
        now = misfit(frame, self._picture)
        if now > self._misfit + _RELIT_LEVELS:
            # A spell of darkness wipes the scene out, so the first picture is tried as well.
            for picture in (self._picture, self._original):
                levelled = levelled_like(frame, picture)
                if (after := misfit(frame, levelled)) < now / 2:
                    self._picture, self._exact, now = levelled, levelled.astype(np.float32), after
        self._misfit = min(now, self._misfit + _RELIT_LEVELS / 4)

    def _has_rested(self, blob: Blob, seconds: float) -> bool:
        stirring = np.count_nonzero((self._rested[blob.box] < seconds) & blob.pixels)
        return bool(stirring <= _STIRRING_SHARE * np.count_nonzero(blob.pixels))

    def _review(self, frame: Image, blobs: list[Blob], earlier: Image, seconds: float) -> None:
        foreground = paint(blobs, frame.shape)
        stir = cv2.blur(colour_difference(frame, earlier), (3, 3))
        contrast = max(
            (colour_difference(frame[box], self._picture[box]).max() for box, _ in blobs), default=0
        )
        self._rested += seconds
        self._rested *= foreground & (stir < min(_STIR_LEVELS, contrast / 2))

        # The margin keeps the actor's faint outline out of the scene.
        margin = np.ones((7, 7), np.uint8)
        clear = 1 - cv2.dilate(foreground, margin)
        cv2.accumulateWeighted(frame, self._exact, seconds / _LIGHT_SECONDS, clear)
        if scenery := [blob for blob in blobs if self._has_rested(blob, _SCENERY_SECONDS)]:
            cv2.accumulateWeighted(
                frame, self._exact, 1, cv2.dilate(paint(scenery, frame.shape), margin)
            )
        self._picture = cv2.convertScaleAbs(self._exact)


def median_picture(frames: Sequence[Image]) -> Image:
    """Each pixel's median, by an exchange sort of whole frames: `np.median` is ten times slower."""
    ranked = list(frames)
    for done in range(len(ranked) // 2 + 1):
        for i in range(len(ranked) - 1, done, -1):
            pair = ranked[i - 1], ranked[i]
            ranked[i - 1], ranked[i] = np.minimum(*pair), np.maximum(*pair)
    return ranked[len(ranked) // 2]


def travel(foregrounds: Sequence[list[Blob]]) -> float:
    """The ground that the foreground covers over these frames, in its own widths or heights.

    Above 2, most pixels were clear most of the time, so their median is the empty scene. An actor
    who stays in place is in the median, and leaves fragments that scarcely pass 1.
    """
    reach = 0.0
    for axis in (0, 1):
        extents = np.array(
            [
                (min(box[axis].start for box, _ in blobs), max(box[axis].stop for box, _ in blobs))
                for blobs in foregrounds
            ]
        )
        reach = max(reach, np.ptp(extents) / np.ptp(extents, axis=1).max())
    return reach
