import json
from pathlib import Path

import pytest

from logcov import NO_MOTION, Bout, Timeline
from logcov.formats.outputs import write


@pytest.fixture(autouse=True)
def bouts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    first = [Bout(0, 4, "=A1", 1), Bout(4, 6, NO_MOTION, 1), Bout(6, 10, "01", 1)]
    write([Timeline("mon/a.mp4", first), Timeline("tue/a.mp4", [Bout(0, 10, "1", 1)])], "bouts.csv")


def scored(run, *rows):
    Path("truth.csv").write_text("\n".join(["video,label,start,end", *rows]))
    return run("score", "bouts.csv", "truth.csv", "--json")


def test_a_timeline_agrees_with_itself(run):
    assert run("score", "bouts.csv", "bouts.csv").out.splitlines()[-1].split() == (
        ["all", "100.0%", "1.000", "1.000", "1.000", "3", "3"]
    )


def test_recordings_are_matched_by_their_paths_and_pooled(run):
    rows = (
        "old/mon/a.mp4,=A1,0,4",
        "old/mon/a.mp4,01,0:08.5,10",
        "old/tue/a.mp4,01,,",
        "b.mp4,x,0,1",
    )
    result = scored(run, *rows)
    score = json.loads(result.out)
    assert [video["frame_accuracy"] for video in score["videos"]] == [0.75, 0]
    assert score["frame_accuracy"] == 0.375
    assert score["f1"] == pytest.approx({"0.1": 2 / 3, "0.25": 2 / 3, "0.5": 1 / 3})
    assert "1 of its videos have no timeline" in result.err


def test_a_label_that_no_bout_has_is_pointed_out(run):
    result = scored(run, "mon/a.mp4,=a1,0,4", "tue/a.mp4,1,0,10")
    assert (result.status, result.err) == (0, "truth.csv: no bout has the label '=a1'\n")


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (["b.mp4,x,0,1"], "has no rows for mon/a.mp4"),
        (["x/a.mp4,x,0,1", "y/a.mp4,x,0,1"], "could be x/a.mp4 or y/a.mp4"),
        (["mon/a.mp4,x,0,1"], "could be mon/a.mp4 or tue/a.mp4"),
        (["mon/a.mp4,x,0,2", "mon/a.mp4,y,1,3", "tue/a.mp4,x,0,1"], "both 'x' and 'y'"),
    ],
)
def test_what_is_ambiguous_is_refused(run, rows, cause):
    result = scored(run, *rows)
    assert result.status == 1
    assert cause in result.err
