import cProfile
import json
import pstats
from pathlib import Path

import pytest

from logcov import NO_MOTION, Bout, Timeline
from logcov.formats import write


@pytest.fixture(autouse=True)
def in_a_folder_with_bouts(tmp_path, monkeypatch):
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


def test_a_person_may_have_marked_only_some_recordings(run):
    Path("truth.csv").write_text("video,label,start,end\ntue/a.mp4,1,0,6\ntue/a.mp4,x,6,8")
    write([Timeline(f"tue/{name}.mp4", [Bout(0, 10, "1", 1)]) for name in "ab"], "bouts.csv")
    result = run("score", "bouts.csv", "truth.csv", "--json")
    score = json.loads(result.out)
    assert (score["kappa"], score["labels"]["1"]["time_error"]) == (pytest.approx(0), 4)
    assert "has no rows for tue/b.mp4" in result.err


def test_choosing_a_label_keeps_the_time_and_the_false_alarms(run):
    scored(run, "mon/a.mp4,x,0,9", "mon/a.mp4,1,4,6", "tue/a.mp4,x,0,10")
    result = run("score", "bouts.csv", "truth.csv", "--json", "--only-label", "1")
    score = json.loads(result.out)
    assert (score["seconds"], score["frame_accuracy"]) == (20, 0.4)
    assert {label: own["time_error"] for label, own in score["labels"].items()} == {"1": 8}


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


def scored_by(run, columns, bouts, marks):
    for name, rows in ("bouts.csv", bouts), ("truth.csv", marks):
        lines = [f"video,start,end,label,{columns}", *(f"v.mp4,0,9,{row}" for row in rows)]
        Path(name).write_text("\n".join(lines))
    return run("score", "bouts.csv", "truth.csv", "--json")


def test_each_region_and_actor_meets_its_own_truth(run):
    bouts = ["a,0 0 5 5,", "b,5 0 5 5,m", "c,5 0 5 5,f"]
    marks = ["x,5 0 5 5,f", "b,5 0 5 5,m", "a,0 0 5 5,solo", "a,9 9 5 5,"]
    result = scored_by(run, "crop,actor", bouts, marks)
    videos = json.loads(result.out)["videos"]
    assert [(v["crop"][0], v.get("actor"), v["frame_accuracy"]) for v in videos] == [
        (0, None, 1),
        (5, "m", 1),
        (5, "f", 0),
    ]
    assert "1 of its regions or actors have no timeline" in result.err


@pytest.mark.parametrize(
    ("bouts", "marks", "cause"),
    [
        (["a,0 0 5 5", "a,5 0 5 5"], ["a,"], "could be v.mp4 [0,0,5,5] or v.mp4 [5,0,5,5]"),
        (["a,"], ["a,0 0 5 5", "a,5 0 5 5"], "could be v.mp4 [0,0,5,5] or v.mp4 [5,0,5,5]"),
        (["a,0 0 5 5"], ["a,5 0 5 5"], "has no rows for v.mp4 [0,0,5,5]"),
    ],
)
def test_a_region_is_never_scored_against_another(run, bouts, marks, cause):
    result = scored_by(run, "crop", bouts, marks)
    assert result.status == 1 and cause in result.err


@pytest.mark.parametrize(("content", "status"), [("one", 0), ("two", 1)])
def test_a_copy_of_a_video_matches_but_a_namesake_does_not(run, content, status):
    for folder, text in ("mon", "one"), ("other", content):
        Path(folder).mkdir()
        Path(folder, "a.mp4").write_text(text)
    write([Timeline("mon/a.mp4", [Bout(0, 1, "x", 1)])], "bouts.csv")
    assert scored(run, "other/a.mp4,x,0,1").status == status


def test_the_work_grows_in_step_with_the_recordings(run):
    def calls(recordings):
        names = [f"m{number}/a.mp4" for number in range(recordings)]
        write([Timeline(name, [Bout(0, 1, "x", 1)]) for name in names], "bouts.csv")
        with cProfile.Profile() as profile:
            assert scored(run, *(f"old/{name},x,0,1" for name in names)).status == 0
        return pstats.Stats(profile).total_calls

    calls(1)  # The first run also imports.
    assert calls(160) < 4.2 * calls(40)
