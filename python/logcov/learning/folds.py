"""What is held out together when a model tests itself on its own training clips."""

import numpy as np

from logcov.learning.training import Codes, Training

FOLDS = 5  # The customary number.
NEVER_HELD_OUT = -1


def assign_folds(training: Training, originals: Codes) -> Codes:
    """Return each segment's fold. No fold holds the whole of a class.

    Groups stay whole. A class in one group is split by clip, and a class of one clip in halves.
    A copy goes with its original, which would otherwise give it away.
    """
    classes, groups = training.clip_classes, training.clip_groups[originals]
    seen = np.zeros((FOLDS, training.class_count))
    clip_folds = np.zeros(len(classes), np.intp)
    rarity, by_group = 1 / np.bincount(classes) ** 2, np.argsort(groups, kind="stable")
    for members in np.split(by_group, np.flatnonzero(np.diff(groups[by_group])) + 1):
        brought = np.bincount(classes[members], minlength=training.class_count)
        # The fold that has least of this group's classes, above all of its rare ones.
        fold = np.argmin(seen @ (brought * rarity) + 1e-9 * seen.sum(axis=1))
        clip_folds[members] = fold
        seen[fold] += brought

    folds, rows_of_clips = clip_folds[training.owners], training.rows_of_clips()
    for code in np.flatnonzero((seen > 0).sum(axis=0) < 2):
        members = np.flatnonzero(classes == code)
        parts = np.unique(originals[members], return_inverse=True)[1]
        for clip, part in zip(members, parts, strict=True):
            rows = rows_of_clips[clip]
            if parts.any():
                folds[rows] = (code + part) % FOLDS
            elif len(rows) > 1:
                folds[rows] = (code + 2 * np.arange(len(rows)) // len(rows)) % FOLDS
            else:
                folds[rows] = NEVER_HELD_OUT
    return folds
