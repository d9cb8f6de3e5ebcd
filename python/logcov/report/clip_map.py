"""The clips of an evaluation, laid out in two dimensions."""

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from logcov.embedding.embedding import Embedding, Form
from logcov.estimators.evaluation import Evaluation
from logcov.learning.training import Training
from logcov.learning.twins import mirror_classes

SEGMENTS_A_CLIP, NEIGHBOURS = 16, 15
"""Judgements: enough for a steady mean, and about the size of a small class."""


def clip_vectors(evaluation: Evaluation, n_jobs: int | None) -> NDArray[np.float64]:
    """Return each clip's mean vector as its classifier sees it, over a few of its segments."""
    examples, settings = [each.example for each in evaluation.outcomes], evaluation.settings
    samples = [e.segments[:: -(-len(e.segments) // SEGMENTS_A_CLIP)] for e in examples]
    labels, classes = np.unique([example.label for example in examples], return_inverse=True)
    clips = Training.of(samples, classes, np.arange(len(samples)), labels.tolist())
    kernel = settings.classifier_for(clips.segments.descriptor) == "kernel"
    form: Form = "gaussian" if kernel else "plain"
    embed = Embedding(clips.segments, clips.weights, form=form, n_jobs=n_jobs)
    vectors = embed(clips.segments, n_jobs)
    means = vectors.clip_means(clips.owners)
    # Which way an actor faces would split every class in two, so only twins bring it in.
    sided = kernel and (mirror_classes(vectors, clips, settings.twins)[0][classes] != classes).any()
    return np.hstack([means.even, means.odd]) if sided else means.even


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
