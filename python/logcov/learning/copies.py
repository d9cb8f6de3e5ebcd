"""Finds training clips that repeat one another, even if encoded again or mirrored."""

import numpy as np

from logcov.geometry.checks import Floats
from logcov.learning.training import Codes, Training

SEGMENTS_COMPARED, NEIGHBOURS = 6, 200
"""Judgements, which keep the time linear in the number of clips."""


def find_originals(training: Training) -> Codes:
    """Return, for each clip, the first clip that it is a copy of, or else itself."""
    covariances, features = training.segments.covariances, training.segments.descriptor.lead
    mirror, limit = features.mirror(), features.copy_tolerance
    lengths = np.bincount(training.owners)
    places = np.linspace(0, lengths - 1, SEGMENTS_COMPARED, axis=1).astype(np.intp)
    picked = places + (np.cumsum(lengths) - lengths)[:, None]
    variances = np.abs(np.einsum("nii->ni", covariances)[picked])
    variances = variances + variances[..., np.abs(mirror).argmax(axis=1)] + 1e-12
    spreads = np.log(variances).reshape(len(lengths), -1)

    def correlations(clip: int) -> Floats:
        plain, units = covariances[picked[clip]], np.sqrt(variances[clip])
        mirrored = mirror @ plain @ mirror.T
        either = np.abs(plain + mirrored) + np.abs(plain - mirrored)
        return np.asarray(either / units[:, :, None] / units[:, None])

    # Copies have one length and nearly one spread, so only neighbours in those are compared.
    originals, order = np.arange(len(lengths)), np.lexsort((spreads.sum(axis=1), lengths))
    for place, clip in enumerate(order):
        around = order[max(0, place - NEIGHBOURS) : place + NEIGHBOURS]
        around = around[(lengths[around] == lengths[clip]) & (around < clip)]
        gaps = np.abs(spreads[around] - spreads[clip]).mean(axis=1)
        for other in np.sort(around[gaps < 3 * limit]):
            if np.abs(correlations(other) - correlations(clip)).mean() < limit:
                originals[clip] = other
                break
    return originals
