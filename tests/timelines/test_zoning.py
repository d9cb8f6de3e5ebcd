import numpy as np
import pytest

from logcov import Bout, Timeline
from logcov.actors.tracks import Samples, Tracks
from logcov.actors.zones import as_zones
from logcov.bouts.zoning import split_by_zone

TIMES = np.arange(500) / 25
HALVES = {"left": (0, 0, 100, 100), "right": (100, 0, 100, 100)}


def split(x, zones=HALVES, bouts=((0, 20, "walk"),)):
    """The rows of an actor 20 pixels long whose centre is at (x, 50)."""
    boxes = np.column_stack(np.broadcast_arrays(x - 10, 45, 20, 10))
    timeline = Timeline("a", [Bout(*bout, 0.5) for bout in bouts])
    found = split_by_zone(timeline, Tracks({"1": Samples(TIMES, boxes)}), as_zones(zones))
    assert {bout.confidence for bout in found.bouts} == {0.5}
    return [(bout.start, bout.end, bout.label, bout.zone) for bout in found.bouts]


def test_bouts_are_cut_when_the_centre_crosses():
    assert split(20.1 + 10 * TIMES, bouts=[(0, 5, "walk"), (5, 18, "run"), (18, 20, "walk")]) == [
        (0, 5, "walk", "left"),
        (5, 8, "run", "left"),
        (8, 18, "run", "right"),
        (18, 20, "walk", None),
    ]


@pytest.mark.parametrize("period", [0.1, 1, 5])
def test_an_actor_on_a_border_stays_in_one_zone(period):
    x = np.where(TIMES < 2, 80, 100 + 2 * np.sin(2 * np.pi * TIMES / period))
    assert split(x) == [(0, 20, "walk", "left")]


def test_a_glitch_is_no_visit_but_a_long_loss_is_in_no_zone():
    x = np.full(500, 50.0)
    x[:3], x[100:104], x[200:205], x[300:400] = 150, 150, np.nan, np.nan
    assert [(row[0], row[3]) for row in split(x)] == [(0, "left"), (12, None), (16, "left")]


def test_a_zone_smaller_than_the_actor_can_be_entered():
    x = np.where((TIMES >= 4) & (TIMES < 9), 100, 30)
    rows = split(x, {"feeder": (98, 48, 4, 4)})
    assert [(row[0], row[3]) for row in rows] == [(0, None), (4, "feeder"), (9, None)]
