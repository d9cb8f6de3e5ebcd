"""A short check of the user's own training data."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from logcov.learning.judge import Judge

# Judgements, which decide only what is mentioned.
FEW_CLIPS, CONFUSED_SHARE, MOST_LINES = 3, 0.2, 5
SURE = 0.7
"""A held-out clip that is given to another class this confidently may have the wrong label."""


def check_data(judge: Judge, names: Sequence[str]) -> list[str]:
    """Return sentences on what looks wrong. `names` are the clips'."""
    validation, labels = judge.validation, judge.training.labels
    truth = judge.training.clip_classes[validation.clips]
    right = int((validation.support.argmax(axis=1) == truth).sum())
    summary = f"Held out in turn, {right} of {len(truth)} training clips are recognised."
    lines = [summary] if len(truth) else []
    findings = (
        _scarce(judge, labels),
        _confused(judge, labels),
        _perhaps_twins(judge, labels),
        _mislabelled(judge, names, labels),
        _duplicated(judge, names),
    )
    for found in map(list, findings):
        lines += found[:MOST_LINES]
        if len(found) > MOST_LINES:
            lines.append(f"There are {len(found) - MOST_LINES} more like that.")
    return lines


def _scarce(judge: Judge, labels: Sequence[object]) -> Iterator[str]:
    classes, groups = judge.training.clip_classes, judge.training.clip_groups
    for code, count in enumerate(np.bincount(classes)):
        if count < FEW_CLIPS:
            yield f"Too few examples: {labels[code]} has {count}. Give it {FEW_CLIPS} or more."
        elif len(set(groups[classes == code])) == 1 < len(set(groups)):
            yield f"Too little variety: every clip of {labels[code]} is from one group or video."


def _confused(judge: Judge, labels: Sequence[object]) -> Iterator[str]:
    truth = judge.training.clip_classes[judge.validation.clips]
    pairs = Counter(zip(truth, judge.validation.support.argmax(axis=1), strict=True))
    totals = np.bincount(truth)
    for (code, taken_for), count in pairs.most_common():
        if code != taken_for and count > CONFUSED_SHARE * totals[code]:
            yield (
                f"Confused: {labels[code]} is taken for {labels[taken_for]} "
                f"in {count} of {totals[code]} clips."
            )


def _perhaps_twins(judge: Judge, labels: Sequence[object]) -> Iterator[str]:
    for a, b in judge.scorer.doubts:
        yield (
            f"Perhaps twins: {labels[a]} and {labels[b]} are shown going opposite ways, and the "
            "direction is ignored. If it is what tells them apart, name them with --twins (twins)."
        )


def _mislabelled(judge: Judge, names: Sequence[str], labels: Sequence[object]) -> Iterator[str]:
    probabilities = judge.probabilities(judge.validation.support)
    for row in np.argsort(-probabilities.max(axis=1), kind="stable"):
        clip, taken_for = judge.validation.clips[row], probabilities[row].argmax()
        code = judge.training.clip_classes[clip]
        if taken_for != code and probabilities[row, taken_for] >= SURE:
            yield (
                f"Perhaps mislabelled: {names[clip]} is labelled {labels[code]}, "
                f"but looks like {labels[taken_for]}."
            )


def _duplicated(judge: Judge, names: Sequence[str]) -> Iterator[str]:
    for clip, original in enumerate(judge.originals.tolist()):
        if original != clip:
            yield f"Perhaps duplicated: {names[clip]} looks like a copy of {names[original]}."
