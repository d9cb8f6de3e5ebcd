"""Scores a segment by the seconds around it.

A segment lies in many windows, and each class gets the best score that any of them gives it. So
beside a boundary both actions have a window of their own, and the boundary stays where the
segments put it.
"""

import math
from typing import NamedTuple

import numpy as np

from logcov.base.times import TICKS_PER_SECOND
from logcov.embedding.context import Cues, Rows, context_vectors, windows
from logcov.embedding.embedding import Embedded, pieces
from logcov.geometry.checks import Floats
from logcov.learning import stillness
from logcov.learning.folds import FOLDS
from logcov.learning.kernel import Kernel, Lessons, Options
from logcov.learning.panel import Material, Panel
from logcov.learning.training import Codes, Training
from logcov.learning.weighing import STEPS, WINDOWS, Weighing

WEIGHTS = np.arange(1, 6) / STEPS
"""Those that are tried. Past a half, it could overrule a short bout that is plain to see."""
LEAST_GAIN, LEAST_SHARE, LEAST_RECALL = 1.0, 0.1, 0.1
"""Context delays a stream. So it must save this many nats, and this share of the loss, and so must
a longer window over a shorter one. It must also put this much of some class right. Judgements."""
PLAIN_SHARE = 0.25
"""Saving this share of the loss will do for the last. A test of two or three people learns from too
few to put much right. A judgement."""
SEQUENCE_GAIN = 0.25
"""Context puts at least this share of a sequence's segments right. A judgement."""
MOST_SEGMENTS, MOST_WINDOWS, LANDMARKS, RUN_SECONDS = 6000, 1500, 200, 8.0
"""Judgements, which bound the time that training takes."""


class _Series(NamedTuple):
    """Runs of training segments, with each row's cues and fold."""

    sample: Training
    cues: Floats
    folds: Codes
    images: Codes


class Context:
    """Scores by windows of `seconds`, in the classes of the panel that it helps."""

    weight: float
    sequences: tuple[int, ...]
    held_out: Floats
    """The panel's held-out scores, with the context's added."""

    def __init__(self, cues: Cues, series: _Series, seconds: float, test: bool) -> None:
        self.cues, self.seconds = cues, seconds
        sample, folds = series.sample, series.folds
        # The halves of a class's only clip are in two folds.
        first, last = windows(sample.segments.start, seconds, 2 * FOLDS * sample.owners + folds)
        kept = sample.sample(MOST_WINDOWS, np.isin(np.arange(len(folds)), first))
        first, last = kept, last[np.searchsorted(first, kept)]
        weights = sample.subset(kept).weights
        lessons = Lessons(sample.classes[kept], weights, folds[kept], series.images)
        vectors = context_vectors(series.cues, sample.segments.counts, first, last)
        self._kernel = Kernel(vectors, lessons, Options(LANDMARKS), test)
        if test:
            self._tested = _best(self._kernel.held_out.scores, first, last, len(folds))

    def __call__(self, cues: Floats, counts: Floats, start: Floats) -> Floats:
        first, last = windows(start, self.seconds)
        scores = [
            self._kernel(context_vectors(cues, counts, first[part], last[part])).scores
            for part in pieces(np.arange(len(first)))
        ]
        return _best(np.vstack(scores), first, last, len(cues))

    def change(self, places: Codes, alone: Floats) -> Floats:
        """Return the held-out scores less `alone`, whose rows have these places or -1."""
        around = self._tested[places]
        return np.where((places >= 0)[:, None] & np.isfinite(around), around - alone, 0)


def learn_context(
    given: Material, panel: Panel, embedded: Embedded, weighing: Weighing | None
) -> Context | None:
    """Return the context of the `weighing`, or else the one that most helps the panel, if any."""
    if not weighing:
        recalls = panel.trial.recalls(panel.trial.pooled(panel.held_out.scores))
        alone = _recalls(panel, panel.held_out.scores)
        if recalls.min() > 1 - LEAST_RECALL and alone.min() > 1 - SEQUENCE_GAIN:
            return None
    cues = Cues(embedded, [each.name for each in given.training.segments.descriptor.sets])
    rows = _runs(given.training)
    known = np.isin(rows, panel.rows)
    found = cues(embedded)[np.searchsorted(panel.rows, rows) * known]
    for part in pieces(np.flatnonzero(~known)):
        found[part] = cues(given.embedded(rows[part], cues.names))
    sample = given.training.subset(rows).renumbered()[0]
    series = _Series(sample, found, given.folds[rows], panel.lessons.images)
    places = np.where(np.isin(panel.rows, rows), np.searchsorted(rows, panel.rows), -1)
    if weighing:
        context = Context(cues, series, weighing.seconds, given.test)
        context.weight, context.sequences = weighing.context, weighing.sequences
    elif (chosen := _choose(cues, series, places, panel)) is not None:
        context = chosen
    else:
        return None
    if given.test:
        alone = panel.held_out.scores
        context.held_out = alone + context.weight * context.change(places, alone)
        context.sequences = _sequences(panel, context.held_out)
    return context


def _runs(training: Training) -> Codes:
    """Return runs of consecutive rows that move, spread evenly over classes, clips and time."""
    rows = np.flatnonzero(stillness.moving(training.segments))
    places = np.arange(len(rows)) - np.searchsorted(training.owners[rows], training.owners[rows])
    length = math.ceil(RUN_SECONDS * TICKS_PER_SECOND / training.segments.descriptor.step)
    begins, heads = places % length == 0, np.zeros(len(training.owners), bool)
    heads[rows[begins]], run_of_row = True, np.cumsum(begins)
    chosen = training.sample(round(MOST_SEGMENTS * begins.mean()), heads, every_clip=False)
    return rows[np.isin(run_of_row, run_of_row[np.searchsorted(rows, chosen)])]


def _choose(cues: Cues, series: _Series, places: Codes, panel: Panel) -> Context | None:
    trial, alone, chosen = panel.trial, panel.held_out.scores, None
    least = trial.loss(pooled := trial.pooled(alone))
    recalls = trial.recalls(pooled)
    for seconds in WINDOWS:
        first, last = windows(series.sample.segments.start, seconds / 2, series.sample.owners)
        outlasted = (last[:-1] > first[1:]).any()  # Some run is longer than half of the window.
        if (chosen and least <= LEAST_GAIN) or not outlasted:
            break
        context = Context(cues, series, seconds, True)
        change = trial.pooled(of_rows := context.change(places, alone))
        loss, context.weight = min((trial.loss(pooled + w * change), float(w)) for w in WEIGHTS)
        gains = trial.recalls(pooled + context.weight * change) - recalls
        helps = gains.max() >= LEAST_RECALL or least - loss >= PLAIN_SHARE * least
        helps &= least - loss > max(LEAST_GAIN, LEAST_SHARE * least)
        # A whole clip of a sequence may be plain enough, while a timeline would lose its parts.
        needed = not chosen and _sequences(panel, alone + context.weight * of_rows)
        if helps or (needed and loss < least):
            chosen, least = context, loss
    return chosen


def _sequences(panel: Panel, together: Floats) -> tuple[int, ...]:
    gains = _recalls(panel, together) - _recalls(panel, panel.held_out.scores)
    return tuple(panel.classes[gains >= SEQUENCE_GAIN].tolist())


def _recalls(panel: Panel, scores: Floats) -> Floats:
    """Return the share of each class's segments that these scores name rightly."""
    classes, weights, *_ = panel.lessons
    right = np.bincount(classes, weights * (scores.argmax(axis=1) == classes))
    return np.asarray(right / np.maximum(np.bincount(classes, weights), 1e-300))


def _best(scores: Floats, first: Rows, last: Rows, count: int) -> Floats:
    best = np.full((count, scores.shape[1]), -np.inf)
    for offset in range((last - first).max()):
        holds = first + offset < last
        rows = first[holds] + offset
        best[rows] = np.maximum(best[rows], scores[holds])
    return best
