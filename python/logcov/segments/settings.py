"""What a user can choose, checked once."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from numbers import Real
from os import PathLike, fspath
from typing import Any

import numpy as np
from numpy.typing import NDArray

from logcov import video
from logcov.base.clip import Clip, Crop, as_crop
from logcov.base.errors import LogcovError
from logcov.base.times import TICKS_PER_SECOND, ticks
from logcov.features import table
from logcov.features.network.network import Network
from logcov.segments.descriptor import Descriptor, Kind, View
from logcov.segments.segments import Segments

CHOICES = {
    "features": ("auto", *table.DEFAULT),
    "classifier": ("auto", "kernel", "nearest", "sparse"),
    "metric": ("auto", "riemann", "logeuclid", "euclid", "mean"),
    "kind": ("auto", "masks", "footage"),
    "view": ("auto", "top", "side"),
}

THESIS_LENGTH, STEP = 8, 4
"""In ticks: the segments with which the thesis's figures are reproduced."""
MIN_TICKS = {"segment": 2, "step": 1}
MAX_TICKS = 250
"""The limit that the core states."""


@dataclass(frozen=True, eq=False)
class Settings:
    """The keywords of `Recognizer` that shape a model. "auto" and None leave the choice open."""

    thesis: bool = False
    features: str = "auto"
    classifier: str = "auto"
    metric: str = "auto"
    epsilon: float = 0.04  # The value with which the thesis's figures are reproduced.
    segment: float | None = None
    step: float | None = None
    centre: bool = False
    crop: Crop | None = None
    background: "str | PathLike[str] | NDArray[Any] | None" = None
    kind: str = "auto"
    twins: Any = "auto"
    """Either "auto", "none", or the pairs of classes that are each other's mirror images."""
    view: str = "auto"
    crop_views: tuple[tuple[int, int], ...] = ()
    """The sizes of the views that `crop` was chosen for. Training sets it."""
    network: str | None = None
    """A pretrained image model: its name on the Hugging Face hub, or its folder."""

    def __post_init__(self) -> None:
        values = vars(self)
        for name, default, plain in _CHECKS:
            if values[name] is not default:
                values[name] = plain(name, values[name])
        if self.background is not None and self.kind == "masks":
            raise LogcovError("a background picture is for footage, but kind is masks")
        if self._wants_masks and not table.chosen(self.features, self.thesis, True)[0].of_masks:
            raise LogcovError(f"centre and background are for silhouettes, not {self.features}")
        if self.network and not self._by_kernel:
            raise LogcovError(
                "a network is for the default classifier: the thesis's setting, nearest and sparse "
                "compare only covariances"
            )
        if self.view == "top" and not self.can_turn:
            raise LogcovError(
                "silhouettes cannot be described from the top: leave out features, centre and "
                "background, or the view"
            )

    @property
    def can_turn(self) -> bool:
        """Whether the features may be those of the flow, which can turn with the actor."""
        return (
            not self._wants_masks
            and not table.chosen(self.features, self.thesis, False)[0].of_masks
        )

    def descriptor(self, kind: Kind) -> Descriptor:
        """Return the descriptor that these settings give to sources of this kind."""
        if kind == "masks" and self.background is not None:
            raise LogcovError("a background picture is for footage, but the sources are masks")
        if kind == "masks" and self.network:
            raise LogcovError("a network needs footage to look at, but the sources are masks")
        view: View = "top" if self.view == "top" else "side"
        shapes = (kind == "masks" and view == "side") or self._wants_masks
        sets = table.chosen(self.features, self.thesis, shapes)
        if self._by_kernel:
            sets += table.EXTRAS.get(sets[0].name, ())
        length = THESIS_LENGTH if self.thesis else sets[0].length
        length = length if self.segment is None else ticks(self.segment)
        step = min(STEP, length) if self.step is None else ticks(self.step)
        blocks = tuple((each.name, each.version) for each in sets)
        network = Network.named(self.network) if self.network else None
        return Descriptor(blocks, kind, length, step, self.centre, view, network)

    def allows(self, descriptor: Descriptor) -> bool:
        """Whether segments that were described earlier meet every choice that was made here."""
        meant = table.chosen(self.features, self.thesis, False)[0].name
        return (
            (self.features == "auto" or descriptor.features in (self.features, meant))
            and (self.segment is None or ticks(self.segment) == descriptor.length)
            and (self.step is None or ticks(self.step) == descriptor.step)
            and self.view in ("auto", descriptor.view)
            and (descriptor.centre or not self.centre)
            and (descriptor.makes_masks or self.background is None)
            and (
                descriptor.network.is_named(self.network)
                if descriptor.network
                else not self.network
            )
        )

    def classifier_for(self, descriptor: Descriptor) -> str:
        """Return "kernel", "nearest" or "sparse"."""
        if self.classifier != "auto":
            return self.classifier
        if self.metric != "auto":
            return "nearest"
        return descriptor.lead.thesis_classifier if self.thesis else "kernel"

    def twin_problems(self, labels: Iterable[object]) -> list[str]:
        """Return a sentence on each label that `twins` names and no clip has."""
        known, pairs = set(map(str, labels)), () if isinstance(self.twins, str) else self.twins
        missing = [label for pair in pairs for label in pair if label not in known]
        return [f"twins names {label!r}, but no clip has that label" for label in missing]

    def loaded(self) -> "Settings":
        """Return the settings with the background's own pixels in place of its path."""
        if self.background is None:
            return self
        return replace(self, background=np.array(video.read_picture(self.background, "colour")))

    def framed(self, clip: Clip, view: tuple[int, int]) -> Clip:
        """Return the clip with the region to describe, in a view of this width and height."""
        if self.crop and not clip.crop and self.crop_views and view not in self.crop_views:
            raise LogcovError(
                "its view is {}x{}, but the model's region {},{},{},{} was chosen for {}x{}. "
                "Give the region for this view with --crop (crop)".format(
                    *view, *self.crop, *self.crop_views[0]
                )
            )
        return clip.within(self.crop)

    def pinned(self, described: Iterable[Segments]) -> "Settings":
        """Return the settings as a model keeps them, whose crop fits these clips' views alone."""
        views = {each.view for each in described if self.crop and each.region == self.crop}
        return replace(self, crop_views=tuple(sorted(filter(None, views))))

    @property
    def _by_kernel(self) -> bool:
        """Whether the classifier is the default one, which alone weighs several blocks."""
        return not self.thesis and self.metric == "auto" and self.classifier in ("auto", "kernel")

    @property
    def _wants_masks(self) -> bool:
        return self.centre or self.background is not None


def _choice(name: str, value: object) -> str:
    if not isinstance(value, str) or value not in CHOICES[name]:
        raise LogcovError(f"{name} must be one of {', '.join(CHOICES[name])}, not {value!r}")
    return value


def _background(name: str, value: object) -> object:
    if not isinstance(value, str | PathLike | np.ndarray):
        raise LogcovError(f"{name} must be a picture of the empty scene: a path or an array")
    return value


def _flag(name: str, value: object) -> bool:
    if not isinstance(value, (bool, np.bool_)):
        raise LogcovError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def _twins(name: str, value: Any) -> str | tuple[tuple[str, ...], ...]:
    """Labels become text, which is all that a command line can give."""
    if isinstance(value, str) and value in ("auto", "none"):
        return value
    pairs = np.array(value, object, ndmin=2)
    if pairs.size and (pairs.shape[1:] != (2,) or not all(map(np.isscalar, pairs.flat))):
        raise LogcovError(f"{name} must be auto, none, or pairs of labels, not {value!r}")
    if len(set(map(str, pairs.flat))) < pairs.size:
        raise LogcovError(f"a class can have only one twin, other than itself: {value!r}")
    return tuple(tuple(map(str, pair)) for pair in pairs) if pairs.size else "none"


def _network(name: str, value: object) -> str:
    text = fspath(value) if isinstance(value, PathLike) else value
    if isinstance(text, str) and text.strip() and "\0" not in text:
        return text
    raise LogcovError(f"{name} must be a name on the Hugging Face hub or a folder, not {value!r}")


def _epsilon(name: str, value: Any) -> float:
    # The query has unit length, so from 1 upwards the empty code would do for every query.
    if not isinstance(value, (float, Real)) or value < 0 or not value < 1:
        raise LogcovError(f"{name} must be at least 0 and below 1, not {value!r}")
    return float(value)


def _seconds(name: str, value: Any) -> float:
    low, high = MIN_TICKS[name] / TICKS_PER_SECOND, MAX_TICKS / TICKS_PER_SECOND
    if not isinstance(value, Real) or value < low - 1e-6 or not value <= high:
        raise LogcovError(f"{name} must be from {low:g} to {high:g} seconds, not {value!r}")
    return float(value)


_PLAIN: dict[str, Callable[[str, Any], object]] = {
    **dict.fromkeys(CHOICES, _choice),
    "thesis": _flag,
    "centre": _flag,
    "epsilon": _epsilon,
    "segment": _seconds,
    "step": _seconds,
    "crop": lambda _, value: as_crop(value),
    "twins": _twins,
    "network": _network,
    "background": _background,
}
"""Each checks a value and gives it as plain Python, so that a search's NumPy scalars are saved."""
_CHECKS = [(name, getattr(Settings, name), plain) for name, plain in _PLAIN.items()]
