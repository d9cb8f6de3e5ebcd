"""From marks to guesses, and to the files that the two buttons save."""

import csv
import shutil
from itertools import pairwise

import pytest

from logcov import Clip, Index
from logcov.datasets.drawing_above import draw_dish
from logcov.demo import draw_clip
from logcov.learning import model_file
from logcov.video import write_video

MARKS = [(0, 2, "walk"), (2, 4, "jump"), (4.3, 5, "walk"), (5.2, 5.3, "jump")]


def guess(app, time, view=0):
    bouts = app.post("guesses", view=view).json()["bouts"]
    return next(label for _, end, label, _ in bouts if time < end)


def test_the_saved_timeline_has_marks_over_guesses_and_spares_other_files(serve, day, tmp_path):
    (theirs := tmp_path / "labels.timeline.csv").write_text("mine")
    app = serve(day, indexed=True)
    assert "two labels" in app.post("save_timeline").text
    app.change(add=MARKS).raise_for_status()
    assert (guess(app, 8), guess(app, 10.4)) == ("jump", "walk")
    for _ in range(2):
        app.post("save_timeline").raise_for_status()
    with (ours := tmp_path / "labels.2.timeline.csv").open() as file:
        rows = [
            (float(r["start"]), float(r["end"]), r["label"], r["status"])
            for r in csv.DictReader(file)
        ]
    assert [row[:3] for row in rows if row[3] == "marked"] == MARKS
    assert {row[3] for row in rows} == {"marked", "predicted"}
    assert all(a[1] == b[0] for a, b in pairwise(rows)) and rows[-1][1] == pytest.approx(11.2)

    ours.write_text("edited")
    assert "labels.3.timeline.csv" in app.post("save_timeline").json()
    assert (theirs.read_text(), ours.read_text()) == ("mine", "edited")


def test_the_table_trains_as_it_is_and_gives_the_saved_model(serve, run, day, tmp_path):
    app = serve(day, indexed=True)
    app.change(add=MARKS).raise_for_status()
    app.post("advice").raise_for_status()
    reasons = [why for _, why in app.post("state", edition="").json()["reasons"]]
    assert reasons == ["it has no motion to learn from", "it is too short to describe"]
    app.change([MARKS[3]], [(5.2, 7.2, "wave")]).raise_for_status()
    app.post("save_model").raise_for_status()
    assert run("train", app.labels, "-o", tmp_path / "trained.logcov", "-j1").status == 0
    saved, trained = (model_file.load(tmp_path / f"{n}.logcov") for n in ("labels", "trained"))
    assert len(saved.examples) == 3
    query = Clip(day, 9.3, 11)
    assert saved.predict(query).confidence == trained.predict(query).confidence

    # A later sitting, on another recording, learns from the table's other rows.
    later = shutil.copy(day, day.with_name("later.mp4"))
    assert guess(serve(later, indexed=True), 3) == "jump"
    app.labels.unlink()
    before = saved.path.read_bytes()
    given = serve(later, indexed=True, model=saved)
    assert guess(given, 3) == "jump"
    given.change(add=[(7.3, 9, "hop")]).raise_for_status()
    assert "4 clips in 4 classes" in given.post("save_model").json()
    assert saved.path.read_bytes() == before


def test_a_still_mark_teaches_a_still_class_and_a_stray_one_is_left_out(serve, day, tmp_path):
    app, rest = serve(day, indexed=True), (4.3, 5, "rest")
    app.change(add=MARKS[:3]).raise_for_status()
    app.post("advice").raise_for_status()
    assert guess(app, 4.7) == "(no motion)"
    app.change([MARKS[2]], [rest]).raise_for_status()
    assert guess(app, 4.7) == "rest"
    assert "3 clips in 3 classes" in app.post("save_model").json()
    assert model_file.load(tmp_path / "labels.logcov").predict(Clip(day, *rest[:2])).label == "rest"


@pytest.mark.parametrize("cast", [{"actors": 2}, {"arenas": "1x2"}])
def test_each_mark_teaches_its_own_actor_and_a_restart_finds_them(serve, run, tmp_path, cast):
    scripts = {"1": [("walk", 2), ("flutter", 2)], "2": [("flutter", 2), ("walk", 2)]}
    write_video(dish := tmp_path / "dish.mp4", draw_dish(scripts), 25)
    app = serve(dish, indexed=True, **cast)
    app.change(add=[(0, 2, "walk", 0), (0, 2, "flutter", 1)]).raise_for_status()
    assert [guess(app, 3, view) for view in (0, 1)] == ["flutter", "walk"]
    assert run("train", app.labels, "-o", tmp_path / "model.logcov", "-j1").status == 0
    keys = [view.key for view in app.sitting.views]
    assert [view.key for view in serve(dish).sitting.views] == keys


def test_a_videos_name_is_no_reason_to_leave_its_mark_out(serve, day, tmp_path):
    table = "video,label,start,end\nshort-day.mp4,walk,0,2\nmoves.mp4,walk,0,2\n"
    (tmp_path / "labels.csv").write_text(table)
    app = serve(day, indexed=True)
    app.post("advice").raise_for_status()
    assert app.labels.read_text() == table


def test_the_whole_view_gets_guesses_beside_a_region_of_it(serve, day, tmp_path):
    rows = 'videos/day.mp4,walk,0,2,\nvideos/day.mp4,jump,2,4,"0,0,150,120"\n'
    (tmp_path / "labels.csv").write_text(f"video,label,start,end,crop\n{rows}")
    app = serve(day, indexed=True)
    assert [guess(app, 10.4, view) for view in (0, 1)] == ["walk", "walk"]


def test_a_damaged_index_is_made_again(serve, day, tmp_path):
    (kept := tmp_path / ".labels.csv.index").write_bytes(b"\x89LOGIDX\n")
    app = serve(day, indexed=True)
    app.change(add=MARKS[:2]).raise_for_status()
    assert (guess(app, 8), app.sitting.problem) == ("jump", "")
    assert len(Index.load(kept).recordings) == 1


def test_recordings_that_cannot_be_read_are_named_and_spoil_no_other(serve, day, tmp_path):
    write_video(stub := tmp_path / "stub.mp4", draw_clip("walk")[:4], 25)
    (tmp_path / "broken.mp4").write_text("not video")
    (tmp_path / "labels.csv").write_text("video,label,start,end\nbroken.mp4,walk,0,2\n")
    app = serve(day, stub, indexed=True)
    app.change(add=MARKS[:2]).raise_for_status()
    assert "stub.mp4" in app.sitting.problem and "broken.mp4" in app.sitting.problem
    assert guess(app, 10.4) == "walk"
    assert f"lacks {stub}" in app.post("save_timeline").json()
