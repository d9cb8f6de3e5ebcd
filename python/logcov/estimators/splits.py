"""Which clips an evaluation holds out together."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from logcov.base.errors import LogcovError
from logcov.learning.examples import Example, group_codes
from logcov.learning.overlaps import Stretch, same_actor, shared_view, simultaneous

# Judgements. Beyond these, several groups or files are held out at a time, so that time grows with
# the data and not with its square.
MAX_GROUP_FOLDS = 30
MAX_FILE_FOLDS = 10


@dataclass(frozen=True)
class Fold:
    """Places in the list of examples."""

    training: list[int]
    held: list[int]


def split(examples: Sequence[Example]) -> list[Fold]:
    """Return folds that hold out every example once, with the whole of its group or file."""
    codes = group_codes(examples)
    grouped = all(example.group is not None for example in examples)
    firsts = np.unique(codes, return_index=True)[1].tolist()
    if len(firsts) < 2:
        unit = "group" if grouped else "video file"
        raise LogcovError(
            f"all the clips are from one {unit}, so nothing can be held out: "
            "give at least two groups"
        )
    # Dealt out in order of label, so that every fold has some of each class.
    firsts.sort(key=lambda index: examples[index].label)
    count = min(len(firsts), MAX_GROUP_FOLDS if grouped else MAX_FILE_FOLDS)
    dealt = np.argsort(codes[firsts]) % count
    held = [np.flatnonzero(dealt[codes] == fold).tolist() for fold in range(count)]
    stretches = _stretches(examples)
    return [Fold(_training(examples, stretches, places), places) for places in held]


def caveats(examples: Sequence[Example], folds: Sequence[Fold]) -> list[str]:
    """Return a sentence on each thing that makes the figures too good or too bad."""
    notes = []
    if any(example.group is None for example in examples):
        notes.append(
            "Clips without a group were held out by whole video files. The figure may flatter, "
            "since the same person or scene can be on both sides."
        )
    if any(len(fold.training) + len(fold.held) < len(examples) for fold in folds):
        notes.append(
            "Some clips share frames with a clip of another group. "
            "Each was kept out of training while the other was held out."
        )
    unseen = set()
    for fold in folds:
        trained = {examples[index].label for index in fold.training}
        unseen |= {examples[index].label for index in fold.held} - trained
    notes += [
        f"Every clip of {label!r} was held out at once, so none of them could be recognised."
        for label in sorted(unseen)
    ]
    return notes


def _training(examples: Sequence[Example], stretches: list[Stretch], held: list[int]) -> list[int]:
    """Return the clips that share no pixel of any frame with one that is held out."""
    others = sorted(set(range(len(examples))).difference(held))
    sides = [[stretches[index] for index in side] for side in (others, held)]
    barred = set()
    for i, j in simultaneous(sides[0], sides[1], slack=1e-3):  # Less is rounding.
        ours, theirs = examples[others[i]], examples[held[j]]
        a, b = ours.segments, theirs.segments
        apart = same_actor(a, b) is False  # Each leaves the other out.
        if not apart and shared_view(a.region, b.region, a.view):
            barred.add(others[i])
    training = [index for index in others if index not in barred]
    if len({examples[index].label for index in training}) < 2:
        first = examples[held[0]]
        name = first.source if first.group is None else f"group {first.group!r}"
        raise LogcovError(
            f"holding out {name} leaves fewer than two classes to learn from: "
            "each class needs clips from at least two groups or files"
        )
    return training


def _stretches(examples: Sequence[Example]) -> list[Stretch]:
    """Times at different given rates cannot be compared, so such clips count as all their video."""
    rates = Counter(recording for recording, _ in {(e.recording, e.segments.fps) for e in examples})
    whole = 0.0, math.inf
    spans = [e.span if rates[e.recording] == 1 else whole for e in examples]
    return [(e.recording, *span) for e, span in zip(examples, spans, strict=True)]
