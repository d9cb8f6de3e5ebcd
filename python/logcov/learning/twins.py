"""Finds the classes that are each other's mirror images, such as left arm and right arm."""

import numpy as np

from logcov.embedding.embedding import Vectors
from logcov.learning.training import Codes, Training

# Both are ratios of squared distances between the classes' mean vectors.
CLOSER_IN_A_MIRROR = 0.6
"""Mirrored over plain. Classes that are themselves symmetric come out near 1."""
WITHIN_THE_SPREAD = 0.5
"""Mirrored over the spread within the classes. Running left and skipping right come out above."""

ON_THEIR_OWN_SIDE = 0.8
"""The share of each twin's clips. A class that is shown going both ways has no twin."""


def mirror_classes(vectors: Vectors, training: Training) -> Codes:
    """Return, for each class, the class of its mirror image: itself, unless it has a twin."""
    count = training.class_count
    shares = (training.classes == np.arange(count)[:, None]) * training.weights
    shares /= shares.sum(axis=1, keepdims=True)
    means = Vectors(shares @ vectors.even, shares @ vectors.odd)
    squares = means.squares()
    spread = shares @ vectors.squares() - squares
    unturned = squares[:, None] + squares - 2 * means.even @ means.even.T
    agreement = 2 * means.odd @ means.odd.T
    plain, mirrored = unturned - agreement, unturned + agreement

    # A rigid shape has no spread, so rounding alone must not keep its twin away.
    limit = WITHIN_THE_SPREAD * (spread[:, None] + spread) / 2 + 0.01 * plain
    alike = np.triu((mirrored < CLOSER_IN_A_MIRROR * plain) & (mirrored < limit), 1)
    images, clips = np.arange(count), vectors.clip_means(training.owners).odd
    for a, b in np.argwhere(alike)[np.argsort(mirrored[alike], kind="stable")]:
        sides = clips @ (means.odd[a] - means.odd[b]) > 0
        one_sided = min(
            sides[training.clip_classes == a].mean(), (~sides)[training.clip_classes == b].mean()
        )
        if one_sided >= ON_THEIR_OWN_SIDE and images[a] == a and images[b] == b:
            images[a], images[b] = b, a
    return images
