"""The covariance descriptors of a video's overlapping segments (section 5.3)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from logcov.actors.trails import Trail
from logcov.base.clip import Crop
from logcov.base.times import Span
from logcov.features.blocks import Block
from logcov.geometry.checks import Floats
from logcov.segments.descriptor import Descriptor


@dataclass(frozen=True, eq=False, repr=False)
class Segments:
    """One row for each segment that has enough selected pixels. Valid as a source.

    `covariances`, `means`, `counts` and `changes` are those of the first block.
    """

    blocks: dict[str, Block]
    """By the name of their feature set, in the descriptor's order."""
    start: Floats
    """(n,) seconds from the file's first frame."""
    end: Floats
    descriptor: Descriptor
    source: str
    """The source's name."""
    span: Span
    """The first frame's time, and when the last frame ends."""
    file: str | None = None
    """The absolute path of the file or folder, if the source was one."""
    region: Crop | None = None
    """The part of the view that was described, if not all of it."""
    actor: str | None = None
    view: tuple[int, int] | None = None
    """The width and height of the source's whole view, if they are known."""
    fps: float | None = None
    """The frame rate that the user gave, on which the times rest."""
    takes: tuple[Span, ...] | None = None
    """The unbroken stretches of `span` that could be seen. None is all of it."""
    trail: Trail = ()
    """Where `actor` was, if it was followed by its tracks. Otherwise it is only a name."""

    @property
    def covariances(self) -> Floats:
        return self.blocks[self.descriptor.features].covariances

    @property
    def means(self) -> Floats:
        return self.blocks[self.descriptor.features].means

    @property
    def counts(self) -> Floats:
        return self.blocks[self.descriptor.features].counts

    @property
    def changes(self) -> Floats:
        return self.blocks[self.descriptor.features].changes

    def __len__(self) -> int:
        return len(self.start)

    def __getitem__(self, rows: "int | slice | Sequence[int] | NDArray[Any]") -> "Segments":
        """Select segments as NumPy selects rows. One number gives Segments of length 1."""
        chosen = np.atleast_1d(np.arange(len(self))[rows])
        blocks = {name: block.rows(chosen) for name, block in self.blocks.items()}
        return replace(self, blocks=blocks, start=self.start[chosen], end=self.end[chosen])

    def __repr__(self) -> str:
        return f"<{len(self)} segments of {self.source}: {self.descriptor}>"


def join(parts: Sequence[Segments]) -> Segments:
    """Concatenate the rows of one or more Segments. All else is the last part's."""
    if len(parts) == 1:
        return parts[0]
    blocks = {
        name: Block(*map(np.concatenate, zip(*(part.blocks[name] for part in parts), strict=True)))
        for name in parts[0].blocks
    }
    start, end = (np.concatenate([getattr(part, at) for part in parts]) for at in ("start", "end"))
    return replace(parts[-1], blocks=blocks, start=start, end=end)
