"""Several blocks' classifiers, whose scores are added by weight."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from logcov.embedding.embedding import Embedded
from logcov.features.network.network import NETWORK
from logcov.geometry.checks import Floats
from logcov.learning.kernel import PENALTY, Kernel, Lessons, Opinion, Options
from logcov.learning.training import Codes, Training
from logcov.learning.twins import Twins, mirror_classes
from logcov.learning.weighing import Trial, Weights, choose_weights, fused, says

LANDMARKS, QUICK_LANDMARKS = (600, 300), (250, 100)
"""For the first block, and for each other. The second pair is for an index's vectors, which are
learnt from between two key presses. Judgements."""
DISTRUST = 3
"""A block's say in a segment falls with this power of how unusual it finds that segment. It put
right standing flies that rock as no example did, and helped on KTH."""
NETWORK_PENALTY = 1e-3
"""A network tells the clips of one class apart too well. On YouTube this gained 12 clips of 274."""


class Material(NamedTuple):
    """What there is to learn from."""

    training: Training
    folds: Codes
    twins: Twins
    embedded: Callable[[Codes, list[str]], Embedded]
    """Embeds these blocks of these training rows."""
    test: bool
    """Whether to score each row as if its fold had been left out, as `held_out`."""


class Finding(NamedTuple):
    scores: Floats
    lead: Opinion
    """The first block's own, which tells best what is new."""


class Panel:
    """Learns from the training `rows`, which are `embedded`, by the blocks `names`.

    The first block saw every row. If there are no `weights`, the test chooses them. `of_lead` are
    further `Options` for that block.
    """

    def __init__(
        self,
        given: Material,
        rows: Codes,
        embedded: Embedded,
        names: list[str],
        weights: Weights,
        class_weights: Floats | None = None,
        **of_lead: Any,
    ) -> None:
        self.rows, self.lead, self._class_count = rows, names[0], given.training.class_count
        sample, self.classes = given.training.subset(rows).renumbered()
        folds, test = given.folds[rows], given.test or not weights
        images, doubts = mirror_classes(embedded.vectors[self.lead], sample, given.twins)
        emphasis = 1 if class_weights is None else class_weights[self.classes[sample.classes]]
        self.lessons = Lessons(sample.classes, sample.weights * emphasis, folds, images)
        self.twins = [tuple(self.classes[[a, b]]) for a, b in enumerate(images) if a < b]
        self.doubts = [tuple(self.classes[list(pair)].tolist()) for pair in doubts]
        seen, self._kernels = _seen(embedded, weights or names), dict[str, Kernel]()
        for name in filter(lambda name: seen[name].any(), seen):
            lessons = self.lessons._replace(weights=self.lessons.weights * seen[name])
            options = _options(name, name == self.lead, sample.embedded is not None)
            options = options._replace(**of_lead) if name == self.lead else options
            self._kernels[name] = Kernel(embedded.vectors[name], lessons, options, test)
        opinions = {name: kernel.held_out for name, kernel in self._kernels.items() if test}
        if not weights:
            self.trial = Trial(sample, folds, np.sqrt(embedded.counts[self.lead]))
            scores = {name: each.scores for name, each in opinions.items()}
            weights = choose_weights(scores, _trust(opinions, seen), self.trial)
        self.weights = {name: weight for name, weight in weights.items() if name in self._kernels}
        self._kernels = {name: self._kernels[name] for name in self.weights}
        if test:
            self.held_out = self._together(opinions, seen)

    def __call__(self, embedded: Embedded) -> Finding:
        return self._together(self.each(embedded), _seen(embedded, self.weights))

    def counted(self, embedded: Embedded) -> dict[str, tuple[float, Floats]]:
        """Return the share that each block has in a clip's scores, and its own sum of them."""
        opinions, seen = self.each(embedded), _seen(embedded, self.weights)
        say = np.sqrt(embedded.counts[self.lead])
        return {
            name: (float(say @ shares / say.sum()), say * seen[name] @ opinions[name].scores)
            for name, shares in says(_trust(opinions, seen), self.weights).items()
            if say @ shares
        }

    def each(self, embedded: Embedded) -> dict[str, Opinion]:
        return {name: kernel(embedded.vectors[name]) for name, kernel in self._kernels.items()}

    def of_all_classes(self, scores: Floats) -> Floats:
        """A class that the panel has never seen is plainly wrong."""
        if len(self.classes) == self._class_count:
            return scores
        full = np.repeat(scores.max(axis=1, keepdims=True) - 1, self._class_count, axis=1)
        full[:, self.classes] = scores
        return full

    def _together(self, opinions: dict[str, Opinion], seen: dict[str, Floats]) -> Finding:
        scores = fused(
            {name: each.scores for name, each in opinions.items()},
            _trust(opinions, seen),
            self.weights,
        )
        return Finding(scores, opinions[self.lead])


def _trust(opinions: dict[str, Opinion], seen: dict[str, Floats]) -> dict[str, Floats]:
    return {n: seen[n] * np.clip(o.distances, 1, 10) ** -DISTRUST for n, o in opinions.items()}


def _options(name: str, leads: bool, quick: bool) -> Options:
    landmarks = (QUICK_LANDMARKS if quick else LANDMARKS)[not leads]
    penalty = NETWORK_PENALTY if name == NETWORK else PENALTY
    return Options(landmarks, penalty, dtype=np.float32 if quick else np.float64)


def _seen(embedded: Embedded, names: Weights | list[str]) -> dict[str, Floats]:
    return {name: (embedded.counts[name] > 0).astype(float) for name in names}
