"""The values that a picture stores, and the foreground of a mask among them."""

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


def stored_values(picture: Picture, mode: Mode) -> tuple[NDArray[Any], bool]:
    """Return (height, width[, 3]) values, and whether they span 16..235 rather than 0..255.

    Where it can, this is a view of the decoder's luma plane, which the view keeps alive.
    """
    frame = picture.data
    if isinstance(frame, np.ndarray):
        # Instruments mark what they could not measure with NaN, where depth cameras write 0.
        holed = picture.any_range and frame.dtype.kind == "f"
        frame = checked_frame(np.nan_to_num(frame, posinf=0, neginf=0) if holed else frame)
    if mode == "mask" and (mask := matte(picture)) is not None:
        return mask, False
    if isinstance(frame, np.ndarray):
        return frame if frame.ndim == 2 else frame[..., :3], False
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
    if frame.ndim < 2 or frame.shape[2:] not in ((), (3,), (4,)):
        raise LogcovError(
            f"a frame is (height, width) or (height, width, 3 or 4), not {frame.shape}"
        )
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


def matte(picture: Picture) -> Pixels | None:
    """Return the mask that a picture's alpha channel holds, if it holds one."""
    frame = picture.data
    if isinstance(frame, np.ndarray):
        rgba = frame
    elif frame.format.name == "pal8":
        indices, palette = frame.to_ndarray()
        if palette[:, 0].all():  # ARGB
            return None
        rgba = np.roll(palette, -1, axis=1)[indices]
    elif any(component.is_alpha for component in frame.format.components):
        rgba = frame.to_ndarray(format="rgba", dst_color_range=_FULL_RANGE, threads=1)
    else:
        return None
    if rgba.shape[2:] != (4,):
        return None
    colour, alpha = rgba[..., :3], rgba[..., 3]
    solid = alpha > alpha.max() / 2
    share = np.count_nonzero(solid) / solid.size
    if share == 0:  # Some programs write a fourth channel of zeros beside a mask.
        holds = np.count_nonzero(colour.any(axis=2)) > solid.size / 2
    else:  # Footage may have a transparent border.
        holds = share < 0.5 or (share < 1 and (colour == colour[0, 0]).all())
    return solid * np.uint8(255) if holds else None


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
