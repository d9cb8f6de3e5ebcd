"""Tracks between and beyond their samples, their table, and arenas."""

import csv

import numpy as np
import pytest

from logcov import LogcovError
from logcov.actors.arenas import arena_boxes
from logcov.actors.tracks import Samples, Tracks
from logcov.actors.whereabouts import AWAY, DOUBTFUL, LOST, SEEN, Doubt


def walking(times, y=5):
    return [[100 * time, y, 10, 20] for time in times]


def test_a_brief_gap_is_bridged_and_a_long_one_is_lost():
    times = np.r_[0:10, 14:20, 50:60] / 10
    tracks = Tracks({"a": Samples(times, walking(times))})
    known, unknown = [0, 0.05, 1.1, 5.9], [-0.1, 2.0, 3.0, 6.0]
    np.testing.assert_allclose(tracks.boxes("a", known), walking(known), rtol=1e-6)
    assert (tracks.at(unknown).states == LOST).all() and np.isnan(tracks.boxes("a", unknown)).all()


def test_a_heading_turns_the_short_way_round():
    samples = Samples([0, 0.1], walking([0, 0.1]), np.radians([170, -170]))
    assert np.cos(Tracks({"a": samples}).at([0.05]).headings) == pytest.approx(-1)


def test_an_absence_is_never_bridged():
    boxes = np.array(walking(range(4)), float)
    boxes[1:3] = np.nan
    tracks = Tracks({"a": Samples([0, 0.1, 0.2, 0.3], boxes, states=[SEEN, AWAY, LOST, SEEN])})
    assert tracks.at([0.05, 0.1, 0.25, 0.3]).states[:, 0].tolist() == [SEEN, AWAY, LOST, SEEN]
    assert tracks.boxes("a", [0.05]).tolist() == [[0, 5, 10, 20]]


def test_contacts_at_the_same_time_in_two_places_are_two_doubts():
    times, states = np.arange(5.0), [SEEN, DOUBTFUL, DOUBTFUL, SEEN, SEEN]
    rows = {"a": 0, "b": 500, "c": 10, "d": 510}
    tracks = Tracks({n: Samples(times, walking(times, y), None, states) for n, y in rows.items()})
    assert tracks.doubts == [Doubt(1, 2, ("a", "c")), Doubt(1, 2, ("b", "d"))]


def test_the_table_keeps_states_and_names_stay_text(tmp_path):
    samples = Samples([0, 0.04], [[1, 2.5, 3, 4], [np.nan] * 4], [np.pi / 2, np.nan], [SEEN, AWAY])
    Tracks({"=é": samples}).save(tmp_path / "tracks.csv")
    with (tmp_path / "tracks.csv").open(encoding="utf-8-sig") as file:
        assert list(csv.reader(file)) == [
            ["actor", "time", "x", "y", "width", "height", "heading", "state"],
            ["'=é", "0.0", "1.0", "2.5", "3.0", "4.0", "90.0", "seen"],
            ["'=é", "0.04", "", "", "", "", "", "away"],
        ]


def test_an_unknown_actor_is_refused_with_the_known_ones():
    with pytest.raises(LogcovError, match="no actor 'b', only 'a'"):
        Tracks({"a": Samples([0], walking([0]))}).boxes("b", [0])


def test_a_grid_covers_its_crop_once_and_is_numbered_row_by_row():
    boxes = arena_boxes(" 3 X 2", (200, 150), (10, 20, 101, 100))
    covered = np.zeros((150, 200), int)
    for x, y, width, height in boxes.values():
        covered[y : y + height, x : x + width] += 1
    assert (covered[20:120, 10:111] == 1).all() and covered.sum() == 101 * 100
    assert list(boxes) == list("123456") and boxes["2"][:2] == (60, 20)


@pytest.mark.parametrize(
    ("arenas", "cause"),
    [
        ("ten", "not ROWSxCOLUMNS"),
        ("0x2", "from 1 to 1536"),
        ("30x2", "each side needs at least 8"),
        ({}, "names with a box each"),
        ({1: (0, 0, 9, 9)}, "named by text"),
        ({"a": (0, 0, 9)}, "'a' is not x, y, width and height"),
        ({"a": (150, 0, 60, 60)}, "reaches outside the 200x150 view"),
        ({"a": (0, 0, 60, 60), "b": (0, 0, 60, 60)}, "one lies in the other"),
    ],
)
def test_bad_arenas_are_refused_with_the_cause(arenas, cause):
    with pytest.raises(LogcovError, match=cause):
        arena_boxes(arenas, (200, 150))
