"""Pieces grouped into kinds, and the recordings told again in terms of those."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from logcov.base.times import TICKS_PER_SECOND
from logcov.bouts.evidence import Evidence
from logcov.bouts.timeline import Timeline
from logcov.discovery import smoothing
from logcov.discovery.pieces import PENALTY, Pieces, cut
from logcov.discovery.recordings import LENGTH, Recording
from logcov.discovery.space import unit
from logcov.geometry.checks import Floats
from logcov.learning.training import Codes

MOST_CHOSEN, MOST_KINDS = 20, 200
"""The most kinds that it finds by itself, and that may be asked for. Judgements."""
CLEAR, LEAST_GAIN = 0.5, 0.02
"""Below this silhouette, groups are weak (Kaufman and Rousseeuw, 1990), and each further one must
explain this share of the variance. On joined Weizmann clips the tenth explained 2.5% or more."""
SAMPLE = 2000
"""The pieces that choose the kinds. A judgement: the time grows with its square."""
ROUNDS, TOLL = 3, 0.3
"""The times that the pieces are grouped, and the cost of entering or leaving a bout as a share of
a cut's. Chosen on the same recordings as `pieces.PENALTY`."""
OTHER_POSTURE = 0.5
"""The distance between two postures' sketches from which they are two kinds. A judgement: half of
that between standing and bending."""
HELD_SECONDS, HELD_SHARE, MOST_POSTURES = 2.0, 0.05, 6
"""A posture is a kind if it is held this long at a time, and for this share of a recording. These
are judgements: a pause within an action is none."""


@dataclass(frozen=True)
class Kinds:
    pieces: Pieces
    centres: Floats
    """(kinds, axes), of length 1."""
    habits: Floats
    """(recordings, axes): how each recording differs from the others when they do the same."""

    @property
    def places(self) -> Floats:
        """Each piece's direction, without its recording's habit."""
        return unit(self.pieces.means - self.habits[self.pieces.owners])

    @property
    def of_pieces(self) -> Codes:
        likeness = self.places @ self.centres.T
        return np.asarray(likeness.argmax(axis=1) if likeness.size else [], np.intp)


def find_all(recordings: Sequence[Recording], count: int | None) -> tuple[Kinds, Kinds]:
    """Return the kinds of motion, and those of stillness. One alone of those is `(no motion)`."""
    moving, still = ([each.part(sort) for each in recordings] for sort in (False, True))
    held = cut(still)
    postures = max(_postures(held, k, each) for k, each in enumerate(recordings))
    if count is not None and postures > 1:
        moves = any(len(each.sketched) for each in moving)
        postures = min(postures, count - 1) if moves else count
        count -= postures if postures > 1 else 0
    return _grouped(cut(moving, count or 0), len(moving), count), _grouped(
        held, len(still), postures
    )


def _postures(pieces: Pieces, owner: int, recording: Recording) -> int:
    """Count the postures that one actor holds. Two actors may only look unlike each other."""
    from scipy.cluster.hierarchy import fclusterdata

    own = np.arange(*np.searchsorted(pieces.owners, [owner, owner + 1]))
    seconds = pieces.counts[own] * recording.outline.descriptor.step / TICKS_PER_SECOND
    own, seconds = own[seconds >= HELD_SECONDS], seconds[seconds >= HELD_SECONDS]
    if len(own) < 2:
        return 1
    drawn = own[np.searchsorted(seconds.cumsum(), np.linspace(0, seconds.sum(), 202)[1:-1])]
    groups = fclusterdata(
        pieces.means[drawn], OTHER_POSTURE, "distance", "cosine", method="average"
    )
    shares = np.bincount(groups) / len(drawn) * seconds.sum() / np.ptp(recording.span)
    return int(np.clip((shares >= HELD_SHARE).sum(), 1, MOST_POSTURES))


def _grouped(pieces: Pieces, recordings: int, count: int | None) -> Kinds:
    """Group the pieces, take out each recording's habit, and group them again.

    A habit is measured within kinds. So a recording that only spends its time differently has none.
    """
    kinds = Kinds(pieces, pieces.means[:0], np.zeros((recordings, pieces.means.shape[1])))
    for round_ in range(ROUNDS if len(pieces.counts) else 0):
        kinds = replace(kinds, habits=_habits(kinds)) if round_ else kinds
        kinds = replace(kinds, centres=_centres(kinds.places, pieces.counts, count))
    return kinds


def timelines(recordings: Sequence[Recording], moving: Kinds, still: Kinds) -> list[Timeline]:
    """Give each moment the nearest kind, smoothed. "kind 1" is the one that takes the most time."""
    step = recordings[0].outline.descriptor.step / TICKS_PER_SECOND
    sorts = [moving, still] if len(still.centres) > 1 else [moving]
    firsts = np.cumsum([0, *(len(each.centres) for each in sorts)])
    count, seconds = int(firsts[-1]), moving.pieces.scale * step
    evidence, found, totals = _Evidence(count, TOLL * PENALTY * seconds), [], np.zeros(count)
    for k, recording in enumerate(recordings):
        rows = np.tile(evidence.still_row, (len(recording.outline), 1))
        for sort, kinds in enumerate(sorts):
            part = recording.part(bool(sort))
            likeness = (part.sketches[part.sketched] / LENGTH - kinds.habits[k]) @ kinds.centres.T
            rows[part.sketched] = evidence.of_likeness(likeness, firsts[sort])
        found.append(smoothing.timeline(recording, evidence, rows, range(count), seconds))
    for bout in (bout for each in found for bout in each.bouts if isinstance(bout.label, int)):
        totals[bout.label] += bout.duration
    order = np.argsort(-totals, kind="stable")[: np.count_nonzero(totals)]
    names = {kind: f"kind {rank}" for rank, kind in enumerate(order.tolist(), 1)}
    return [
        replace(
            each,
            bouts=[replace(bout, label=names.get(bout.label, bout.label)) for bout in each.bouts],
            classes=tuple(names.values()),
        )
        for each in found
    ]


class _Evidence(Evidence):
    """A row has the evidence for each state, whether each is the best, and whether it is still."""

    def __init__(self, kinds: int, toll: float) -> None:
        self.tolls, self._margins = np.full(kinds + 2, toll), np.zeros((2, kinds), bool)
        # Enough for a quarter of a second of stillness, or of motion, to pay four tolls.
        self._wrong = -max(16 * toll, 2)
        self.still_row = self._rows(np.array([[*[self._wrong] * (kinds + 1), 0]]))[0]

    def of_likeness(self, likeness: Floats, first: int) -> Floats:
        """`likeness` is that to the kinds from `first` on. All other states are wrong."""
        others = first, len(self.tolls) - first - likeness.shape[1]
        return self._rows(np.pad(likeness, ((0, 0), others), constant_values=self._wrong))

    def confidence(self, state: int, mean: Floats) -> float:
        """The share of the bout that is nearer to its own kind than to any other."""
        return float(mean[len(self.tolls) + state])

    def _rows(self, evidence: Floats) -> Floats:
        return np.hstack([evidence, np.eye(len(self.tolls))[evidence.argmax(axis=1)]])


def _centres(places: Floats, counts: Codes, count: int | None) -> Floats:
    """Ward's grouping, with each piece counting for its length. The silhouette picks the number."""
    from scipy.cluster.hierarchy import fcluster, linkage
    from sklearn.metrics import pairwise_distances, silhouette_samples

    draws = min(SAMPLE, 4 * len(counts))
    drawn = np.searchsorted(np.cumsum(counts), (np.arange(draws) + 0.5) / draws * counts.sum())
    if len(counts) <= 2 * (count or 0):  # Each may be needed.
        drawn = np.r_[drawn, np.arange(len(counts))]
    rows, first, weights = np.unique(drawn, return_index=True, return_counts=True)
    tree, distances = linkage(places[drawn], "ward"), pairwise_distances(places[rows])

    def apartness(groups: Codes) -> float:
        if not 1 < groups.max() < len(rows):
            return -1
        each = silhouette_samples(distances, groups, metric="precomputed")
        return float(np.average(each, weights=weights))

    numbers = [count] if count else range(2, MOST_CHOSEN + 1)
    choices = [fcluster(tree, number, "maxclust")[first] for number in numbers]
    scores, gains = [*map(apartness, choices)], np.square(tree[:, 2])
    if max(scores) < CLEAR:  # Where actions shade into each other, the score creeps up for ever.
        scores = scores[: max(1, int((gains >= LEAST_GAIN * gains.sum()).sum()))]
    groups = choices[int(np.argmax(scores))]
    return unit((np.unique(groups)[:, None] == groups) * weights @ places[rows])


def _habits(kinds: Kinds) -> Floats:
    """A recording of one kind has no habit, since that could not be told from its kind."""
    pieces, kind = kinds.pieces, kinds.of_pieces
    time = np.zeros((len(kinds.habits), len(kinds.centres)))
    np.add.at(time, (pieces.owners, kind), pieces.counts)
    own = pieces.means - kinds.habits[pieces.owners]
    usual = _means(own, kind, pieces.counts, len(kinds.centres))
    habits = _means(pieces.means - usual[kind], pieces.owners, pieces.counts, len(time))
    shares = time / np.maximum(time.sum(axis=1, keepdims=True), 1)
    return np.asarray(habits * (1 - np.square(shares).sum(axis=1, keepdims=True)))


def _means(values: Floats, groups: Codes, weights: Codes, count: int) -> Floats:
    sums = np.zeros((count, values.shape[1]))
    np.add.at(sums, groups, values * weights[:, None])
    return np.asarray(sums / np.maximum(np.bincount(groups, weights, count), 1)[:, None])
