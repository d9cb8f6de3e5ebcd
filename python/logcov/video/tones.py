"""Deep pixels to 8-bit grey levels, by a curve that is kept for as long as it suits the scene."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from logcov.base.errors import LogcovError
from logcov.video.frames import Pixels

# The curve. These are judgements, which stored models now depend on.
_REACH = 95.5  # grey levels either side of the middle that are linear; the rest is for newcomers
_KNEE = 6.0  # the scale, in grey levels, of the logarithm beyond that
_NOISE = 6.0  # the most grey levels to which noise is stretched
_WIDE = 1 / 4  # integers that span this share of 16 bits are taken as they are
_WIDE_FLOATS = 1 / 8  # and floats that span this much

# When it is replaced. Judgements: a newcomer leaves the curve alone, and new light does not.
_SAMPLE_SIDE, _REFIT_SIDE = 32, 256
_SETTLED = 1  # grey levels a frame
_NEW_LIGHT = 8  # grey levels by which most of the view has changed
_CRAMPED, _CRAMPED_SHARE, _CROWDED_SHARE = 8, 0.05, 0.25  # levels beyond the linear part
_LOST, _LOST_SHARE = 600, 0.02  # the logarithm is flat this far beyond it
_FLAT = 48  # grey levels that a whole frame should span


@dataclass(frozen=True)
class _Curve:
    """Grey is 127.5 + (value - centre) * gain, compressed towards the ends if it is `soft`."""

    centre: float
    gain: float
    soft: bool

    def __call__(self, values: NDArray[Any]) -> Pixels:
        if values.dtype == np.uint16:
            return self._table.take(values)
        if self == _UNIT:
            grey = values * np.float32(255) + np.float32(0.5)
            return np.asarray(grey, np.float32).clip(0, 255).astype(np.uint8)
        # A table is far quicker than a logarithm for each pixel.
        steps = (self.offsets(values) / _FINE.gain + _FINE.centre + 0.5).clip(0, 65535)
        return (_FINE if self.soft else _FINE_HARD)(steps.astype(np.uint16))

    def offsets(self, values: NDArray[Any]) -> NDArray[np.float64]:
        return np.asarray((values - np.float64(self.centre)) * self.gain)

    def overflow(self, sample: NDArray[Any]) -> NDArray[np.float64]:
        """Return the shares of the sample that are cramped, and that are lost."""
        limits = [_REACH + _CRAMPED, _REACH + _LOST] if self.soft else [128, 128]
        distance = np.abs(self.offsets(sample))
        return np.array([np.count_nonzero(distance > limit) / sample.size for limit in limits])

    @cached_property
    def _table(self) -> Pixels:
        offset = self.offsets(np.arange(65536))
        if self.soft:
            # Someone who enters later may be far warmer or nearer: compress rather than clip.
            linear = offset.clip(-_REACH, _REACH)
            beyond = offset - linear
            offset = linear + np.sign(beyond) * _KNEE * np.log1p(np.abs(beyond) / _KNEE)
        return np.floor(offset + 128).clip(0, 255).astype(np.uint8)


_BYTES, _WORDS = _Curve(127.5, 1, False), _Curve(32767.5, 1 / 257, False)
_UNIT = _Curve(0.5, 255, False)
_FINE, _FINE_HARD = _Curve(32768, 1 / 16, True), _Curve(32768, 1 / 16, False)


@dataclass
class _Exposure:
    """A curve, and a sample of the frame that it was last found right for."""

    curve: _Curve
    sample: NDArray[np.float64]

    def __post_init__(self) -> None:
        self._accepted = self.curve.overflow(_measured(self.sample))

    def overflows(self, sample: NDArray[np.float64]) -> bool:
        cramped, lost = self.curve.overflow(_measured(sample)) - self._accepted
        if lost > _LOST_SHARE or cramped > _CROWDED_SHARE:
            return True
        return bool(cramped > _CRAMPED_SHARE) and self._is_relit(sample)

    def is_flat(self, sample: NDArray[np.float64]) -> bool:
        ranked = np.sort(sample, axis=None)
        span = ranked[-1 - ranked.size // 20] - ranked[ranked.size // 20]
        return bool(span * self.curve.gain < _FLAT) and self._is_relit(sample)

    def is_shifted(self, sample: NDArray[np.float64]) -> bool:
        return bool(abs(np.median(sample - self.sample)) * self.curve.gain > _SETTLED)

    def _is_relit(self, sample: NDArray[np.float64]) -> bool:
        changed = np.abs(sample - self.sample) > _NEW_LIGHT / self.curve.gain
        return bool(np.count_nonzero(changed) > sample.size / 2)


class Levels:
    """Maps the frames of one source to 8 bits.

    A curve is replaced only when the light or the sensor's level has changed so much that the
    scene no longer fits it, so nothing flickers. Nothing looks ahead, so a stream gets the same
    levels as a file.
    """

    def __init__(self) -> None:
        self._now: _Exposure | None = None
        self._former: _Exposure | None = None
        self._settling = False

    def __call__(self, values: NDArray[Any], any_range: bool = False) -> Pixels:
        """Without `any_range`, floats must be from 0 to 1 and integers from 0 to 65535."""
        if values.dtype == np.uint8:
            return values
        if values.dtype == bool:
            return np.asarray(values * np.uint8(255))
        if values.dtype != np.uint16 and not any_range:
            values = _in_range(values)
        rows, columns = (np.arange(_SAMPLE_SIDE) * n // _SAMPLE_SIDE for n in values.shape[:2])
        sample = values[rows[:, None], columns].astype(np.float64)
        sample = sample if sample.ndim == 2 else sample[..., 1]
        return self._curve_for(values, sample)(values)

    def _curve_for(self, values: NDArray[Any], sample: NDArray[np.float64]) -> _Curve:
        now, former = self._now, self._former
        # While the light goes on changing, small steps at each frame disturb less than large ones.
        following, self._settling = self._settling and now and now.is_shifted(sample), False
        needed = now is None or following or now.overflows(sample)
        if now and not needed and not now.is_flat(sample):
            return now.curve
        if values.min() == values.max():  # A blank frame says nothing about those to come.
            return now.curve if now else _fitted(values)
        step = 1 + max(values.shape) // _REFIT_SIDE if now else 1
        if former and not former.overflows(sample) and not former.is_flat(sample):
            curve = former.curve  # The light is back, or one frame was odd.
        else:
            curve, self._settling = _fitted(values[::step, ::step]), now is not None
        if now and not needed and curve.gain < 2 * now.curve.gain:
            curve, self._settling = now.curve, False  # Too little is gained for the jump.
        elif not following:
            self._former = now
        self._now = _Exposure(curve, sample)
        return curve


def _in_range(values: NDArray[Any]) -> NDArray[Any]:
    least, most = float(values.min()), float(values.max())
    if values.dtype.kind == "f":
        if least >= -0.001 and most <= 1.001:
            return values
        rule = "floats must be from 0 to 1"
    elif least >= 0 and most <= 65535:
        return values.astype(np.uint16)
    else:
        rule = "integers must be from 0 to 65535"
    raise LogcovError(f"{rule}, but a frame holds values from {least:g} to {most:g}")


def _measured(values: NDArray[Any]) -> NDArray[Any]:
    """Depth cameras mark holes with 0."""
    measured = values[values != 0]
    return measured if measured.size else values


def _fitted(values: NDArray[Any]) -> _Curve:
    """Return the curve that shows this frame best."""
    floats, frame = values.dtype.kind == "f", values.astype(np.float64)
    low, high, top = _range(frame)
    if floats and low >= -0.001 and top <= 1.001:
        rounding = np.abs(frame - np.rint(frame * 255) / 255).max()
        if high - low >= _WIDE_FLOATS or rounding <= np.finfo(values.dtype).eps:
            return _UNIT
    elif low >= 0 and top <= 255 and not (frame % 1).any():
        return _BYTES
    elif values.dtype == np.uint16 and (high - low >= 65536 * _WIDE or not (frame % 257).any()):
        return _WORDS
    # Stretching one step of the source to more than a grey level would show nothing new.
    step = float(np.spacing(values.dtype.type(max(-low, high, 1e-3)))) if floats else 1
    gain = 1 / max(step, (high - low) / (2 * _REACH), _noise(frame) / _NOISE)
    return _Curve((low + high) / 2, gain, True)


def _range(frame: NDArray[np.float64]) -> tuple[float, float, float]:
    """Return the 0.5th and 99.5th percentiles and the maximum, but not those of hot pixels."""
    low, high, top = np.percentile(_measured(frame), [0.5, 99.5, 100])
    if min(frame.shape[:2]) < 5:
        return low, high, top
    # A median along a diagonal removes hot rows and columns too. It narrows mere noise twofold.
    step = 1 + max(frame.shape) // 256
    diagonal = [frame[i : i - 4 or None : step, i : i - 4 or None : step] for i in range(5)]
    clean = np.percentile(_measured(np.sort(diagonal, axis=0)[2]), [0.5, 99.5, 100])
    return tuple(clean) if 0 < 4 * (clean[1] - clean[0]) < high - low else (low, high, top)


def _noise(frame: NDArray[np.float64]) -> float:
    """Estimate the noise's standard deviation from second differences, which cancel shading."""
    if min(frame.shape[:2]) < 3:
        return 0.0
    ripple = np.diff(np.diff(frame, 2, axis=0), 2, axis=1)
    return float(np.median(np.abs(ripple))) / (6 * 0.6745)  # the filter's gain; a normal's median
