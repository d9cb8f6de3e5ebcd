"""Finds training clips that repeat one another, even if encoded again or mirrored."""

from functools import lru_cache

import numpy as np

from logcov.geometry.checks import Floats
from logcov.learning.training import Codes, Training

SEGMENTS_COMPARED, NEIGHBOURS = 6, 200
"""Judgements, which keep the time linear in the number of clips."""


def find_originals(training: Training) -> Codes:
    """Return, for each clip, the first clip that it is a copy of, or else itself."""
    moving = np.flatnonzero(training.segments.counts)
    clips, lengths = np.unique(training.owners[moving], return_counts=True)
    originals = np.arange(len(training.clip_classes))
    if len(clips):
        places = np.linspace(0, lengths - 1, SEGMENTS_COMPARED, axis=1).astype(np.intp)
        picked = moving[places + (np.cumsum(lengths) - lengths)[:, None]]
        originals[clips] = clips[_by_motion(training, picked, lengths)]
    # One actor who holds one posture twice looks the same, so only the very same numbers count.
    seen: dict[int, int] = {}
    for clip in np.setdiff1d(np.arange(len(originals)), clips):
        rows = np.arange(*np.searchsorted(training.owners, [clip, clip + 1]))
        means = (block.rows(rows).means.tobytes() for block in training.segments.blocks.values())
        originals[clip] = seen.setdefault(hash(tuple(means)), clip)
    return originals


def _by_motion(training: Training, picked: Codes, lengths: Codes) -> Codes:
    """`picked` has a few rows of each clip, and `lengths` counts those in which something moves."""
    features = training.segments.descriptor.lead
    block, mirror = training.segments.blocks[features.name], features.mirror()

    def variances(rows: Codes) -> Floats:
        own = np.abs(block.rows(rows.ravel()).variances)
        return np.asarray(own + own[:, np.abs(mirror).argmax(axis=1)] + 1e-12)

    @lru_cache(2 * NEIGHBOURS)
    def correlations(clip: int) -> Floats:
        plain, units = block.rows(picked[clip]).covariances, np.sqrt(variances(picked[clip]))
        mirrored = mirror @ plain @ mirror.T
        either = np.abs(plain + mirrored) + np.abs(plain - mirrored)
        return np.asarray(either / units[:, :, None] / units[:, None])

    spreads = np.empty((len(picked), SEGMENTS_COMPARED * features.size), np.float32)
    for first in range(0, len(picked), NEIGHBOURS):
        some = slice(first, first + NEIGHBOURS)
        spreads[some] = np.log(variances(picked[some])).reshape(-1, spreads.shape[1])

    # Copies have one length and nearly one spread, so only neighbours in those are compared.
    originals, order = np.arange(len(lengths)), np.lexsort((spreads.sum(axis=1), lengths))
    limit = features.copy_tolerance
    for place, clip in enumerate(order):
        around = order[max(0, place - NEIGHBOURS) : place + NEIGHBOURS]
        around = around[(lengths[around] == lengths[clip]) & (around < clip)]
        gaps = np.abs(spreads[around] - spreads[clip]).mean(axis=1)
        for other in np.sort(around[gaps < 3 * limit]):
            if np.abs(correlations(other) - correlations(clip)).mean() < limit:
                originals[clip] = other
                break
    return originals
