"""What the other layers know about a set of features."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from logcov.geometry.checks import Floats
from logcov.video.frames import Frames, Pixels

Rows: TypeAlias = tuple[NDArray[Any], ...]
"""Each segment's first tick, count, change, mean and covariance, as five arrays."""


class CoreDescriber(Protocol):
    """Frames in, segments out. Ticks count from the first frame.

    `push` and `close` return the tick before which no segment is still to be finished.
    """

    def push(
        self, pixels: Pixels, times: Floats, threads: int, windows: NDArray[np.float32] | None
    ) -> int: ...
    def close(self, end: float) -> int: ...
    def take(self, until: float) -> Sequence[Rows]:
        """Hand over the finished segments that start before this tick, for each of its parts."""


class Setup(NamedTuple):
    """What a describer is made for. `length` and `step` are a segment's, in ticks."""

    length: int
    step: int
    centre: bool
    top: bool
    """Whether to measure in the actor's own axes."""
    version: int
    parts: tuple[int, ...] = (0,)
    """Which are wanted, of a describer that serves several feature sets."""
    others: Pixels | None = None
    """Frames from all through the recording, by which an actor that stays still is found."""


class Sight(NamedTuple):
    """What a feature set selects in the frame that is shown from `time` until `end`."""

    time: float
    end: float
    selected: NDArray[np.bool_]
    flow: NDArray[np.float32] | None = None
    """(height, width, 2) in pixels a tick, if the set uses any."""


@dataclass(frozen=True, eq=False, kw_only=True)
class FeatureSet:
    """Features are known by their place in the vector.

    Only the first set of a descriptor needs what has to do with reading frames and with clips.
    """

    name: str
    version: int
    """It changes whenever the same video would get other covariances."""
    size: int
    describer: Callable[[Setup], CoreDescriber]
    part: int = 0
    """Its place among the sets that share its describer."""
    sights: Callable[[Iterable[Frames]], Iterator[Sight]] = lambda _: iter(())
    """For the preview: what the describer selects in these frames."""

    of_masks: bool = False
    """Whether it describes masks, which must then be made from footage, or grey frames."""
    working_pixels: int = 0
    """Larger footage is shrunk by a whole factor to at most this many pixels."""
    zooms: bool = False
    """Whether it looks closer where that would leave a lone actor too small."""
    finds_still: bool = False
    """Whether it looks for an actor that does not move, and so has a use for `Setup.others`."""
    lookahead: int
    """The frames after its end that a segment needs."""
    length: int = 8
    """A segment's ticks under the defaults."""

    placed: bool = True
    """Whether the first three features are x, y and t in the view."""
    negated: tuple[int, ...]
    """The features that change sign in a left-right mirror."""
    swapped: tuple[tuple[int, int], ...] = ()
    """The pairs that change places in it."""
    size_powers: tuple[float, ...] = ()
    """The power of the actor's size that the first few features grow with. The rest do not."""
    stressed: int | None = None
    """A feature, unchanged by a mirror, whose mean says so much that it gets an axis of its own."""
    axes: tuple[int, ...] = ()
    """The features that are the cosine of twice an angle. The sine comes next."""
    square_edges: tuple[int, ...] = ()
    """Any feature that is 1 on level and upright edges, and -1 on diagonal ones."""

    thesis_classifier: str = "nearest"
    """The classifier that the thesis's setting uses on it."""
    still_share: float = 0.0
    """A segment is still if it changes less than this share as much as the calmest class."""
    copy_tolerance: float = 0.0
    """The mean difference between the correlations of two copies of one clip."""

    def mirror(self) -> Floats:
        """Return the matrix that takes a feature vector to its mirror image's."""
        matrix = np.eye(self.size)
        matrix[list(self.negated)] *= -1
        for a, b in self.swapped:
            matrix[[a, b]] = matrix[[b, a]]
        return matrix
