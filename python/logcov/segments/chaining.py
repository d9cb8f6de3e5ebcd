"""The rows of many Segments as one, with no second copy of them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from typing import Any, cast

import numpy as np

from logcov.features.blocks import Block
from logcov.geometry.checks import Floats
from logcov.segments.packing import Packed
from logcov.segments.segments import Segments


class _Chain:
    """Stands in for a `Block`. Only `counts`, `changes` and `rows` are cheap."""

    def __init__(self, parts: Sequence[Block], lengths: Sequence[int]) -> None:
        self._parts, self._starts = parts, np.cumsum([0, *lengths])

    @cached_property
    def counts(self) -> Floats:
        return np.concatenate([part.counts for part in self._parts])

    @cached_property
    def changes(self) -> Floats:
        return np.concatenate([part.changes for part in self._parts])

    @cached_property
    def means(self) -> Floats:
        return np.concatenate([part.means for part in self._parts])

    @property
    def covariances(self) -> Floats:
        return _joined(self._parts).covariances

    def rows(self, chosen: Any) -> Block:
        """`chosen` are row numbers. Packed rows stay packed."""
        owners = np.searchsorted(self._starts, chosen, "right") - 1
        within = chosen - self._starts[owners]
        edges = np.flatnonzero(np.diff(owners, prepend=-1, append=-1))
        parts = [self._parts[owners[a]].rows(within[a:b]) for a, b in pairwise(edges)]
        return _joined(parts or [self._parts[0].rows(within)])


def chained(parts: Sequence[Segments]) -> Segments:
    """Return what `join` would, for taking samples from."""
    lengths = list(map(len, parts))
    blocks = {key: _Chain([part.blocks[key] for part in parts], lengths) for key in parts[0].blocks}
    start, end = (np.concatenate([getattr(part, at) for part in parts]) for at in ("start", "end"))
    return replace(parts[-1], blocks=cast(dict[str, Block], blocks), start=start, end=end)


def _joined(parts: Sequence[Any]) -> Block:
    if all(isinstance(part, Packed) for part in parts):
        return cast(Block, Packed(np.concatenate([part.codes for part in parts]), parts[0].layout))
    return Block(*map(np.concatenate, zip(*parts, strict=True)))
