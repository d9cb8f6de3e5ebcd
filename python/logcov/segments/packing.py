"""Segments in an eighth of the space, as the default classifier keeps its training clips.

A covariance is kept as its spreads, and its correlations as angles: each row of its Cholesky factor
is a direction, given in spherical coordinates (Pinheiro and Bates, 1996). Whatever the codes are,
they stand for a covariance. docs/model-file.md gives the layout.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from logcov.base.errors import LogcovError
from logcov.features.blocks import Block
from logcov.geometry.checks import Floats
from logcov.geometry.regulariser import Regulariser
from logcov.segments.descriptor import Descriptor
from logcov.segments.segments import Segments

Layout: TypeAlias = np.dtype[np.void]
AnySegments = TypeVar("AnySegments", bound=Segments)

# The format's rules. A mean or a spread from 1e-6 to 4e7 is kept to 0.05%, in 16 bits.
UNIT, STEPS = 1e-6, 1024
PIECE = 512
"""Rows that are unpacked or checked at once. A judgement: their tables take a few megabytes."""


@dataclass(frozen=True, eq=False, slots=True)
class Packed:
    """Stands in for a `Block`. Each array is unpacked anew whenever it is asked for."""

    codes: NDArray[np.uint8]
    """A row of bytes for each segment."""
    layout: Layout

    @property
    def counts(self) -> Floats:
        return self._field("count").astype(float)

    @property
    def changes(self) -> Floats:
        return self._field("change").astype(float)

    @property
    def means(self) -> Floats:
        return np.asarray(_numbers()[self._field("means")])

    @property
    def variances(self) -> Floats:
        return np.asarray(_numbers()[self._field("spreads")] ** 2)

    @property
    def covariances(self) -> Floats:
        spreads, angles = self._field("spreads"), self._field("angles")
        found = np.empty((*spreads.shape, spreads.shape[1]))
        for first in range(0, len(found), PIECE):
            rows = slice(first, first + PIECE)
            factors = _factors(np.abs(_numbers()[spreads[rows]]), angles[rows])
            np.matmul(factors, factors.transpose(0, 2, 1), out=found[rows])
        return found

    def rows(self, chosen: Any) -> "Packed":
        return Packed(self.codes[chosen], self.layout)

    def __iter__(self) -> Iterator[Floats]:
        return (getattr(self, name) for name in Block._fields)

    def _field(self, name: str) -> NDArray[Any]:
        return self.codes.view(self.layout)[name][:, 0]


def packed(segments: AnySegments) -> AnySegments:
    """Return the segments with their numbers rounded and packed. Packed ones stay as they are."""
    try:
        blocks = {name: _packed(b, segments.descriptor) for name, b in segments.blocks.items()}
    except LogcovError as error:
        raise LogcovError(f"{segments.source}: {error}") from None
    return replace(segments, blocks=cast(dict[str, Block], blocks))


@cache
def layout_of(means: int, spreads: int, descriptor: Descriptor) -> Layout:
    """Return one segment's record, for a block with this many means and spreads.

    An angle of 8 bits moves a correlation by about 0.003, as chance does in 100,000 independent
    pixels. Copies of masks are told by less than that, so silhouettes get 16.
    """
    angle = "<i2" if descriptor.lead.of_masks else "i1"
    fields: list[Any] = [("count", "<f4"), ("change", "<f4"), ("means", "<i2", (means,))]
    fields += [("spreads", "<i2", (spreads,)), ("angles", angle, (spreads * (spreads - 1) // 2,))]
    return np.dtype(fields)


def _packed(block: Block | Packed, descriptor: Descriptor) -> Packed:
    if isinstance(block, Packed):
        return block
    layout = layout_of(block.means.shape[1], block.covariances.shape[1], descriptor)
    records = np.zeros((len(block.counts), 1), layout)
    for first in range(0, len(records), PIECE):
        part, into = block.rows(slice(first, first + PIECE)), records[first : first + PIECE, 0]
        into["count"], into["change"], into["means"] = part.counts, part.changes, _codes(part.means)
        if part.covariances.size:
            into["spreads"] = _codes(np.sqrt(np.maximum(part.variances, 0)))
            into["angles"] = np.rint(_angles(part) / _angle_step(into["angles"].dtype))
    return Packed(records.view(np.uint8), layout)


def _codes(numbers: Floats) -> Floats:
    codes = np.rint(STEPS * np.arcsinh(numbers / UNIT))
    if not np.abs(codes).max() < 2**15:
        raise LogcovError("the segments hold numbers that are too large to be features")
    return np.asarray(codes)


@cache
def _numbers() -> Floats:
    """Return what each code stands for. Negative ones count from the end."""
    return UNIT * np.sinh(np.arange(2**16).astype(np.int16) / STEPS)


def _angles(block: Block) -> Floats:
    size = block.means.shape[1]
    # A variance is a difference from the mean's square, and so is rounded as coarsely as that.
    scales = np.diag((np.abs(block.variances) + np.square(block.means)).max(axis=0) + UNIT**2)
    factors = np.linalg.cholesky(Regulariser(scales, 1)(block.covariances, 1))
    rests = np.cumsum(np.square(factors[..., ::-1]), axis=2)[..., ::-1]
    i, j = _below_diagonal(size)
    return np.asarray(np.arctan2(factors[:, i, j], np.sqrt(rests[:, i, j + 1])))


def _factors(spreads: Floats, angles: NDArray[Any]) -> Floats:
    count, size = spreads.shape
    (sines, cosines), (i, j) = _circle(angles.dtype), _below_diagonal(size)
    factors, rests = np.tile(np.eye(size), (count, 1, 1)), np.ones((count, size, size))
    factors[:, i, j], rests[:, i, j + 1] = sines[angles], cosines[angles]
    rests[..., :1] = spreads[..., None]
    return np.asarray(factors * np.cumprod(rests, axis=2))


def _angle_step(dtype: np.dtype[Any]) -> float:
    return float(np.pi / 2 / np.iinfo(dtype).max)


@cache
def _circle(dtype: np.dtype[Any]) -> tuple[Floats, Floats]:
    angles = np.arange(256**dtype.itemsize).astype(dtype) * _angle_step(dtype)
    return np.sin(angles), np.cos(angles)


@cache
def _below_diagonal(size: int) -> tuple[NDArray[np.intp], ...]:
    return np.tril_indices(size, -1)
