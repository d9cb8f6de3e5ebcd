import itertools
import mmap
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from logcov.base.errors import LogcovError
from logcov.bouts.smoother import Smoother


def smooth(rows, toll, shortest, lag):
    smoother = Smoother(np.full(rows.shape[1], toll), rows.shape[1], shortest, lag)
    return smoother.push(rows) + smoother.open_runs()


def states(runs):
    return [run.state for run in runs for _ in range(run.start, run.end)]


def best_by_trying_every_path(rows, tolls, shortest):
    def score(path):
        lengths = [len(list(run)) for _, run in itertools.groupby(path)]
        if len(lengths) > 1 and min(lengths) < shortest:
            return -np.inf
        paid = sum(tolls[a] + tolls[b] for a, b in itertools.pairwise(path) if a != b)
        return rows[np.arange(len(rows)), path].sum() - paid

    return list(max(itertools.product(range(rows.shape[1]), repeat=len(rows)), key=score))


@given(st.integers(0, 999), st.integers(1, 7), st.floats(0, 1), st.integers(1, 3))
def test_a_lag_past_the_end_gives_the_best_of_all_paths(seed, cells, toll, shortest):
    rows = np.random.default_rng(seed).normal(size=(cells, 3))
    tolls = toll * np.array([1, 0.5, 2])
    found = states(smooth(rows, tolls, shortest, lag=cells))
    assert found == best_by_trying_every_path(rows, tolls, shortest)


@given(st.integers(0, 999), st.floats(0, 1.5), st.integers(1, 6), st.integers(1, 8))
def test_runs_tile_the_cells_at_any_lag(seed, toll, shortest, lag):
    rows = np.random.default_rng(seed).normal(size=(120, 4))
    runs = smooth(rows, toll, shortest, lag)
    assert (runs[0].start, runs[-1].end) == (0, 120)
    for run, following in itertools.pairwise(runs):
        assert run.end == following.start
        assert run.state != following.state
    for run in runs:
        assert run.end - run.start >= shortest
        np.testing.assert_allclose(run.mean, rows[run.start : run.end].mean(axis=0), atol=1e-12)


def test_a_run_is_final_exactly_one_lag_after_its_end():
    smoother = Smoother(np.full(2, 0.75), 2, shortest=2, lag=5)
    rows = np.eye(2)[[0] * 10 + [1] * 10]
    final = {cell + 1: runs for cell in range(20) if (runs := smoother.push(rows[cell : cell + 1]))}
    assert {cell: [(run.start, run.end) for run in runs] for cell, runs in final.items()} == {
        15: [(0, 10)]
    }


def test_a_run_is_named_by_all_of_its_evidence():
    rows = np.array([[0.1, 0]] * 10 + [[0, 0.1]] * 40)
    assert states(smooth(rows, toll=1, shortest=1, lag=3)) == [1] * 50


def test_weak_evidence_still_puts_the_change_where_it_began():
    rows = np.array([[1, 0]] * 10 + [[0, 0.1]] * 40)
    assert states(smooth(rows, toll=1, shortest=1, lag=3)) == [0] * 10 + [1] * 40


def test_rows_of_another_width_are_refused():
    with pytest.raises(LogcovError, match="width"):
        Smoother(np.ones(2), 3, shortest=1, lag=1).push(np.zeros((4, 2)))


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_memory_does_not_grow():
    rows = np.random.default_rng(0).normal(size=(5000, 200))
    smoother, pages = Smoother(np.ones(4), 200, shortest=2, lag=5), []
    for _ in range(30):  # 240 MB of rows
        smoother.push(rows)
        pages.append(int(Path("/proc/self/statm").read_text().split()[1]))
    assert (pages[-1] - pages[1]) * mmap.PAGESIZE < 5e6
