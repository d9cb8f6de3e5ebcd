"""The covariance descriptors of a video's overlapping segments (section 5.3)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from logcov.segments.descriptor import Descriptor

ARRAYS = ("covariances", "means", "start", "end", "counts", "changes")


@dataclass(frozen=True, eq=False, repr=False)
class Segments:
    """One row for each segment that has enough selected pixels. Valid as a source."""

    covariances: NDArray[np.float64]
    """(n, d, d), before any regularisation."""
    means: NDArray[np.float64]
    """(n, d) mean feature vectors."""
    start: NDArray[np.float64]
    """(n,) seconds from the file's first frame."""
    end: NDArray[np.float64]
    counts: NDArray[np.float64]
    """(n,) selected pixels."""
    changes: NDArray[np.float64]
    """(n,) the share of those pixels that move: 0 for an unchanging silhouette."""
    descriptor: Descriptor
    source: str
    """The source's name."""
    span: tuple[float, float]
    """The first frame's time, and when the last frame ends."""
    file: str | None = None
    """The absolute path of the file or folder, if the source was one."""

    def __len__(self) -> int:
        return len(self.start)

    def __getitem__(self, rows: "int | slice | Sequence[int] | NDArray[Any]") -> "Segments":
        """Select segments as NumPy selects rows. One number gives Segments of length 1."""
        chosen = np.atleast_1d(np.arange(len(self))[rows])
        return replace(self, **{name: getattr(self, name)[chosen] for name in ARRAYS})

    def __repr__(self) -> str:
        return f"<{len(self)} segments of {self.source}: {self.descriptor}>"


def join(parts: Sequence[Segments]) -> Segments:
    """Concatenate one or more Segments. The name and the span are the last part's."""
    arrays: dict[str, Any] = {
        name: np.concatenate([getattr(part, name) for part in parts]) for name in ARRAYS
    }
    return replace(parts[-1], **arrays)
