"""Stored pixel values to 8-bit levels."""

from functools import cache
from typing import Any

import numpy as np
from av import VideoFormat, VideoFrame
from av.video.plane import VideoPlane
from av.video.reformatter import ColorRange
from numpy.typing import NDArray

from logcov.base.errors import LogcovError
from logcov.video.frames import Mode, Picture, Pixels, check_size

_FULL_RANGE = ColorRange.JPEG
_TAIL = 32  # grey levels left at each end for values outside the first frame's range
_NOISE = 6.0  # the most grey levels to which noise is stretched


def stored_values(picture: Picture, mode: Mode) -> tuple[NDArray[Any], bool]:
    """Return (height, width[, 3]) values, and whether they span 16..235 rather than 0..255.

    Where it can, this is a view of the decoder's luma plane, which the view keeps alive.
    """
    frame = picture.data
    if isinstance(frame, np.ndarray):
        return checked_frame(frame), False
    name = frame.format.name
    if name == "pal8" and mode == "mask":
        return _palette_mask(frame), False
    target = _conversion(name, mode == "colour")
    if target is not None:
        values = frame.to_ndarray(format=target, dst_color_range=_FULL_RANGE, threads=1)
        return values, False
    plane, height = VideoPlane(frame, 0), frame.height
    stride = plane.line_size  # rows are padded, and a negative stride stores them bottom-up
    top = 0 if stride > 0 else (1 - height) * stride
    luma: Pixels = np.ndarray((height, frame.width), np.uint8, plane, top, (stride, 1))  # type: ignore[arg-type]
    return luma, frame.color_range != _FULL_RANGE and "yuvj" not in name


def checked_frame(frame: NDArray[Any]) -> NDArray[Any]:
    if frame.ndim == 3 and frame.shape[2] == 1:
        frame = frame[..., 0]
    if frame.ndim < 2 or frame.shape[2:] not in ((), (3,)):
        raise LogcovError(f"a frame is (height, width) or (height, width, 3), not {frame.shape}")
    if frame.dtype.kind not in "buif":
        raise LogcovError(f"pixels must be bool, integers or floats, not {frame.dtype}")
    check_size(frame.shape[1], frame.shape[0])
    if frame.dtype.kind == "f" and not np.isfinite(frame).all():
        raise LogcovError("a frame holds NaN or infinity")
    return frame


def foreground(values: NDArray[Any], limited: bool) -> NDArray[np.bool_]:
    """Return the pixels of an exact mask that are not zero."""
    lit: NDArray[np.bool_] = values > 16 if limited else values != 0
    return lit if lit.ndim == 2 else lit[..., 0] | lit[..., 1] | lit[..., 2]


class Levels:
    """Maps the frames of one source to 8 bits.

    The first 16-bit frame that shows anything fixes the curve for all later ones. So nothing
    flickers, and a stream, which cannot look ahead, gets the same levels as a file.
    """

    def __init__(self) -> None:
        self._curve: Pixels | None = None

    def __call__(self, values: NDArray[Any]) -> Pixels:
        kind, size = values.dtype.kind, values.dtype.itemsize
        if kind == "b":
            return np.asarray(values * np.uint8(255))
        if kind == "u" and size == 1:
            return values
        if kind == "f":
            _check_range(values, -0.001, 1.001, "floats must be from 0 to 1")
            return np.asarray(values * np.float32(255) + np.float32(0.5), np.float32).astype(
                np.uint8
            )
        if kind != "u" or size != 2:
            _check_range(values, 0, 65535, "integers must be from 0 to 65535")
        if self._curve is None:
            if not values.any():
                return values.astype(np.uint8)
            self._curve = _tone_curve(values)
        return self._curve.take(values.astype(np.uint16, copy=False))


def _check_range(values: NDArray[Any], low: float, high: float, rule: str) -> None:
    least, most = float(values.min()), float(values.max())
    if least < low or most > high:
        raise LogcovError(f"{rule}, but a frame holds values from {least:g} to {most:g}")


def _tone_curve(frame: NDArray[Any]) -> Pixels:
    """Return the grey level of each 16-bit value."""
    values, frame = np.arange(65536.0), frame.astype(np.int32)
    measured = frame[frame > 0]  # depth cameras mark holes with 0
    low, high = np.percentile(measured, [0.5, 99.5])
    if measured.max() <= 255:
        grey = values
    elif high - low >= 65536 / 4 or not (measured % 257).any():
        grey = values / 257
    else:
        noise = max(_noise(frame), 1.0)
        gain = min(1.0, (255 - 2 * _TAIL) / max(high - low, 1), _NOISE / noise)
        offset = (values - (low + high) / 2) * gain
        linear = offset.clip(_TAIL - 127.5, 127.5 - _TAIL)
        # Someone who enters later may be far warmer or nearer: compress that rather than clip it.
        beyond = offset - linear
        grey = 127.5 + linear + np.sign(beyond) * 6 * np.log1p(np.abs(beyond) / 6)
    return np.floor(grey + 0.5).clip(0, 255).astype(np.uint8)


def _noise(frame: NDArray[Any]) -> float:
    """Estimate the noise's standard deviation from second differences, which cancel shading."""
    if min(frame.shape[:2]) < 3:
        return 0.0
    ripple = np.diff(np.diff(frame, 2, axis=0), 2, axis=1)
    return float(np.median(np.abs(ripple))) / (6 * 0.6745)


@cache
def _conversion(name: str, colour: bool) -> str | None:
    """Return the format that frames of this format are converted to: None to read their luma."""
    layout = VideoFormat(name)
    first, *others = layout.components
    if name.startswith(("gray", "ya")) and first.bits > 8:
        return "grayf32le" if "f" in name else "gray16le"
    if layout.is_rgb or layout.has_palette:
        return "rgb48le" if first.bits == 16 else "rgb24"
    if colour:
        return "rgb24"
    planar = others and first.bits == 8 and all(other.plane > 0 for other in others)
    return None if planar else "gray"


def _palette_mask(frame: VideoFrame) -> NDArray[Any]:
    """Index 0 is the background, unless an optimiser has moved a black background elsewhere."""
    indices, palette = frame.to_ndarray()
    coloured = palette[:, 1:].any(axis=1)  # ARGB
    if coloured[0] and coloured[indices].mean() < 0.5:
        indices = np.where(coloured[indices], indices.astype(np.uint16) + 1, 0)
    return np.asarray(indices)
