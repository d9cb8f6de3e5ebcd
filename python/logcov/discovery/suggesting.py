"""The stretches that are most worth labelling next."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from logcov.base.errors import LogcovError
from logcov.base.times import Span
from logcov.bouts.evidence import DOUBT
from logcov.discovery.kinds import Kinds
from logcov.discovery.recordings import (
    AXES,
    POSE_AXES,
    WIDTH,
    Recording,
    Sketches,
    Stretch,
    is_held,
)
from logcov.discovery.space import unit
from logcov.embedding.embedding import evenly
from logcov.features.blocks import Block
from logcov.features.network.network import NETWORK
from logcov.geometry.checks import Floats
from logcov.learning.judge import Assessment, Judge
from logcov.learning.model import Model
from logcov.learning.training import Codes
from logcov.segments.segments import Segments, join
from logcov.video.frames import SAME_TIME

CANDIDATES, GLIMPSES, LONGEST = 1500, 4, 30
"""The most pieces that are considered, the segments by which a model judges each, and the segments
of its middle that are shown (5 s). Judgements, which bound the wait."""
EVEN_IF_SURE = 0.3
"""The doubt that is added to a model's own: it can be sure of an action that it has never seen.
A judgement. The rule as a whole was chosen with simulated users, on Weizmann and the flies."""


@dataclass(frozen=True)
class Labelled:
    """A stretch that has a label, and the recordings that it is part of, if any."""

    recordings: Sequence[Recording]
    span: Span
    sketches: Sketches


class Candidates:
    """The middles of the pieces, with a rare kind as well stood for as a common one."""

    def __init__(self, recordings: Sequence[Recording], moving: Kinds, still: Kinds) -> None:
        self._recordings, self._postures = list(recordings), len(still.centres)
        pieces, of_pieces = (moving.pieces, still.pieces), (moving.of_pieces, still.of_pieces)
        owners, firsts, counts = (
            np.concatenate([getattr(each, name) for each in pieces])
            for name in ("owners", "firsts", "counts")
        )
        kind = np.r_[of_pieces[0], len(moving.centres) + of_pieces[1]]
        self._kind_sizes, chosen = np.bincount(kind, counts), np.arange(len(kind))
        if len(chosen) > CANDIDATES:
            chosen = evenly(counts / self._kind_sizes[kind], CANDIDATES)
        # The pieces of one recording lie together, as its glimpses do.
        chosen = chosen[np.argsort(owners[chosen], kind="stable")]
        self._owners, self._kinds, self._rows = owners[chosen], kind[chosen], []
        self._still = chosen >= len(of_pieces[0])
        for i, is_still in zip(chosen, self._still.tolist(), strict=True):
            spare = max(counts[i] - LONGEST, counts[i] // 3) // 2
            rows = recordings[owners[i]].part(is_still).sketched[firsts[i] :]
            self._rows.append(rows[spare : counts[i] - spare])
        own = [(recordings[k].outline, r) for k, r in zip(self._owners, self._rows, strict=True)]
        self._starts = np.array([of.start[rows[0]] for of, rows in own])
        self._ends = np.array([of.end[rows[-1]] for of, rows in own])
        means = np.pad(moving.pieces.means, ((0, len(of_pieces[1])), (0, POSE_AXES)))
        means[len(of_pieces[0]) :, AXES:] = still.pieces.means
        self._places = unit(means[chosen])
        # A piece far shorter than an action is as a rule the change from one to the next.
        self._solid = np.minimum(2 * counts[chosen] / moving.pieces.scale, 1) ** 2
        likeness = [(k.places * k.centres[k.of_pieces]).sum(axis=1) for k in (moving, still)]
        self._typical = np.concatenate(likeness)[chosen]

    def __len__(self) -> int:
        return len(self._rows)

    @cached_property
    def glimpses(self) -> Segments:
        """A few segments of each candidate, one candidate after another."""
        rows = np.array([r[_spread(len(r))] for r in self._rows])
        owners = np.unique(self._owners)
        return join([self._recordings[k].segments(rows[self._owners == k].ravel()) for k in owners])

    def seen_by(self, model: Model, n_jobs: int | None) -> Segments:
        """Return the glimpses as `model` describes. If the index did otherwise, read the video."""
        if (own := self._recordings[0].outline.descriptor).comparable(model.descriptor):
            return self.glimpses
        spans = zip(
            self._owners, self._starts, self._ends + model.descriptor.shortest(0), strict=True
        )
        clips = [self._recordings[k].clip(start, end) for k, start, end in spans]
        if any(not clip or (clip.file and not Path(clip.file).exists()) for clip in set(clips)):
            raise LogcovError(
                f"the index holds {own}, but the model uses {model.descriptor}, and the video "
                "is not at hand. Make the index with the model's settings"
            )
        found = model.describe_each(filter(None, clips), n_jobs)
        # What cannot be described is a row of zeros, which is like no example.
        blocks = {each.name: Block.zeros(1, each.size) for each in model.descriptor.sets}
        if network := model.descriptor.network:
            blocks[NETWORK] = Block.zeros(1, network.size, vector=True)
        blank = Segments(blocks, np.zeros(1), np.ones(1), model.descriptor, "", (0, 1))
        parts = [each if isinstance(each, Segments) and len(each) else blank for each in found]
        return join([each[_spread(len(each))] for each in parts])

    def doubts(self, judge: Judge, seen: Assessment) -> Floats:
        """Return how unsure or unknown each candidate is, and more if its class has few clips."""
        support = judge.scorer.ballots(seen.scores, seen.counts)[0]
        sure = judge.probabilities(support.reshape(len(self._rows), GLIMPSES, -1).mean(axis=1))
        second, best = np.sort(sure, axis=1)[:, -2:].T
        strange = np.median(seen.strangeness.reshape(-1, GLIMPSES), axis=1)
        doubt = np.maximum(1 - best + second, np.minimum(strange, 1) ** DOUBT) + EVEN_IF_SURE
        return np.asarray(doubt * (sure @ (1 / np.bincount(judge.training.clip_classes))))

    def best(
        self, count: int, labelled: Sequence[Labelled] = (), doubts: Floats | None = None
    ) -> list[Stretch]:
        """Choose one at a time, each far from what is labelled and from those chosen before it.

        With no `doubts` from a model, a typical stretch of each kind that has no label comes first.
        Stillness is offered only if it has several postures, or if some of it has a label.
        """
        wanted = self._postures > 1 or any(is_held(each.sketches) for each in labelled)
        free, known = ~self._still | wanted, [np.zeros(WIDTH)]
        for each in labelled:
            there = np.isin(self._owners, [self._recordings.index(r) for r in each.recordings])
            free &= ~(there & self._during(*each.span))
            known.append(unit(each.sketches.sum(axis=0, dtype=float)))
        from_labels = apart = 1 - (self._places @ np.transpose(known)).max(axis=1)
        unnamed = [k for k in np.argsort(-self._kind_sizes) if free[self._kinds == k].all()]
        unnamed = [k for k in unnamed if k in self._kinds and doubts is None]
        worth, found = (
            self._solid * (1 if doubts is None else doubts),
            list[Stretch](),
        )
        between = (1 - self._places @ self._places.T).astype(np.float32)
        while len(found) < count and free.any():
            # How much nearer to a label it would bring all the others: an oddity helps no other.
            nearer = np.maximum(apart.astype(np.float32) - between, 0) @ self._solid
            scores, allowed = worth * np.sqrt(nearer), free
            if unnamed and (of_kind := free & (self._kinds == unnamed.pop(0))).any():
                scores, allowed = self._solid * self._typical, of_kind
            i = int(np.where(allowed, scores, -np.inf).argmax())
            recording = self._recordings[self._owners[i]]
            found.append(recording.stretch(self._starts[i], self._ends[i], from_labels[i]))
            there = self._owners == self._owners[i]
            free &= ~(there & self._during(self._starts[i], self._ends[i]))
            apart = np.minimum(apart, between[i])
        return found

    def _during(self, start: float, end: float) -> NDArray[np.bool_]:
        return np.asarray((self._starts < end - SAME_TIME) & (self._ends > start + SAME_TIME))


def _spread(count: int) -> Codes:
    return np.linspace(0, count - 1, GLIMPSES).astype(np.intp)
