"""Whether people mark a class from just before its motion begins, and until just after it ends.

Most do, for an actor that enters and leaves the view. Bouts that followed the motion alone would
then always be shorter than the marks, by a sixth for KTH's runs.
"""

import numpy as np
from numpy.typing import NDArray

from logcov.base.times import TICKS_PER_SECOND
from logcov.embedding.embedding import evenly
from logcov.geometry.checks import Floats
from logcov.learning import stillness
from logcov.learning.training import Training
from logcov.segments.segments import Segments

LEAST_MARGIN, LONGEST_MARGIN = 0.4, 0.5
"""In steps, and in seconds. Judgements: more stillness is a loose cut, and no way of marking."""
CLIPS_A_CLASS = 50
"""A judgement: enough for a median."""


def margins(training: Training) -> NDArray[np.bool_]:
    """Return (2, classes): whether marks usually begin early, and whether they end late."""
    how, found = training.segments.descriptor, np.zeros((2, training.class_count), bool)
    if how.lead.of_masks or how.version == 1:
        return found
    rows = np.flatnonzero(stillness.moving(training.segments))
    clips, firsts, counts = np.unique(training.owners[rows], return_index=True, return_counts=True)
    step = how.step / TICKS_PER_SECOND
    for code in np.unique(training.clip_classes[clips]):
        own = np.flatnonzero(training.clip_classes[clips] == code)
        own = own[evenly(np.ones(len(own)), CLIPS_A_CLASS)]
        start, end = training.spans[clips[own]].T
        # No segment reaches the clip's last frames, so nothing is known of them.
        room = end - start - how.shortest(0)
        seen_until = start + np.floor(room / step + 1e-6) * step + how.length / TICKS_PER_SECOND
        early = _motion(training.segments[rows[firsts[own]]])[0] - start
        late = seen_until - _motion(training.segments[rows[firsts[own] + counts[own] - 1]])[1]
        usual = np.median([early, late], axis=1)
        found[:, code] = (usual >= LEAST_MARGIN * step) & (usual <= LONGEST_MARGIN)
    return found


def _motion(segments: Segments) -> tuple[Floats, Floats]:
    """Return when each segment's motion begins and ends, were it spread evenly between them."""
    middle, half = segments.means[:, 2] + 0.5, np.sqrt(3 * segments.covariances[:, 2, 2])
    first, last = (segments.start + (middle + side * half) / TICKS_PER_SECOND for side in (-1, 1))
    return first, last
