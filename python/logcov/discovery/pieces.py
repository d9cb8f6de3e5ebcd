"""Recordings cut where the action changes, at a time scale that the footage sets."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from logcov.base.times import TICKS_PER_SECOND
from logcov.discovery.recordings import LENGTH, Recording
from logcov.embedding.embedding import evenly
from logcov.geometry.checks import Floats
from logcov.learning.training import Codes

SHORTEST_SCALE, LONGEST_SCALE = 1.0, 60.0
"""Seconds. Judgements: what changes faster is an action's phase, and slower the time of day."""
PATIENCE, TROUGHS, PENALTY = 0.25, 3.5, 0.13
"""The power of its length by which a longer scale is preferred, the scale's limit (see
`time_scale`), and a cut's cost as a share of the scale. Chosen on joined Weizmann clips, also
slowed and looped, on KTH's recordings and on the flies."""
PAUSE = 1.0
"""No piece has a longer gap in its sketches than this, in seconds. A judgement."""
BLOCK, BLOCKS = 2000, 50
"""The scale is measured on this many blocks of this many segments: a judgement, of four hours."""


@dataclass(frozen=True)
class Pieces:
    """Piece i is `counts[i]` sketched segments of recording `owners[i]`, from its `firsts[i]`."""

    owners: Codes
    firsts: Codes
    counts: Codes
    means: Floats
    """Of their sketches, each of which has length 1 here."""
    scale: float
    """About how many segments it takes to show an action."""


def cut(recordings: Sequence[Recording], least: int = 0) -> Pieces:
    """Cut the recordings, more finely if that is needed to get `least` pieces."""
    scale, most = time_scale(recordings), sum(len(each.sketched) for each in recordings)
    while True:
        firsts, counts, sums = zip(*(_cut(r, PENALTY * scale) for r in recordings), strict=True)
        owners = np.repeat(np.arange(len(recordings)), [len(each) for each in counts])
        if len(owners) >= min(least, most) or scale < 1:
            sizes = np.concatenate(counts)
            means = np.vstack(sums) / sizes[:, None]
            return Pieces(owners, np.concatenate(firsts), sizes, means, scale)
        scale /= 2


def time_scale(recordings: Sequence[Recording]) -> float:
    """Return the length of window, in segments, at which neighbouring windows differ most.

    That difference (the Allan variance) has one hump at an action's own cycle, and another at the
    length of a bout. `PATIENCE` prefers the second. If bouts are far longer than the trough
    between the two, the trough sets the scale, so that the short ones among them are not lost.
    """
    rate = TICKS_PER_SECOND / recordings[0].outline.descriptor.step
    lengths = [len(each.sketched) for each in recordings if len(each.sketched)]
    longest = min(LONGEST_SCALE * rate, np.median(lengths or 0) / 2 - 1)
    if longest <= (shortest := max(SHORTEST_SCALE * rate, 1)):
        return shortest
    rows = np.vstack([each.sketches[each.sketched] for each in recordings])
    blocks = np.split(rows, range(BLOCK, len(rows), BLOCK))
    sums = np.vstack([blocks[i] for i in evenly(np.ones(len(blocks)), BLOCKS)]).cumsum(0, "f4")

    sizes = np.geomspace(shortest, longest, 16).astype(int)
    differences = [
        np.square((sums[2 * n :] - 2 * sums[n:-n] + sums[: -2 * n]) / n).mean() for n in sizes
    ]
    hump = int((differences * sizes**PATIENCE).argmax())
    return float(min(sizes[hump], TROUGHS * sizes[np.argmin(differences[: hump + 1])]))


def _cut(recording: Recording, penalty: float) -> tuple[Codes, Codes, Floats]:
    """Join neighbours, cheapest first, while that adds less than `penalty` to the squared error.

    Each round joins every pair that is cheaper than the pairs beside it, so rounds are few.
    """
    rows = recording.sketched
    sums = np.pad(recording.sketches[rows].cumsum(0, float) / LENGTH, ((1, 0), (0, 0)))
    paused = recording.outline.start[rows[1:]] - recording.outline.end[rows[:-1]] > PAUSE
    # A trace of noise settles ties, which would otherwise take a round each.
    extra = np.where(paused, np.inf, np.random.default_rng(0).uniform(0, 1e-9, len(paused)))
    edges = np.arange(len(rows) + 1)
    while True:
        counts, totals = np.diff(edges), np.diff(sums[edges], axis=0)
        gaps = np.square(np.diff(totals / counts[:, None], axis=0)).sum(axis=1)
        costs = gaps / (1 / counts[1:] + 1 / counts[:-1]) + extra[edges[1:-1] - 1]
        beside = np.r_[penalty, np.minimum(costs, penalty), penalty]
        joined = np.flatnonzero((costs < beside[:-2]) & (costs <= beside[2:]))
        if not len(joined):
            return edges[:-1], counts, totals
        edges = np.delete(edges, joined + 1)
