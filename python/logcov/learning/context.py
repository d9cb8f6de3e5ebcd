"""Scores a segment by the seconds around it.

A segment lies in many windows, and each class gets the best score that any of them gives it. So
beside a boundary both actions have a window of their own, and the boundary stays where the
segments put it.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from logcov.base.times import TICKS_PER_SECOND
from logcov.embedding.context import Cues, Rows, context_vectors, windows
from logcov.embedding.embedding import Embedded, pieces
from logcov.geometry.checks import Floats
from logcov.learning import stillness
from logcov.learning.folds import FOLDS
from logcov.learning.kernel import Kernel, Lessons, Opinion, Options
from logcov.learning.panel import Material, Panel
from logcov.learning.training import Codes, Training
from logcov.learning.weighing import STEPS, WINDOWS, Weighing

WEIGHTS = [tenths / STEPS for tenths in range(1, 6)]
"""Those that are tried. Past a half, it could overrule a short bout that is plain to see."""
PRICE, GOOD_ENOUGH = 0.02, 0.1
"""Context delays a stream. So each second of it must cut the classes' loss by so many nats, and a
loss below the second is not worth cutting. On the sets of docs/accuracy.md, alternating actions and
falls then pay for it, and plain actions do not."""
DISTRUST = 2
"""A window's scores fade with this power of how unusual it is, as one across several actions is.
It put more frames right around alternating Weizmann actions."""
MIXED_UP = 0.25
"""The shares of two classes' segments that are taken for each other add up to more than this, if
one is a part of the other. Alternating Weizmann actions have 0.27 to 0.5."""
MOST_SEGMENTS, MOST_WINDOWS, LANDMARKS, RUN_SECONDS = 6000, 1500, 200, 8.0
"""Judgements, which bound the time that training takes."""


class _Series(NamedTuple):
    """Runs of training segments, with each row's cues and fold."""

    sample: Training
    cues: Floats
    folds: Codes
    images: Codes
    pausing: NDArray[np.bool_]


class Context:
    """Scores by windows of `seconds`. They hold the rows at rest only if a class is `pausing`."""

    weight: float
    sequences: tuple[int, ...]
    held_out: Floats
    """The panel's held-out scores, with the context's added."""

    def __init__(self, cues: Cues, series: _Series, seconds: float, test: bool) -> None:
        self.cues, self.seconds, self.pausing = cues, seconds, series.pausing
        sample, folds = series.sample, series.folds
        # The halves of a class's only clip are in two folds.
        first, last = windows(sample.segments.start, seconds, 2 * FOLDS * sample.owners + folds)
        kept = sample.sample(MOST_WINDOWS, np.isin(np.arange(len(folds)), first))
        first, last = kept, last[np.searchsorted(first, kept)]
        weights = sample.subset(kept).weights
        lessons = Lessons(sample.classes[kept], weights, folds[kept], series.images)
        vectors = context_vectors(series.cues, first, last)
        self._kernel = Kernel(vectors, lessons, Options(LANDMARKS), test)
        if test:
            self._tested = _best(_trusted(self._kernel.held_out), first, last, len(folds))

    def __call__(self, cues: Floats, moving: NDArray[np.bool_], start: Floats) -> Floats:
        """Return each row's score for every class."""
        rows = np.flatnonzero(moving | self.pausing.any())
        own, around = cues[rows], np.zeros((len(cues), len(self.pausing)))
        if not len(rows):
            return around
        first, last = windows(start[rows], self.seconds)
        scores = [
            _trusted(self._kernel(context_vectors(own, first[part], last[part])))
            for part in pieces(np.arange(len(first)))
        ]
        around[rows] = _best(np.vstack(scores), first, last, len(rows))
        return around

    def change(self, places: Codes, panel: Panel) -> Floats:
        """Return the held-out scores less the panel's, whose rows have these places or -1."""
        around, alone = self._tested[np.ix_(places, panel.classes)], panel.held_out.scores
        return np.where((places >= 0)[:, None] & np.isfinite(around), around - alone, 0)


def learn_context(
    given: Material, panel: Panel, embedded: Embedded, weighing: Weighing | None
) -> Context | None:
    """Return the context of the `weighing`, or else the one that most helps the panel, if any."""
    if not weighing:
        loss = panel.trial.class_loss(panel.trial.pooled(panel.held_out.scores))
        if loss <= _cost(0, WINDOWS[0]):
            return None
    training = given.training
    cues = Cues(embedded, [each.name for each in training.segments.descriptor.sets])
    pausing = stillness.pausing(training)
    rows = _runs(training, stillness.moving(training.segments) | pausing.any())
    known = np.isin(rows, panel.rows)
    found = cues(embedded)[np.searchsorted(panel.rows, rows) * known]
    for part in pieces(np.flatnonzero(~known)):
        found[part] = cues(given.embedded(rows[part], cues.names))
    images = np.arange(training.class_count)
    images[panel.classes] = panel.classes[panel.lessons.images]
    series = _Series(training.subset(rows), found, given.folds[rows], images, pausing)
    places = np.where(np.isin(panel.rows, rows), np.searchsorted(rows, panel.rows), -1)
    if weighing:
        context = Context(cues, series, weighing.seconds, given.test)
        context.weight, context.sequences = weighing.context, weighing.sequences
    elif (chosen := _choose(cues, series, places, panel)) is not None:
        context = chosen
        context.sequences = _sequences(panel, pausing & stillness.still_classes(training).any())
    else:
        return None
    if given.test:
        context.held_out = panel.held_out.scores + context.weight * context.change(places, panel)
    return context


def _runs(training: Training, among: NDArray[np.bool_]) -> Codes:
    """Return runs of consecutive rows, spread evenly over classes, clips and time."""
    rows = np.flatnonzero(among)
    places = np.arange(len(rows)) - np.searchsorted(training.owners[rows], training.owners[rows])
    length = math.ceil(RUN_SECONDS * TICKS_PER_SECOND / training.segments.descriptor.step)
    begins, heads = places % length == 0, np.zeros(len(training.owners), bool)
    heads[rows[begins]], run_of_row = True, np.cumsum(begins)
    chosen = training.sample(round(MOST_SEGMENTS * begins.mean()), heads, every_clip=False)
    return rows[np.isin(run_of_row, run_of_row[np.searchsorted(rows, chosen)])]


def _cost(loss: float, seconds: float) -> float:
    return max(loss, GOOD_ENOUGH) + PRICE * seconds


def _choose(cues: Cues, series: _Series, places: Codes, panel: Panel) -> Context | None:
    """Return the context that costs least, if that is less than the loss without any."""
    trial, chosen = panel.trial, None
    least = trial.class_loss(pooled := trial.pooled(panel.held_out.scores))
    for seconds in WINDOWS:
        first, last = windows(series.sample.segments.start, seconds / 2, series.sample.owners)
        outlasted = (last[:-1] > first[1:]).any()  # Some run is longer than half of the window.
        if least <= _cost(0, seconds) or not outlasted:
            break
        context = Context(cues, series, seconds, True)
        change = trial.pooled(context.change(places, panel))
        loss, context.weight = min((trial.class_loss(pooled + w * change), w) for w in WEIGHTS)
        if _cost(loss, seconds) < least:
            chosen, least = context, _cost(loss, seconds)
    return chosen


def _sequences(panel: Panel, rests: NDArray[np.bool_]) -> tuple[int, ...]:
    """Return the classes that are made of two others. For one that `rests`, a still one counts."""
    classes, weights, *_ = panel.lessons
    taken = np.zeros((len(panel.classes),) * 2)
    shares = weights / np.bincount(classes, weights)[classes]
    np.add.at(taken, (classes, panel.held_out.scores.argmax(axis=1)), shares)
    np.fill_diagonal(taken, 0)
    parts = (taken + taken.T > MIXED_UP).sum(axis=1) + rests[panel.classes]
    return tuple(panel.classes[parts > 1].tolist())


def _trusted(opinion: Opinion) -> Floats:
    wrong = -1 / opinion.scores.shape[1]  # The score that is taught for another class's window.
    trust = np.clip(opinion.distances, 1, 10)[:, None] ** -DISTRUST
    return np.asarray(wrong + trust * (opinion.scores - wrong))


def _best(scores: Floats, first: Rows, last: Rows, count: int) -> Floats:
    best = np.full((count, scores.shape[1]), -np.inf)
    for offset in range((last - first).max()):
        holds = first + offset < last
        rows = first[holds] + offset
        best[rows] = np.maximum(best[rows], scores[holds])
    return best
