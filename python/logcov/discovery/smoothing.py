"""A whole recording's evidence to its timeline, with the model's own smoother and rules."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from logcov.base.labels import NO_MOTION, NO_SIGNAL, UNKNOWN
from logcov.base.times import TICKS_PER_SECOND
from logcov.bouts.evidence import Evidence
from logcov.bouts.finder import LAG, MIN_BOUT
from logcov.bouts.smoother import Smoother
from logcov.bouts.timeline import Bout, Timeline
from logcov.discovery.recordings import Recording
from logcov.geometry.checks import Floats


def timeline(
    recording: Recording, evidence: Evidence, rows: Floats, classes: Sequence[Any], lag: float = LAG
) -> Timeline:
    """`rows` has the evidence of each of the recording's segments."""
    of, labels, bouts = recording.outline, [*classes, UNKNOWN, NO_MOTION], list[Bout]()
    how, step = of.descriptor, of.descriptor.step / TICKS_PER_SECOND
    overlap, reached = max(1, how.length // how.step), round(of.span[0], 6)
    for start, end in (of.span,) if of.takes is None else of.takes:
        own = slice(*np.searchsorted(of.start, [start - 1e-6, end - 1e-6]))
        places = np.rint((of.start[own] - start) / step).astype(np.intp)
        room = math.ceil((end - start - (how.length + 2) / TICKS_PER_SECOND) / step)
        if (count := max(room, places.max(initial=-1) + 1)) <= 0:
            continue  # Too few frames to describe are as good as none.
        grid = np.tile(evidence.still_row, (count, 1))
        grid[places] = rows[own]
        # The first and the last segment stand in for those that the take is too short to hold.
        lacking = max(math.floor(round((end - start) / step, 4)) - count, 0)
        cells = evidence.of_cells(np.pad(grid, ((overlap - 1, lacking), (0, 0)), "edge"), overlap)
        if round(start, 6) > reached:
            bouts.append(Bout(reached, reached := round(start, 6), NO_SIGNAL, 1.0))
        for first, last, state in _runs(cells, evidence.tolls, step, lag):
            confidence = round(evidence.confidence(state, cells[first:last].mean(axis=0)), 6)
            until = round(end if last == len(cells) else start + last * step, 6)
            bouts.append(Bout(reached, reached := until, labels[state], confidence))
    if round(of.span[1], 6) > reached:
        bouts.append(Bout(reached, round(of.span[1], 6), NO_SIGNAL, 1.0))
    named = of.source, bouts, None, of.region, of.actor, of.fps, tuple(classes)
    return Timeline(*named, tracks=recording.tracks)


def _runs(cells: Floats, tolls: Floats, step: float, lag: float) -> Iterator[tuple[int, int, int]]:
    """Yield each run's first cell, the cell after its last, and its state.

    While one state stays the best, no run ends except near that stretch's ends. So its inner cells
    go to the smoother as one, which saves most of the time.
    """
    states, shortest = len(tolls), math.ceil(round(MIN_BOUT / step, 4))
    changes = np.flatnonzero(np.diff(cells[:, :states].argmax(axis=1), prepend=-1, append=-1))
    near = changes[:, None] + np.arange(-(shortest // 2), shortest // 2 + 1)
    edges = np.unique(np.clip(near, 0, len(cells)))
    smoother = Smoother(tolls / step, states, shortest, math.ceil(round(lag / step, 4)))
    for run in smoother.push(np.add.reduceat(cells[:, :states], edges[:-1])) + smoother.open_runs():
        yield int(edges[run.start]), int(edges[run.end]), run.state
