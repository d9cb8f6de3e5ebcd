"""Pieces grouped into kinds, and the recordings told again in terms of those."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from logcov.base.times import TICKS_PER_SECOND
from logcov.bouts.evidence import Evidence
from logcov.bouts.timeline import Timeline
from logcov.discovery import smoothing
from logcov.discovery.pieces import PENALTY, Pieces, cut
from logcov.discovery.recordings import AXES, LENGTH, Recording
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


def find_kinds(recordings: Sequence[Recording], count: int | None) -> Kinds:
    """Group the pieces, take out each recording's habit, and group them again.

    A habit is measured within kinds. So a recording that only spends its time differently has none.
    """
    pieces = cut(recordings, count or 0)
    kinds = Kinds(pieces, np.zeros((0, AXES)), np.zeros((len(recordings), AXES)))
    for round_ in range(ROUNDS if len(pieces.counts) else 0):
        kinds = replace(kinds, habits=_habits(kinds)) if round_ else kinds
        kinds = replace(kinds, centres=_centres(kinds.places, pieces.counts, count))
    return kinds


def timelines(recordings: Sequence[Recording], kinds: Kinds) -> list[Timeline]:
    """Give each moment the nearest kind, smoothed. "kind 1" is the one that takes the most time."""
    step = recordings[0].outline.descriptor.step / TICKS_PER_SECOND
    count, seconds = len(kinds.centres), kinds.pieces.scale * step
    evidence, found, totals = _Evidence(count, TOLL * PENALTY * seconds), [], np.zeros(count)
    for recording, habit in zip(recordings, kinds.habits, strict=True):
        rows = np.tile(evidence.still_row, (len(recording.outline), 1))
        likeness = (recording.sketches[recording.moving] / LENGTH - habit) @ kinds.centres.T
        rows[recording.moving] = evidence.of_likeness(likeness)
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
        self.tolls = np.full(kinds + 2, toll)
        # Enough for a quarter of a second of stillness, or of motion, to pay four tolls.
        self._wrong = -max(16 * toll, 2)
        self.still_row = self._rows(np.array([[*[self._wrong] * (kinds + 1), 0]]))[0]

    def of_likeness(self, likeness: Floats) -> Floats:
        return self._rows(np.pad(likeness, ((0, 0), (0, 2)), constant_values=self._wrong))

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
