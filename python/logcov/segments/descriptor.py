"""How a source is turned into covariances."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from logcov.base.errors import LogcovError
from logcov.features import flow
from logcov.features import silhouette as silhouettes

TICKS_PER_SECOND = 25

Features: TypeAlias = Literal["silhouette", "flow", "motion"]
Kind: TypeAlias = Literal["masks", "footage"]


@dataclass(frozen=True)
class Descriptor:
    """The features and the segment grid. `length` and `step` are in ticks of 1/25 s.

    "flow" is the thesis's 12 optical-flow features, and "motion" the larger default set.
    `version` changes whenever the same video would get other covariances.
    """

    features: Features
    kind: Kind
    length: int
    step: int
    centre: bool
    version: int

    @property
    def needs_mask_maker(self) -> bool:
        return self.features == "silhouette" and self.kind == "footage"

    def comparable(self, other: "Descriptor") -> bool:
        """Whether covariances made by the two mean the same, whatever they were read from."""
        return vars(self) | {"kind": other.kind} == vars(other)

    def require_current(self) -> None:
        """Refuse a version that this release does not compute, as from an old file or pickle."""
        if self.version != (current := current_version(self.features)):
            raise LogcovError(
                f"the model holds version {self.version} of the {self.features} descriptor, and "
                f"this logcov computes version {current}: train it again from the videos"
            )

    def __str__(self) -> str:
        centred = "centred " if self.centre else ""
        return (
            f"{centred}{self.features} features (version {self.version}) in segments of "
            f"{self.length / TICKS_PER_SECOND:g} s every {self.step / TICKS_PER_SECOND:g} s"
        )


def current_version(features: Features) -> int:
    """Return the version of `features` that this release computes."""
    return silhouettes.VERSION if features == "silhouette" else flow.VERSION
