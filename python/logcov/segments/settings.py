"""What a user can choose, checked once."""

from dataclasses import dataclass
from numbers import Real
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import NDArray

from logcov.base.clip import Crop, as_crop
from logcov.base.errors import LogcovError
from logcov.segments.descriptor import TICKS_PER_SECOND, Descriptor, Features, Kind, current_version

CHOICES = {
    "features": ("auto", "silhouette", "flow", "motion"),
    "classifier": ("auto", "kernel", "nearest", "sparse"),
    "metric": ("auto", "riemann", "logeuclid", "euclid", "mean"),
    "kind": ("auto", "masks", "footage"),
}

# In ticks, where `segment` and `step` are not given. Outside the thesis, a silhouette gets longer:
# its shape says less about the motion than the flow does.
LENGTH, SILHOUETTE_LENGTH, STEP = 8, 12, 4

MIN_TICKS = {"segment": 2, "step": 1}
MAX_TICKS = 250


@dataclass(frozen=True, eq=False)
class Settings:
    """The keywords of `Recognizer` that shape a model. "auto" and None leave the choice open."""

    thesis: bool = False
    features: str = "auto"
    classifier: str = "auto"
    metric: str = "auto"
    epsilon: float = 0.04
    segment: float | None = None
    step: float | None = None
    centre: bool = False
    crop: Crop | None = None
    background: "str | PathLike[str] | NDArray[Any] | None" = None
    kind: str = "auto"

    def __post_init__(self) -> None:
        for name, choices in CHOICES.items():
            value = getattr(self, name)
            if not isinstance(value, str) or value not in choices:
                raise LogcovError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
        # Plain Python values, so that a search's NumPy scalars can be saved.
        plain = {
            "thesis": _flag("thesis", self.thesis),
            "centre": _flag("centre", self.centre),
            "epsilon": _epsilon(self.epsilon),
            "segment": _seconds("segment", self.segment),
            "step": _seconds("step", self.step),
            "crop": as_crop(self.crop),
        }
        vars(self).update(plain)
        if not isinstance(self.background, str | PathLike | np.ndarray | None):
            raise LogcovError("background must be a picture of the empty scene: a path or an array")
        if self.background is not None and self.kind == "masks":
            raise LogcovError("a background picture is for footage, but kind is masks")
        if self.features in ("flow", "motion") and (self.centre or self.background is not None):
            raise LogcovError(f"centre and background are for silhouettes, not {self.features}")

    def descriptor(self, kind: Kind) -> Descriptor:
        """Return the descriptor that these settings give to sources of this kind."""
        if kind == "masks" and self.background is not None:
            raise LogcovError("a background picture is for footage, but the sources are masks")
        features = self._features(kind)
        length = SILHOUETTE_LENGTH if features == "silhouette" and not self.thesis else LENGTH
        length = length if self.segment is None else _ticks(self.segment)
        step = min(STEP, length) if self.step is None else _ticks(self.step)
        return Descriptor(features, kind, length, step, self.centre, current_version(features))

    def allows(self, descriptor: Descriptor) -> bool:
        """Whether segments that were described earlier meet every choice that was made here."""
        same_family = self.features == "flow" and descriptor.features == "motion"
        return (
            (self.features in ("auto", descriptor.features) or (same_family and not self.thesis))
            and (self.segment is None or _ticks(self.segment) == descriptor.length)
            and (self.step is None or _ticks(self.step) == descriptor.step)
            and (descriptor.centre or not self.centre)
            and (descriptor.needs_mask_maker or self.background is None)
        )

    def _features(self, kind: Kind) -> Features:
        shapes = kind == "masks" or self.centre or self.background is not None
        if self.features == "silhouette" or (self.features == "auto" and shapes):
            return "silhouette"
        return "flow" if self.thesis and self.features != "motion" else "motion"


def _ticks(seconds: float) -> int:
    return round(seconds * TICKS_PER_SECOND)


def _flag(name: str, value: object) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise LogcovError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def _epsilon(value: Any) -> float:
    # The query has unit length, so from 1 upwards the empty code would do for every query.
    if not isinstance(value, Real) or value < 0 or not value < 1:
        raise LogcovError(f"epsilon must be at least 0 and below 1, not {value!r}")
    return float(value)


def _seconds(name: str, value: Any) -> float | None:
    if value is None:
        return None
    low, high = MIN_TICKS[name] / TICKS_PER_SECOND, MAX_TICKS / TICKS_PER_SECOND
    if not isinstance(value, Real) or value < low - 1e-6 or not value <= high:
        raise LogcovError(f"{name} must be from {low:g} to {high:g} seconds, not {value!r}")
    return float(value)
