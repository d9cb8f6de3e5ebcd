"""The clips of an evaluation, laid out in two dimensions."""

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from logcov.estimators.evaluation import Evaluation
from logcov.learning.model import Model
from logcov.segments.segments import join

SEGMENTS_A_CLIP = 16
NEIGHBOURS = 15


def clip_vectors(evaluation: Evaluation, n_jobs: int | None) -> NDArray[np.float64]:
    """Return each clip's mean log-covariance vector, over a few evenly spread segments."""
    examples = [outcome.example for outcome in evaluation.outcomes]
    judge = Model.from_examples(examples, evaluation.settings, n_jobs=n_jobs).judge
    samples = [e.segments[:: -(-len(e.segments) // SEGMENTS_A_CLIP)] for e in examples]
    ends = np.cumsum([len(sample) for sample in samples])
    return np.array([rows.mean(axis=0) for rows in np.split(judge.embed(join(samples)), ends[:-1])])


def flattened(vectors: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return a point in the unit square for each vector, with neighbours kept together by t-SNE."""
    from sklearn.manifold import TSNE  # Late: the timeline page needs no scikit-learn.

    if np.ptp(vectors, axis=0).max() < 1e-9:
        return np.full((len(vectors), 2), 0.5)
    perplexity = min(NEIGHBOURS, (len(vectors) - 1) / 3)
    with threadpool_limits(1):  # The same map on any number of cores.
        points = TSNE(perplexity=perplexity, max_iter=500, random_state=0).fit_transform(vectors)
    extent = np.ptp(points, axis=0)
    middle = points.min(axis=0) + extent / 2
    return np.asarray(0.5 + (points - middle) / np.maximum(extent, 1e-9), np.float64)
