"""Segments as sketches: short unit vectors that follow the action, and not its phase.

An action lasts, while its phase and the noise change from one segment to the next. So the axes are
those along which the embedding varies most, for how much it varies between neighbouring segments:
slow feature analysis (Wiskott and Sejnowski, 2002). A mirror changes no sketch.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from logcov.base.threads import one_blas_thread
from logcov.base.times import TICKS_PER_SECOND
from logcov.discovery.packing import pack, unpack
from logcov.discovery.recordings import AXES, LENGTH, Recording, Sketches
from logcov.embedding.embedding import TYPICAL_SEGMENTS, Embedding, evenly
from logcov.geometry.checks import Floats
from logcov.segments.segments import Segments, join

RIDGE, FLATTENING = 0.3, 0.2
"""Chosen by searching joined Weizmann clips, also slowed and looped, and KTH's recordings. The
ridge is a share of the mean noise. An axis is divided by its slowness to the power `FLATTENING`."""
SAMPLE = 12_000
"""About this many segments choose the axes. A judgement: 70 for each number of the embedding."""
BRISK = 0.9
"""A still silhouette changes far less than this quantile of those that change at all."""


@dataclass(frozen=True, eq=False)
class Space:
    typical: Segments
    """What the embedding is fitted to."""
    packed: bytes
    """Those segments, for a file."""
    centre: Floats
    axes: Floats
    still_below: float

    @cached_property
    def embed(self) -> Embedding:
        return Embedding(self.typical, n_jobs=1)

    def sketch(self, segments: Segments, n_jobs: int | None) -> Sketches:
        # The trace gives a direction to a segment at the very centre, which is not still.
        places = unit((self.embed(segments, n_jobs).even - self.centre) @ self.axes + 1e-6)
        places[_still(segments, self.still_below)] = 0
        return np.rint(LENGTH * places).astype(np.int8)

    def placed(self, recording: Recording, n_jobs: int | None) -> Recording:
        """Return the recording with its sketches."""
        parts = [self.sketch(chunk, n_jobs) for chunk in recording.unpacked()]
        return replace(recording, sketches=np.vstack([np.zeros((0, AXES), np.int8), *parts]))


def fit_space(recordings: Sequence[Recording], n_jobs: int | None) -> Space | None:
    """Return None if the recordings hold no segment."""
    from scipy.linalg import eigh

    chunks = [(each, number) for each in recordings for number in range(len(each.chunks))]
    if not chunks:
        return None
    wanted = len(chunks) * SAMPLE // sum(len(each.outline) for each in recordings)
    sample = [chunks[i][0].chunk(chunks[i][1]) for i in evenly(np.ones(len(chunks)), wanted)]
    rows, how = join(sample), sample[0].descriptor
    changes = rows.changes[rows.changes > 0]
    brisk = float(np.quantile(changes, BRISK)) if len(changes) else 1.0
    # A model takes this share of its calmest class, which is about that share of the briskest.
    still_below = how.lead.still_share**2 * brisk
    moving = ~_still(rows, still_below)
    rows = rows[moving] if moving.any() else rows
    typical = rows[evenly(np.ones(len(rows)), TYPICAL_SEGMENTS)]
    packed = pack(typical.blocks)  # As it will be read back, so that loading changes no answer.
    typical = replace(typical, blocks=unpack(packed, len(typical), how.sets))

    vectors = Embedding(typical, n_jobs=1)(rows, n_jobs).even
    centre, size = vectors.mean(axis=0), vectors.shape[1]
    lag = -(-how.length // how.step)  # Nearer segments share frames, and so noise.
    apart = rows.start[lag:] - rows.start[:-lag]
    jumps = (vectors[lag:] - vectors[:-lag])[np.isclose(apart, lag * how.step / TICKS_PER_SECOND)]
    noise = jumps.T @ jumps / max(2 * len(jumps), 1)
    noise += (RIDGE * np.trace(noise) / size + 1e-6) * np.eye(size)
    with one_blas_thread():  # SciPy has a BLAS of its own, which may only now have been loaded.
        slowness, axes = eigh((vectors - centre).T @ (vectors - centre) / len(vectors), noise)
    # An axis that is no slower than noise must not be made to count for more.
    axes = (axes * np.maximum(slowness, 1) ** -FLATTENING)[:, ::-1][:, :AXES]
    axes = np.pad(axes, ((0, 0), (0, AXES - axes.shape[1])))
    return Space(typical, packed, centre, axes, still_below)


def unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12))


def _still(segments: Segments, below: float) -> NDArray[np.bool_]:
    return np.asarray((segments.changes < below) | (segments.counts == 0))
