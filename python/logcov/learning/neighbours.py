"""How far a clip lies from each training clip, for explanations."""

import numpy as np

from logcov.embedding.embedding import Embedding, Vectors, pieces
from logcov.geometry.checks import Floats
from logcov.learning.panel import Panel
from logcov.learning.training import Codes, Training
from logcov.segments.segments import Segments


class Neighbours:
    """Compares mean vectors of the panel's first block. `rows` stand for the training clips."""

    def __init__(self, training: Training, rows: Codes, embed: Embedding, panel: Panel) -> None:
        self._embed, self._name, self._count = embed, panel.lead, len(training.clip_classes)
        self._clips, owners = np.unique(training.owners[rows], return_inverse=True)
        means = []
        for clips in pieces(np.arange(len(self._clips))):
            own = slice(*np.searchsorted(owners, [clips[0], clips[-1] + 1]))
            means.append(
                self._vectors(training.segments[rows[own]], 1).clip_means(owners[own] - clips[0])
            )
        self._means = Vectors(np.vstack([m.even for m in means]), np.vstack([m.odd for m in means]))
        self._sided = np.isin(training.clip_classes[self._clips], panel.twins)

    def __call__(self, segments: Segments, n_jobs: int | None) -> Floats:
        """It is infinite where the block saw nothing of either clip."""
        distances, seen = np.full(self._count, np.inf), segments.blocks[self._name].counts > 0
        if seen.any():
            mean = self._vectors(segments[seen], n_jobs).clip_means(np.zeros(seen.sum(), np.intp))
            plain = np.square(self._means.odd - mean.odd).sum(axis=1)
            mirrored = np.where(
                self._sided, np.inf, np.square(self._means.odd + mean.odd).sum(axis=1)
            )
            even = np.square(self._means.even - mean.even).sum(axis=1)
            distances[self._clips] = np.sqrt(even + np.minimum(plain, mirrored))
        return distances

    def _vectors(self, segments: Segments, n_jobs: int | None) -> Vectors:
        return self._embed.each(segments, n_jobs, [self._name]).vectors[self._name]
