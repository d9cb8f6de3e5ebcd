"""`timeline` on many recordings, on chapters and on actors, and `track`."""

import csv
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import logcov
from logcov import video
from logcov.estimators.study import Method
from logcov.learning import model_file
from timelines.drawn import LABELS, recording, trained

SHORT = (("jump", 1.2), ("wave-left", 1.2))
STUDY = "timeline", "model", "videos", "-o", "o.csv"


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    model_file.save(replace(trained()), folder / "model")
    video.write_video(folder / "short.mp4", recording(script=SHORT), 25)
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture(autouse=True)
def folder(files, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("model").write_bytes(files["model"])
    Path("videos").mkdir()
    for name in "ab":
        Path(f"videos/{name}.mp4").write_bytes(files["short.mp4"])


@pytest.fixture
def scored(run, monkeypatch):
    """The recordings that are read after a run that was interrupted in its second."""
    names, timelines = [], Method.timelines

    def spy(method, clips, *others):
        names.append(Path(clips[0].source).stem)
        if names == ["a", "b"] and not stopped:
            raise KeyboardInterrupt
        return timelines(method, clips, *others)

    monkeypatch.setattr(Method, "timelines", spy)
    stopped = False
    assert run(*STUDY).status == 130
    stopped = True
    names.clear()
    return names


def rows(path="o.csv"):
    return list(csv.DictReader(Path(path).read_text().splitlines()))


def test_a_second_run_keeps_what_was_finished(run, scored):
    result = run(*STUDY, "-j", 1)
    assert (result.status, scored) == (0, ["b"])
    assert "kept from an earlier run: 1" in result.err
    assert {path.name for path in Path().iterdir()} == {"model", "videos", "o.csv"}
    assert Path("o.csv").read_text() == run("timeline", "model", "videos").out


@pytest.mark.parametrize("change", ["option", "stretch", "model", "video", "edit", "cut"])
def test_nothing_stale_or_damaged_is_kept(run, scored, change):
    (record,) = Path().glob(".o.csv.finished/*")
    content = record.read_bytes()
    if change == "model":
        model_file.save(trained().removed([trained().examples[0].segments]), "model")
    if change == "video":
        video.write_video("videos/a.mp4", recording(script=SHORT)[::-1], 25)
    damaged = {"edit": content.replace(b'"jump"', b'"walk"', 1), "cut": content[:-1]}
    record.write_bytes(damaged.get(change, content))
    options = {"option": ["--min-bout", 0.5], "stretch": ["--start", 0.2]}.get(change, [])
    assert (run(*STUDY, *options).status, scored) == (0, ["a", "b"])


def test_start_and_end_keep_the_recordings_clock(run):
    found = json.loads(run("timeline", "model", "videos", "--start", 1.2, "--end", 2, "--json").out)
    assert [(row["start"], row["end"], row["label"]) for row in found] == [
        (1.2, 2, "wave-left")
    ] * 2


def test_an_output_may_not_overwrite_the_table_of_recordings(run):
    Path("o.csv").write_text("video\nvideos/a.mp4\n")
    assert "would overwrite an input" in run("timeline", "model", "o.csv", "-o", "o.csv").err


def test_chapters_give_the_bouts_of_the_whole_and_can_be_learnt_from(run):
    np.save("whole.npy", recording())
    parts = [f"{n}.npy" for n in range(3)]
    for name, frames in zip(parts, np.split(recording(), [27, 130]), strict=True):
        np.save(name, frames)
    assert run("timeline", "model", *parts, "--join", "day.chapters", "-o", "o.csv").status == 0
    whole = csv.DictReader(run("timeline", "model", "whole.npy").out.splitlines())
    assert rows() == [row | {"video": "day.chapters"} for row in whole]
    assert [row["label"] for row in rows()] == LABELS
    assert run("add", "model", "o.csv").status == 0
    assert len(model_file.load("model").examples) == len(trained().examples) + 3
    assert run("score", "o.csv", "o.csv").status == run("summary", "o.csv").status == 0


def discs():
    """Two discs that cross the view at 30 pixels a second, one each way."""
    t, y, x = np.ogrid[:100, :120, :160]
    near = np.minimum(np.hypot(x - 20 - 1.2 * t, y - 30), np.hypot(x - 140 + 1.2 * t, y - 90))
    np.save("two.npy", np.where(near < 7, 40, 180 + x // 8).astype(np.uint8))
    Path("zones.csv").write_text("name,x,y,width,height\nleft,0,0,80,120\n")
    return "two.npy", "--fps", 25


@pytest.mark.parametrize("who", [[], ["--actors", 2], ["--arenas", "2x1"]])
def test_track_writes_where_each_actor_is(run, who):
    result = run("track", *discs(), "-o", "t.csv", *who, "--start", 1)
    assert "2 actors" in result.out
    tracks = logcov.read_tracks("t.csv")
    boxes = np.vstack([tracks.boxes(actor, [3]) for actor in tracks.actors])
    centres = sorted((boxes[:, :2] + boxes[:, 2:] / 2).tolist())
    assert np.allclose(centres, [(50.5, 90.5), (110.5, 30.5)], atol=2)


@pytest.mark.parametrize(
    ("who", "visits"),
    [
        (["--actors", "auto"], {("left", ""), ("", "left")}),
        (["--arenas", "2x1"], {("left", ""), ("", "left")}),
        (["--crop", "0,0,160,60"], {("left", "")}),
    ],
)
def test_each_actors_bouts_are_split_where_it_crosses(run, who, visits):
    result = run("timeline", "model", *discs(), *who, "--zones", "zones.csv", "-o", "o.csv")
    assert result.status == 0
    entries = {}
    for row in rows():
        entries.setdefault(row.get("actor"), {}).setdefault(row["zone"], float(row["start"]))
    assert set(map(tuple, entries.values())) == visits
    for own in entries.values():
        assert list(own.values()) == pytest.approx([0, 2], abs=0.1)


def test_a_zone_outside_the_view_is_refused(run):
    Path("zones.csv").write_text("name,x,y,width,height\nnest,900,0,80,120\n")
    assert "'nest' lies outside its 160x120 view" in run(*STUDY, "--zones", "zones.csv").err


def test_found_tracks_are_saved_for_the_table_and_overwrite_nothing(run):
    command = "timeline", "model", *discs(), "--actors", 2, "-o", "o.csv"
    for _ in range(2):
        assert run(*command).status == 0
    assert {row["tracks"] for row in rows()} == {"o.tracks/two.csv"}
    assert logcov.read_tracks("o.tracks/two.csv").actors == ["1", "2"]
    Path("o.tracks/two.csv").write_text("corrected")
    run(*command)
    assert {row["tracks"] for row in rows()} == {"o.tracks/two-2.csv"}
    assert Path("o.tracks/two.csv").read_text() == "corrected"


@pytest.mark.parametrize(
    ("who", "cause"),
    [
        (["--actors", 0], "whole number from 1"),
        (["--actors", "two"], "whole number from 1"),
        (["--arenas", "10by2"], "neither a grid"),
        (["--actors", 2, "--arenas", "1x2"], "only one of"),
        (["--tracks", "t.csv"], "belong to one recording"),
    ],
)
def test_a_bad_choice_of_actors_is_refused_once(run, who, cause):
    result = run(*STUDY, *who)
    assert (result.status, result.err.count(cause)) == (1, 1)


@pytest.mark.parametrize("who", [["--actors", 2], ["--arenas", "2x1"]])
def test_predict_and_describe_go_by_actor(run, who):
    found = json.loads(run("predict", "model", *discs(), *who, "--json").out)
    assert [row["actor"] for row in found] == ["1", "2"]
    assert run("describe", *discs(), *who, "-o", "o.npz").status == 0
    with np.load("o.npz") as arrays:
        speeds = [arrays["means"][arrays["actor"] == name, 4].mean() for name in "12"]
    assert speeds[0] * speeds[1] < 0  # Each has only its own way.


def test_one_actor_can_be_learnt_from_a_timeline_and_removed(run):
    run("timeline", "model", *discs(), "--actors", 2, "-o", "o.csv")
    Path("o.csv").write_text(Path("o.csv").read_text().replace("(unknown)", "walk"))
    assert run("add", "model", "o.csv", "--skip-short").status == 0
    assert {e.segments.actor for e in model_file.load("model").examples} == {None, "1", "2"}
    assert run("remove", "model", "two.npy", "--actor", 2).status == 0
    assert {e.segments.actor for e in model_file.load("model").examples} == {None, "1"}


def test_watch_names_each_arenas_starts_and_ends(run):
    video.write_video("two.mp4", np.concatenate([recording(script=SHORT)] * 2, axis=2), 25)
    out = run("watch", "model", "two.mp4", "--arenas", "1x2", "--onsets").out
    lines = [json.loads(line) for line in out.splitlines()]
    for actor, left in ("1", 0), ("2", 160):
        for event in "start", "end":
            own = [line for line in lines if (line["actor"], line["event"]) == (actor, event)]
            assert [(line["label"], line["crop"][0]) for line in own] == [
                (label, left) for label, _ in SHORT
            ]
