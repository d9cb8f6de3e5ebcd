"""What a source's covariances mean: the features, and the grid of segments."""

from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from logcov.base.times import TICKS_PER_SECOND
from logcov.features.feature_set import FeatureSet
from logcov.features.network.network import Network
from logcov.features.table import feature_set
from logcov.video.frames import Mode

Kind: TypeAlias = Literal["masks", "footage"]
View: TypeAlias = Literal["side", "top"]


@dataclass(frozen=True)
class Descriptor:
    """What the settings came to, once the sources were seen. `length` and `step` are in ticks."""

    blocks: tuple[tuple[str, int], ...]
    """The name and the version of each feature set."""
    kind: Kind
    length: int
    step: int
    centre: bool
    view: View = "side"
    """From the top, everything is measured in the actor's own axes."""
    network: Network | None = None
    """What gives one more block, of vectors, after those of the feature sets."""

    @property
    def sets(self) -> list[FeatureSet]:
        return [feature_set(*block) for block in self.blocks]

    @property
    def lead(self) -> FeatureSet:
        """The first feature set, which decides how frames are read."""
        return feature_set(*self.blocks[0])

    @property
    def features(self) -> str:
        return self.blocks[0][0]

    @property
    def version(self) -> int:
        return self.blocks[0][1]

    @property
    def makes_masks(self) -> bool:
        return self.lead.of_masks and self.kind == "footage"

    @property
    def reading(self) -> tuple[Mode, int | None]:
        """The mode in which frames are read, and the most pixels that they keep."""
        lead = self.lead
        if self.kind == "masks":
            return "mask", None if lead.of_masks else lead.working_pixels
        # Colour finds clothes that are as bright as the wall behind them.
        return "colour" if lead.of_masks else "grey", lead.working_pixels

    @property
    def rough(self) -> bool:
        """Whether a decoder may take its shortcut. The thesis's features, and 0.1's, are exact."""
        return self.features == "motion" and self.version > 1

    def shortest(self, interval: float) -> float:
        """Return the seconds that one segment needs, with frames `interval` seconds apart."""
        frame = max(interval, 1 / TICKS_PER_SECOND)  # Fast video is thinned to about a tick.
        return self.length / TICKS_PER_SECOND + frame * max(each.lookahead for each in self.sets)

    def comparable(self, other: "Descriptor") -> bool:
        """Whether covariances made by the two mean the same, whatever they were read from."""
        return replace(self, kind=other.kind) == other

    def __str__(self) -> str:
        (*others, last), versions = zip(*self.blocks, strict=True)
        names = f"{', '.join(others)} and {last}" if others else last
        return (
            f"{'centred ' if self.centre else ''}{names} features "
            f"(version {' and '.join(map(str, dict.fromkeys(versions)))}) "
            f"{f'and the network {self.network} ' if self.network else ''}"
            f"{'from the top ' if self.view == 'top' else ''}in segments of "
            f"{self.length / TICKS_PER_SECOND:g} s every {self.step / TICKS_PER_SECOND:g} s"
        )
