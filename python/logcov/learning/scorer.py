"""The default scorer: a panel for what moves, one for what keeps still, and the context."""

from dataclasses import replace
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np

from logcov.base.threads import one_blas_thread
from logcov.embedding.embedding import Embedded, Embedding
from logcov.geometry.checks import Floats
from logcov.learning import stillness
from logcov.learning.context import learn_context
from logcov.learning.neighbours import Neighbours
from logcov.learning.novelty import NEIGHBOURS, novelty
from logcov.learning.panel import Finding, Material, Panel
from logcov.learning.scored import Scored
from logcov.learning.training import Codes, Training
from logcov.learning.twins import Twins
from logcov.learning.weighing import CONTEXT, Weighing, with_context
from logcov.segments.segments import Segments

MOST_MOVING, MOST_STILL = 8000, 2000
"""The segments that are learnt from. Judgements, which bound the time and the memory."""

FURTHEST_POSTURE = 3.0
"""In usual distances. Beyond it, a still figure is in no class."""
LEAST_POSTURE_REACH = 1.5
"""One actor's examples lie closer than a stranger will. Weizmann's people are 1.6 or more apart."""
_UNLIKE_ANY = 1e6


class KernelScorer:
    """With `test`, `held_out` scores the training segments `rows`, each as if its fold had been
    left out. That chooses the weighing, if none is given."""

    def __init__(
        self,
        training: Training,
        folds: Codes,
        twins: Twins,
        weighing: Weighing | None,
        test: bool,
        n_jobs: int | None,
    ) -> None:
        self._training, names = training, list(training.segments.blocks)
        self._version = training.segments.descriptor.version
        self.still_classes = stillness.still_classes(training)
        moves, rests = self._taught = stillness.taught(training, self.still_classes)
        # Version 1 had no bound on the clips, and must go on predicting as it did.
        moving = training.sample(MOST_MOVING, moves, self._version == 1)
        still = training.sample(MOST_STILL, rests, every_clip=False)
        self.rows = np.concatenate([moving, still[~moves[still]]])
        if training.embedded is None:
            typical = training.subset(np.union1d(moving, still))
            self._embed = Embedding(typical.segments, typical.weights, n_jobs=n_jobs)

        def embedded(rows: Codes, blocks: list[str]) -> Embedded:
            if training.embedded is not None:
                return training.embedded[rows]
            dtype = np.float64 if self._version == 1 else np.float32  # They are rounded already.
            return self._embed.each(training.segments[rows], n_jobs, blocks, dtype)

        given, stored = Material(training, folds, twins, embedded, test), weighing or Weighing({})
        self._moving = self._still = self._context = None
        with one_blas_thread():
            if len(moving):
                in_context = training.embedded is None and (not weighing or weighing.context > 0)
                vectors = embedded(moving, names if in_context else list(stored.moving or names))
                self._moving = Panel(
                    given,
                    moving,
                    vectors,
                    names,
                    stored.moving,
                    stillness.weights_in_motion(training, self.still_classes),
                    neighbours=NEIGHBOURS if self._version > 1 else 0,
                )
                if in_context:
                    self._context = learn_context(given, self._moving, vectors, weighing)
            if len(still):
                vectors = embedded(still, list(stored.still or names[1:]))
                self._still = Panel(
                    given, still, vectors, names[1:], stored.still, least_reach=LEAST_POSTURE_REACH
                )
        weights = [panel.weights if panel else {} for panel in (self._moving, self._still)]
        self.weighing = Weighing(weights[0], weights[1])
        used = {*weights[0], *weights[1]}
        if context := self._context:
            self.weighing = Weighing(
                weights[0], weights[1], context.weight, context.seconds, context.sequences
            )
            used.update(context.cues.names)
        self.blocks = [name for name in names if name in used or name == names[0]]
        """The names of those that it needs."""
        if test:
            self.held_out = self._held_out()

    @property
    def twins(self) -> list[tuple[object, object]]:
        pairs = sorted({pair for panel in self._panels for pair in panel.twins})
        return [(self._training.labels[a], self._training.labels[b]) for a, b in pairs]

    @property
    def doubts(self) -> list[tuple[int, ...]]:
        return self._moving.doubts if self._moving else []

    def embedded(self, segments: Segments | Embedded, n_jobs: int | None) -> Embedded:
        if isinstance(segments, Embedded):
            return segments
        return self._embed.each(segments, n_jobs, self.blocks)

    def score(self, segments: Segments | Embedded, n_jobs: int | None) -> Scored:
        """Score each segment on its own."""
        embedded = self.embedded(segments, n_jobs)
        counts, *_ = embedded.counts.values()
        scored = self._blank(counts, embedded.changes, embedded.start)
        if self._moving:
            moving = slice(None) if scored.moving.all() else scored.moving
            self._fill_moving(scored, moving, self._moving(embedded[moving]), False)
        if self._still:
            figure = embedded.counts[self._still.lead]
            # An actor that only stirs is at rest, unless the examples have shown such a stir.
            rests = stillness.stirs(counts, embedded.changes, figure) & (
                ~scored.moving | (scored.novelty > 1)
            )
            rows = np.flatnonzero(rests | ((figure > 0) & (self._moving is None)))
            opinion = self._still(embedded[rows])
            known = rests[rows] & (opinion.lead.distances <= FURTHEST_POSTURE)
            taken = known | (self._moving is None)
            self._fill_still(scored, rows[taken], opinion.scores[taken], figure)
            scored.resting[rows[known]], scored.moving[rows[known]] = True, False
            scored.novelty[rows[known]] = 0
        return replace(scored, cues=self._context.cues(embedded)) if self._context else scored

    def in_context(self, scored: Scored) -> Scored:
        """`scored` must hold `weighing.seconds` on each side of a row, where the clip has them."""
        if not (self._context and self._moving):
            return scored
        context, moving, scores = self._context, scored.moving, scored.scores.copy()
        around = context(scored.cues, moving, scored.start)
        among_moving = self._moving.of_all_classes(around[np.ix_(moving, self._moving.classes)])
        scores[moving] += context.weight * (among_moving - scores[moving])
        # A pause within a sequence looks just like its still class, so the context alone decides.
        rests = np.flatnonzero(scored.resting)
        posture = rests, scores[rests].argmax(axis=1)
        for code in (code for code in context.sequences if context.pausing[code]):
            ahead = around[rests, code] - around[posture]
            scores[rests, code] = scores[posture] + context.weight * ahead
        return replace(scored, scores=scores)

    def ballots(self, scores: Floats, counts: Floats) -> tuple[Floats, Floats]:
        """Return each segment's support for the classes, and its weight in the mean support."""
        return scores, np.sqrt(np.maximum(counts, 1))  # Where little moves, little is said.

    def clip_distances(
        self, segments: Segments, n_jobs: int | None = None, embedded: Embedded | None = None
    ) -> Floats:
        """Return the distance to each training clip: by its motion, or if still by its posture."""
        return self._neighbours[self._panel_for(embedded or segments)](segments, n_jobs)

    def opinions(self, embedded: Embedded, n_jobs: int | None) -> dict[str, tuple[float, int]]:
        """Return the share of each block that counted for a clip, and its favourite class."""
        panel = self._panels[self._panel_for(embedded)]
        counted = panel.counted(embedded)
        weights = {name: share for name, (share, _) in counted.items()}
        scores = {name: sums for name, (_, sums) in counted.items()}
        if (context := self._context) and counted and panel is self._moving:
            say = np.sqrt(embedded.counts[panel.lead])
            around = context(context.cues(embedded), say > 0, embedded.start)
            scores[CONTEXT] = say[say > 0] @ around[np.ix_(say > 0, panel.classes)]
            weights = with_context(weights, context.weight)
        return {name: (weights[name], int(panel.classes[scores[name].argmax()])) for name in scores}

    def choices(self) -> list[str]:
        """Return sentences on the classifier, and on what it chose from the training clips."""
        twins = [f"{a} and {b}" for a, b in self.twins]
        but = f", except that these are each other's: {'; '.join(twins)}" if twins else ""
        return [
            "Segments are scored by kernel regression on their log-covariances.",
            *self.weighing.sentences(list(compress(self._training.labels, self.still_classes))),
            f"Each class includes its own mirror image{but}.",
        ]

    @property
    def _panels(self) -> list[Panel]:
        return [panel for panel in (self._moving, self._still) if panel]

    def _panel_for(self, clip: Segments | Embedded) -> int:
        if len(self._panels) == 1:
            return 0
        scored = self.score(embedded := self.embedded(clip, 1), 1)
        counts, figure, *_ = embedded.counts.values()
        acting = (counts > 0) & ~stillness.stirs(counts, embedded.changes, figure)
        acts = stillness.holds_action(acting, clip.start)
        return int(stillness.posture_decides(scored.moving, scored.resting, acts))

    @cached_property
    def _neighbours(self) -> list[Neighbours]:
        rows = [self._training.sample(MOST_MOVING, among) for among in self._taught if among.any()]
        return [
            Neighbours(self._training, own, self._embed, panel)
            for own, panel in zip(rows, self._panels, strict=True)
        ]

    def _held_out(self) -> Scored:
        of = self._training.segments
        scored = self._blank(of.counts[self.rows], of.changes[self.rows], of.start[self.rows])
        if self._moving:
            self._fill_moving(scored, scored.moving, self._moving.held_out, True)
        if self._moving and self._context:
            scored.scores[scored.moving] = self._moving.of_all_classes(self._context.held_out)
        if self._still:
            scores = self._still.held_out.scores[of.counts[self._still.rows] == 0]
            self._fill_still(
                scored, ~scored.moving, scores, of.blocks[self._still.lead].counts[self.rows]
            )
        return scored

    def _blank(self, counts: Floats, changes: Floats, start: Floats) -> Scored:
        scores = np.zeros((len(start), self._training.class_count))
        return Scored.of_motion(
            scores, np.where(counts > 0, _UNLIKE_ANY, 0), counts.copy(), changes, start
        )

    def _fill_moving(self, scored: Scored, rows: Any, found: Finding, held_out: bool) -> None:
        scored.scores[rows] = self._panels[0].of_all_classes(found.scores)
        scored.novelty[rows] = novelty(*found.lead, held_out, self._version)

    def _fill_still(self, scored: Scored, rows: Any, scores: Floats, figure: Floats) -> None:
        scored.scores[rows] = self._panels[-1].of_all_classes(scores)
        scored.counts[rows] = figure[rows]
