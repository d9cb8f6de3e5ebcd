"""How much each block counts, as the held-out training clips decide."""

from dataclasses import dataclass, field
from itertools import permutations
from typing import Annotated, Any, TypeAlias

import numpy as np
from msgspec import Meta

from logcov.geometry.checks import Floats
from logcov.learning.calibration import log_probabilities
from logcov.learning.folds import NEVER_HELD_OUT
from logcov.learning.model_format import FORMAT
from logcov.learning.training import Codes, Training

Share: TypeAlias = Annotated[float, Meta(gt=0, le=1)]
Weights: TypeAlias = dict[str, Share]

CONTEXT = "context"
WINDOWS = 1.28, 2.56, 5.12
"""The seconds of context that are tried. A judgement: from a stride to a few actions in a row."""
STEPS = 10
"""A weight is a whole number of tenths."""
SHARPNESS, MOMENT = 8.0, 0.8
"""Of the softmax, and the seconds in which a timeline decides. About those of docs/accuracy.md."""
USUAL, FEW_CLIPS = {"travel": 0.4}, 30
"""What a block gets unless the test says otherwise, and the clips at which it gets half of that.
Travel helped on Weizmann, KTH and the flies, also where a class had too few people to show it."""
LEANING = 8.0
"""What it costs, in nats, to move all the weight."""


@dataclass(frozen=True)
class Weighing:
    """What the validation chose. A block with no weight is left out."""

    moving: Weights
    still: Weights = field(default_factory=dict)
    """For the segments in which nothing moves."""
    context: Annotated[float, Meta(ge=0, le=1)] = 0.0
    seconds: float = 0.0
    """The length of the context."""
    sequences: tuple[int, ...] = ()
    """The classes that are made of others, and so are known only by their context."""

    @property
    def shares(self) -> dict[str, Weights]:
        """Each block's share, where something moves and where nothing does."""
        return {"moving": with_context(self.moving, self.context), "still": self.still}

    def sentences(self, still_classes: list[object]) -> list[str]:
        lines = [f"What counts is {_listed(self.shares['moving'])}."] if self.moving else []
        if self.context:
            lines.append(f"The context is {self.seconds:g} s long, and a stream waits for it.")
        if self.still:
            lines.append(f"These classes are still: {', '.join(map(str, still_classes))}.")
            lines.append(f"Where nothing moves, what counts is {_listed(self.still)}.")
        return lines

    @staticmethod
    def from_json(stored: dict[str, Any], blocks: list[str]) -> "Weighing":
        """A model of one block may have none stored."""
        found = FORMAT.checked({"moving": {blocks[0]: 1.0}} | stored, Weighing)
        panels = (found.moving, blocks), (found.still, blocks[1:])
        known = all(
            not own or next(iter(names), None) in own.keys() <= set(names) for own, names in panels
        )
        FORMAT.require(known and (found.context > 0) == (found.seconds in WINDOWS), "weights")
        return found


def with_context(weights: Weights, share: float) -> Weights:
    rest = {name: round(weight * (1 - share), 12) for name, weight in weights.items()}
    return rest | ({CONTEXT: share} if share else {})


def _listed(weights: Weights) -> str:
    *others, last = (f"{name} ({weight:.0%})" for name, weight in weights.items())
    return f"{', '.join(others)} and {last}" if others else last


def fused(values: dict[str, Floats], seen: dict[str, Floats], weights: Weights) -> Floats:
    """Return each row's mean, by the blocks' weights and by how well each has `seen` it."""
    return np.asarray(sum(say[:, None] * values[name] for name, say in says(seen, weights).items()))


def says(seen: dict[str, Floats], weights: Weights) -> dict[str, Floats]:
    """Return each block's share of each row."""
    shares = {name: weight * seen[name] for name, weight in weights.items()}
    total = np.maximum(sum(shares.values()), 1e-12)
    return {name: share / total for name, share in shares.items()}


class Trial:
    """Measures held-out scores of the rows of `sample` by their log loss, in nats.

    It is half that of whole clips, and half that of their moments. Every class weighs the same.
    `say` is a row's weight within its clip. A clip counts only if it was held out whole: any block
    knows one half of a clip by the other, whatever the action.
    """

    def __init__(self, sample: Training, folds: Codes, say: Floats) -> None:
        owners, start = sample.owners, sample.segments.start
        first, last = np.searchsorted(owners, owners), np.searchsorted(owners, owners, "right")
        self._say = say = say * (folds[first] == folds[last - 1]) * (folds != NEVER_HELD_OUT)
        moments = (start - start[first] + 1e-6) // MOMENT
        new_clip = np.diff(owners, prepend=-1) != 0
        new_moment = new_clip | (np.diff(moments, prepend=0) != 0)
        self._firsts = np.flatnonzero(new_clip), np.flatnonzero(new_moment)
        sums = self._sums(say)
        self._says, clips = np.maximum(sums, 1e-300), owners[np.concatenate(self._firsts)]
        self._classes = sample.clip_classes[clips]
        sizes = np.bincount(sample.clip_classes[owners[new_clip]])
        self.clips = float((sizes > 0).sum() ** 2 / (1 / sizes[sizes > 0]).sum())
        """As many, spread evenly over the classes, would tell as much."""
        of_clip = sums / np.maximum(np.bincount(owners, say)[clips], 1e-300) / 2
        self._weights = of_clip * self.clips / (sizes > 0).sum() / sizes[self._classes]

    def pooled(self, values: Floats) -> Floats:
        """Return the mean of each clip, and then of each moment."""
        return np.asarray((self._sums((values.T * self._say).T).T / self._says).T)

    def loss(self, pooled: Floats) -> float:
        return float(self._losses(pooled).sum())

    def class_loss(self, pooled: Floats) -> float:
        """Return the root mean square of the classes' mean losses, in which one bad class shows."""
        losses = self._losses(pooled)
        return float(np.linalg.norm(losses) * np.sqrt(len(losses)) / self.clips)

    def _losses(self, pooled: Floats) -> Floats:
        right = log_probabilities(pooled, SHARPNESS)[np.arange(len(pooled)), self._classes]
        return np.asarray(np.bincount(self._classes, -self._weights * right), float)

    def _sums(self, values: Floats) -> Floats:
        return np.concatenate([np.add.reduceat(values, firsts) for firsts in self._firsts])


def choose_weights(scores: dict[str, Floats], seen: dict[str, Floats], trial: Trial) -> Weights:
    """Begin with the usual weights, and move a tenth at a time while that pays.

    One tenth in all is not worth the time that a second block takes.
    """
    names = list(scores)
    shares = {name: trial.pooled(seen[name]) for name in names}
    sums = {name: trial.pooled(scores[name] * seen[name][:, None]) for name in names}
    means = {name: sums[name] / np.maximum(shares[name], 1e-12)[:, None] for name in names}
    one = np.eye(len(names), dtype=int)

    usual = STEPS * one[0]
    for place, name in enumerate(names[1:], 1):
        tenths = round(STEPS * USUAL.get(name, 0) * trial.clips / (trial.clips + FEW_CLIPS))
        if tenths > 1 and scores[name].shape[1] > 1:  # One class needs no help.
            usual = usual + tenths * (one[place] - one[0])

    def weights(tenths: Floats) -> Weights:
        return {name: int(n) / STEPS for name, n in zip(names, tenths, strict=True) if n}

    def cost(tenths: Floats) -> float:
        moved = float(np.square((tenths - usual) / STEPS).sum()) / 2
        return trial.loss(fused(means, shares, weights(tenths))) + LEANING * moved

    best = usual
    while True:
        steps = [best + one[to] - one[out] for to, out in permutations(range(len(names)), 2)]
        better = min([best, *(s for s in steps if (s >= one[0]).all())], key=cost)
        if better is best:
            return weights(best if best[0] < STEPS - 1 else STEPS * one[0])
        best = better
