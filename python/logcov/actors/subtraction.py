"""What differs between one frame and the empty scene."""

from typing import Any, NamedTuple, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

Image: TypeAlias = NDArray[Any]

# These are judgements, which stored models now depend on. With them, the masks of people who cross
# the Weizmann view overlap the published ones by more than 0.85.
# A pixel is foreground if it differs by a share of the actor's contrast, within these grey levels.
_SHARE_OF_CONTRAST, _LEAST_DIFFERENCE, _AMPLE_DIFFERENCE = 0.25, 12, 26
_NOISE_MARGIN, _WORST_NOISE = 3.5, 45
_SMALLEST_SHARE_OF_VIEW, _SMALLEST_SHARE_OF_ACTOR = 0.0005, 0.05
_LARGEST_SHARE_OF_VIEW = 0.4
# A scene is faint if it spans fewer grey levels than this: KTH's plain fields span about 60. The
# least difference is then a share of its span.
_FAINT_SPAN, _SHARE_OF_SPAN, _FAINTEST_DIFFERENCE = 48, 1 / 8, 2.5
_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))


class Blob(NamedTuple):
    """A connected piece of foreground: `pixels` is a boolean image of the view's part `box`."""

    box: tuple[slice, slice]
    pixels: NDArray[np.bool_]


def find_blobs(frame: Image, scene: Image) -> list[Blob] | None:
    """Return the foreground of an RGB frame, or None if the frame does not show this scene."""
    scene = exposed_like(frame, scene)
    difference = colour_difference(frame, scene)
    blobs = _blobs(difference, _LEAST_DIFFERENCE)
    if blobs != [] or (span := float(np.ptp(_sample(scene), axis=(0, 1)).max())) >= _FAINT_SPAN:
        return blobs
    # In the dark or in haze, average the noise away and look again with a threshold to match.
    difference = colour_difference(cv2.blur(frame, (3, 3)), cv2.blur(scene, (3, 3)))
    if difference.max() > 3 * _LEAST_DIFFERENCE:  # What is there is small, and not faint.
        return []
    return _blobs(difference, max(_SHARE_OF_SPAN * span, _FAINTEST_DIFFERENCE)) or []


def _blobs(difference: Image, least: float) -> list[Blob] | None:
    noise = min(_NOISE_MARGIN * _median(_sample(difference)), _WORST_NOISE)
    smoothed = cv2.blur(difference, (3, 3))
    contrast = float(smoothed.max())
    threshold = max(noise, least, min(_SHARE_OF_CONTRAST * contrast, _AMPLE_DIFFERENCE))
    mask = (difference > threshold).view(np.uint8)
    if cv2.countNonZero(mask) > _LARGEST_SHARE_OF_VIEW * mask.size:
        return None
    # Flicker and the edges of a trembling scene pass the threshold, but are faint or thin.
    sure = smoothed > max(threshold, 2 * least)
    if not sure.any():
        return []
    return _connected(cv2.morphologyEx(mask, cv2.MORPH_CLOSE, _CROSS), sure)


def colour_difference(a: Image, b: Image) -> Image:
    """Each pixel's largest difference in red, green or blue."""
    # Not cv2.absdiff, which starts threads: n_jobs=1 must stay one core.
    red, green, blue = cv2.split(np.maximum(a, b) - np.minimum(a, b))
    difference: Image = np.maximum(np.maximum(red, green), blue)
    return difference


def exposed_like(frame: Image, picture: Image) -> Image:
    """Return `picture`, brightened or dimmed to match most of `frame`."""
    return _exposed(picture, _sample(frame), _sample(picture))


def _exposed(picture: Image, wanted: Image, sample: Image) -> Image:
    return cv2.convertScaleAbs(picture, alpha=_median((wanted + 1.0) / (sample + 1.0)))


def levelled_like(frame: Image, picture: Image) -> Image:
    """Return `picture` on the grey scale of `frame`, where a gain alone does not get it there.

    Deep sources are each stretched to 8 bits by their own range, which the actor is part of.
    """
    ours, theirs = (_sample(image).ravel().astype(float) for image in (picture, frame))
    pairs = np.argsort(ours, kind="stable")[: ours.size // 2 * 2].reshape(2, -1)
    rise, run = np.diff(theirs[pairs], axis=0), np.diff(ours[pairs], axis=0)
    # Theil's line passes over the actor. A gain near 0 would make any picture fit a plain scene.
    gain = max(_median(rise / np.maximum(run, 1)), 1 / 8)
    offset = _median(theirs - gain * ours)
    levelled: Image = (gain * picture + offset).round().clip(0, 255).astype(np.uint8)
    before, after = misfit(frame, picture), misfit(frame, levelled)
    return levelled if after < min(before / 2 - 1, _LEAST_DIFFERENCE * 0.75) else picture


def misfit(frame: Image, picture: Image) -> float:
    """The grey levels by which most of `frame` differs from `picture`, whatever the exposure."""
    frame, picture = _sample(frame), _sample(picture)
    return _median(colour_difference(frame, _exposed(picture, frame, picture)))


def paint(blobs: list[Blob], shape: tuple[int, ...]) -> NDArray[np.uint8]:
    """Return the mask of these blobs."""
    mask = np.zeros(shape[:2], np.uint8)
    for box, pixels in blobs:
        mask[box] |= pixels
    return mask


def _connected(mask: Image, sure: NDArray[np.bool_]) -> list[Blob]:
    """The pieces of `mask` that hold a sure pixel and are not specks."""
    # Unlike connectedComponents, contours start no threads.
    outlines, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    areas = [cv2.contourArea(outline) for outline in outlines]
    least = max(
        _SMALLEST_SHARE_OF_VIEW * mask.size, _SMALLEST_SHARE_OF_ACTOR * max(areas, default=0)
    )
    blobs = []
    for outline, area in zip(outlines, areas, strict=True):
        if area >= least:
            x, y, width, height = cv2.boundingRect(outline)
            box = np.s_[y : y + height, x : x + width]
            inside = np.zeros((height, width), np.uint8)
            cv2.drawContours(inside, [outline], 0, (1,), cv2.FILLED, offset=(-x, -y))
            pixels = (inside & mask[box]).view(bool)
            if (pixels & sure[box]).any():
                blobs.append(Blob(box, pixels))
    return blobs


def _sample(image: Image) -> Image:
    """A grid of some 500 pixels."""
    return image[:: max(1, image.shape[0] // 20), :: max(1, image.shape[1] // 24)]


def _median(values: Image) -> float:
    """For a few hundred values, several times as quick as `np.median`."""
    return float(np.sort(values, axis=None)[values.size // 2])
