"""One frame, from a file, an array or a camera, made ready for the describers."""

from typing import Any

import numpy as np
from av import FFmpegError, VideoFrame
from numpy.typing import ArrayLike, NDArray

from logcov import _core
from logcov.base.clip import Crop, as_crop
from logcov.base.errors import LogcovError
from logcov.video.frames import Mode, Picture, Pixels
from logcov.video.geometry import Fit, Orientation, displayed_size
from logcov.video.levels import foreground, stored_values
from logcov.video.tones import Levels


class Preparer:
    """Makes the frames of one source upright, square-pixelled, cropped, shrunk and full-range.

    The first frame fixes the size of the view, unless that is given.
    """

    def __init__(
        self,
        mode: Mode,
        crop: Crop | None = None,
        max_pixels: int | None = None,
        view: tuple[int, int] | None = None,
    ) -> None:
        self._mode, self._crop, self._max_pixels = mode, as_crop(crop), max_pixels
        self._levels = Levels()
        self._view = view
        self._fits: dict[tuple[int, ...], Fit] = {}
        self._closer: dict[object, Fit] = {}
        self._latest: tuple[Picture, NDArray[Any], bool]

    def __call__(self, frame: Picture | VideoFrame | ArrayLike) -> Pixels:
        """Return a new contiguous array, so the caller may reuse the frame's memory."""
        return np.ascontiguousarray(self.prepare(as_picture(frame)))

    def prepare(self, picture: Picture) -> Pixels:
        """Return the prepared pixels, which may be strided."""
        values, limited, fit = self._stored(picture)
        if self._mode == "mask" and not picture.lossy:
            values, limited = foreground(values, limited), False
        self._latest = picture, self._levels(values, picture.any_range), limited
        return self._finish(fit(*self._latest[1:]))

    def lend(self, picture: Picture) -> tuple[Pixels, bool] | None:
        """Return a decoder's own grey levels and whether they are limited, if they need no more."""
        if self._mode != "grey" or isinstance(picture.data, np.ndarray):
            return None
        values, limited, fit = self._stored(picture)
        usable = values.ndim == 2 and values.dtype == np.uint8 and not (fit.resamples or fit.turn)
        return (values[fit.region] if fit.cuts else values, limited) if usable else None

    def closer(self, crop: Crop, max_pixels: int) -> Pixels:
        """Return another part of the picture that was last prepared."""
        picture, values, limited = self._latest
        if (key := (crop, max_pixels, values.shape)) not in self._closer:
            self._closer = {key: self._fit(picture, values, crop, max_pixels)}
        return self._finish(self._closer[key](values, limited))

    def _stored(self, picture: Picture) -> tuple[NDArray[Any], bool, Fit]:
        try:
            values, limited = stored_values(picture, self._mode)
        except FFmpegError as error:
            raise LogcovError(f"its pixel format cannot be converted ({error.strerror})") from None
        return values, limited, self._fits.get(values.shape) or self._new_fit(picture, values)

    def _finish(self, pixels: Pixels) -> Pixels:
        if self._mode == "colour":
            return pixels if pixels.ndim == 3 else np.repeat(pixels[..., None], 3, axis=2)
        if pixels.ndim == 3:
            pixels = _core.image.luma(pixels)
        return (pixels > 127).view(np.uint8) if self._mode == "mask" else pixels

    def _new_fit(self, picture: Picture, values: NDArray[Any]) -> Fit:
        fit = self._fit(picture, values, self._crop, self._max_pixels)
        self._fits = {values.shape: fit}
        return fit

    def _fit(
        self, picture: Picture, values: NDArray[Any], crop: Crop | None, max_pixels: int | None
    ) -> Fit:
        self._view = self._view or displayed_size(picture)
        stored = values.shape[1], values.shape[0]
        return Fit(stored, Orientation.of(picture), self._view, crop, max_pixels)


def as_picture(frame: Picture | VideoFrame | ArrayLike) -> Picture:
    if isinstance(frame, Picture):
        return frame
    try:
        return Picture(frame if isinstance(frame, VideoFrame) else np.asarray(frame))
    except ValueError:
        raise LogcovError("a frame's rows must all have the same length") from None
