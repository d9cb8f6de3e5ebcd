import pytest

from logcov import Bout, LogcovError, Timeline
from logcov.base.labels import RESERVED
from logcov.timelines import Total

BOUTS = [Bout(0, 0.3, "a", 1), Bout(0.3, 0.45, "b", 1), Bout(0.45, 0.5, "a", 1)]


def test_the_whole_has_a_total_for_what_did_not_occur():
    assert Timeline("x", BOUTS, classes=("a", "b", "c")).summary() == [
        Total(0, 0.5, "a", 0.35, 2),
        Total(0, 0.5, "b", 0.15, 1),
        *(Total(0, 0.5, label, 0, 0) for label in ("c", *RESERVED)),
    ]


def test_bins_share_a_bouts_time_and_count_it_once():
    totals = Timeline("x", BOUTS).summary(0.1)
    assert [(t.start, t.end, t.seconds, t.bouts) for t in totals if t.label == "b"] == [
        (0, 0.1, 0, 0),
        (0.1, 0.2, 0, 0),
        (0.2, 0.3, 0, 0),
        (0.3, 0.4, 0.1, 1),
        (0.4, 0.5, 0.05, 0),
    ]
    assert [t.bouts for t in totals if t.label == "a"] == [1, 0, 0, 0, 1]
    assert len(totals) == 5 * (2 + len(RESERVED))


def test_a_stretch_has_only_the_bins_that_it_reaches():
    totals = Timeline("x", [Bout(7, 12, "a", 1)]).summary(5)
    assert {(total.start, total.end) for total in totals} == {(7, 10), (10, 12)}


def test_an_empty_bin_is_refused():
    with pytest.raises(LogcovError, match="time bin"):
        Timeline("x", BOUTS).summary(0)
