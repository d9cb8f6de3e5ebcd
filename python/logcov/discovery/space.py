"""Segments as sketches: short unit vectors that follow the action, and not its phase.

An action lasts, while its phase and the noise change from one segment to the next. So the axes are
those along which the embedding varies most, for how much it varies between neighbouring segments:
slow feature analysis (Wiskott and Sejnowski, 2002). A mirror changes no sketch.

A still segment is sketched by its posture instead, along axes of its own. A moving one is not: a
build is slower than any action, and posture lowered the search's precision from 0.97 to 0.92.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from logcov.base.threads import one_blas_thread
from logcov.base.times import TICKS_PER_SECOND
from logcov.discovery.packing import pack, unpack
from logcov.discovery.recordings import AXES, LENGTH, POSE_AXES, WIDTH, Recording, Sketches
from logcov.embedding.embedding import TYPICAL_SEGMENTS, Embedding, evenly
from logcov.geometry.checks import Floats
from logcov.segments.descriptor import Descriptor
from logcov.segments.segments import Segments, join

RIDGE, FLATTENING = 0.3, 0.2
"""Chosen by searching joined Weizmann clips, also slowed and looped, and KTH's recordings. The
ridge is a share of the mean noise. An axis is divided by its slowness to the power `FLATTENING`."""
SAMPLE = 12_000
"""About this many segments choose the axes. A judgement: 70 for each number of the embedding."""
BRISK = 0.9
"""A still silhouette changes far less than this quantile of those that change at all."""
POSE_SCALE = 3.0
"""Two postures that lie this far to either side of the usual one are unrelated. In Weizmann,
standing and bending lie about 6 apart, and two people who do the same about 2."""
STILL_SAMPLE, STILL_OF_A_CHUNK = 3000, 8
"""About this many still segments are looked at, and this few of each chunk. Judgements."""


class Frame(NamedTuple):
    """A place among one block's vectors, and the directions from it that count."""

    centre: Floats
    axes: Floats

    def __call__(self, vectors: Floats) -> Floats:
        return (vectors - self.centre) @ self.axes


@dataclass(frozen=True, eq=False)
class Space:
    typical: Segments
    """What the embedding is fitted to."""
    packed: bytes
    """Those segments, for a file."""
    still_below: float
    frames: Sequence[Frame] = ()
    """That of the moving segments, and then that of the still ones."""

    @cached_property
    def embed(self) -> Embedding:
        return Embedding(self.typical, n_jobs=1)

    def vectors(self, segments: Segments, still: bool, n_jobs: int | None) -> Floats:
        """Return what segments of this sort are sketched from."""
        name = _posture(segments.descriptor) if still else segments.descriptor.features
        return self.embed.each(segments, n_jobs, [name]).vectors[name].even

    def sketch(self, segments: Segments, n_jobs: int | None) -> Sketches:
        moving, held = _sorted(segments, self.still_below)
        places = np.zeros((len(segments), WIDTH))
        # The trace gives a direction to a segment at the very centre.
        places[moving, :AXES] = self.frames[0](self.vectors(segments[moving], False, n_jobs)) + 1e-6
        # The last number is the same for all, so that noise about one posture is no difference.
        places[held, AXES:-1] = self.frames[1](self.vectors(segments[held], True, n_jobs))
        places[held, -1] = POSE_SCALE
        return np.rint(LENGTH * unit(places)).astype(np.int8)

    def placed(self, recording: Recording, n_jobs: int | None) -> Recording:
        """Return the recording with its sketches."""
        parts = [self.sketch(chunk, n_jobs) for chunk in recording.unpacked()]
        return replace(recording, sketches=np.vstack([np.zeros((0, WIDTH), np.int8), *parts]))


def fit_space(recordings: Sequence[Recording], n_jobs: int | None) -> Space | None:
    """Return None if the recordings hold no segment."""
    if not any(each.chunks for each in recordings):
        return None
    rows = _sample(recordings)
    changes, how = rows.changes[rows.changes > 0], rows.descriptor
    brisk = float(np.quantile(changes, BRISK)) if len(changes) else 1.0
    # A model takes this share of its calmest class, which is about that share of the briskest.
    still_below = how.lead.still_share**2 * brisk
    moving, held = map(np.flatnonzero, _sorted(rows, still_below))
    # Still silhouettes would sway the chart of the moving ones, with which they share a block.
    others = np.flatnonzero(rows.counts == 0) if len(moving) else np.arange(len(rows))
    some = [r[evenly(np.ones(len(r)), TYPICAL_SEGMENTS)] for r in (moving, others) if len(r)]
    typical = rows[np.concatenate(some)]
    packed = pack(typical.blocks)  # As it will be read back, so that loading changes no answer.
    typical = replace(typical, blocks=unpack(packed, len(typical), how.sets))

    space = Space(typical, packed, still_below)
    actions = _slowest(space.vectors(rows[moving], False, n_jobs), rows.start[moving], how)
    return replace(space, frames=(actions, _widest(space.vectors(rows[held], True, n_jobs))))


def _sample(recordings: Sequence[Recording]) -> Segments:
    """Take chunks at random until enough moves in them, however much of the time is still."""
    chunks = [(each, number) for each in recordings for number in range(len(each.chunks))]
    quota = max(STILL_OF_A_CHUNK, STILL_SAMPLE // len(chunks))
    parts, moving = dict[int, Segments](), 0
    for i in np.random.default_rng(0).permutation(len(chunks)):
        chunk = chunks[i][0].chunk(chunks[i][1])
        kept, others = chunk.counts > 0, np.flatnonzero(chunk.counts == 0)
        moving += kept.sum()
        if len(others) and len(parts) * quota < STILL_SAMPLE:
            kept[others[evenly(np.ones(len(others)), quota)]] = True
        if kept.any():
            parts[i] = chunk[kept]
        if moving >= SAMPLE:
            break
    return join([parts[i] for i in sorted(parts)])


def _slowest(vectors: Floats, start: Floats, how: Descriptor) -> Frame:
    from scipy.linalg import eigh

    count, size = max(len(vectors), 1), vectors.shape[1]
    centre = vectors.sum(axis=0) / count
    lag = -(-how.length // how.step)  # Nearer segments share frames, and so noise.
    apart = start[lag:] - start[:-lag]
    jumps = (vectors[lag:] - vectors[:-lag])[np.isclose(apart, lag * how.step / TICKS_PER_SECOND)]
    noise = jumps.T @ jumps / max(2 * len(jumps), 1)
    noise += (RIDGE * np.trace(noise) / size + 1e-6) * np.eye(size)
    with one_blas_thread():  # SciPy has a BLAS of its own, which may only now have been loaded.
        slowness, axes = eigh((vectors - centre).T @ (vectors - centre) / count, noise)
    # An axis that is no slower than noise must not be made to count for more.
    axes = (axes * np.maximum(slowness, 1) ** -FLATTENING)[:, ::-1][:, :AXES]
    return Frame(centre, np.pad(axes, ((0, 0), (0, AXES - axes.shape[1]))))


def _widest(vectors: Floats) -> Frame:
    """Every posture is slow, so take the principal axes, which keep the embedding's distances."""
    centre = vectors.sum(axis=0) / max(len(vectors), 1)
    axes = np.linalg.eigh((vectors - centre).T @ (vectors - centre)).eigenvectors
    return Frame(centre, axes[:, 1 - POSE_AXES :])


def unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12))


def _posture(how: Descriptor) -> str:
    """Return the block that sees a still actor. A silhouette does, and the flow never does."""
    return "posture" if "posture" in dict(how.blocks) else how.features


def _sorted(segments: Segments, below: float) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Return which rows move, and in which a still actor is seen."""
    moving = (segments.changes >= below) & (segments.counts > 0)
    return moving, ~moving & (segments.blocks[_posture(segments.descriptor)].counts > 0)
