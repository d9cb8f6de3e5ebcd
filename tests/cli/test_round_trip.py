"""What `timeline` knows of actors, zones and stretches must hold in the commands that follow it."""

import csv
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import logcov
from actors.films import film, line
from logcov import video
from logcov.actors.regions import read_zones
from logcov.actors.tracks import Samples, Tracks
from logcov.bouts.timeline import Bout, Timeline
from logcov.datasets import read_dataset
from logcov.learning import model_file
from logcov.timelines import write
from timelines.drawn import trained

TIMES = np.arange(100) / 25
RUNNER = np.column_stack([20 + 30 * TIMES, np.full((100, 3), (20, 16, 8))])
SITTER = np.full((100, 4), (40.0, 110, 16, 8))


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """Two animals whose paths cross, for 4 s."""
    folder = tmp_path_factory.mktemp("round_trip")
    paths = np.hstack([line((20, 75), (180, 75), 100), line((180, 76), (20, 76), 100)])
    video.write_video(folder / "v.mp4", film(paths), 25)
    model_file.save(replace(trained()), folder / "model")
    for name, order in ("one", (RUNNER, SITTER)), ("other", (SITTER, RUNNER)):
        samples = {actor: Samples(TIMES, boxes) for actor, boxes in zip("12", order, strict=True)}
        Tracks(samples).save(folder / f"{name}.csv")
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture(autouse=True)
def folder(files, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, content in files.items():
        Path(name).write_bytes(content)


def marks(path, runner, sitter, **cells):
    """Write who does what, with each one's further cells."""
    who = zip((runner, sitter), ("run", "sit"), strict=True)
    own = [{name: pair[i] for name, pair in cells.items()} for i in (0, 1)]
    bouts = [
        Timeline("v.mp4", [Bout(0, 4, label)], actor=actor, **more)
        for (actor, label), more in zip(who, own, strict=True)
    ]
    write(bouts, path)


PLACES = [{"tracks": ["one.csv"] * 2}, {"crop": [(0, 0, 200, 75), (0, 75, 200, 75)]}]


@pytest.mark.parametrize("cells", PLACES)
@pytest.mark.parametrize("names", ["12", "21"])
def test_score_matches_actors_by_where_they_are(run, cells, names):
    marks("a.csv", "1", "2", **cells)
    marks("b.csv", *names, tracks=["one.csv" if names == "12" else "other.csv"] * 2)
    for tables in ("a.csv", "b.csv"), ("b.csv", "a.csv"):
        figures = json.loads(run("score", *tables, "--json").out)
        assert (figures["frame_accuracy"], figures["seconds"]) == (1, 8)


@pytest.mark.parametrize("cells", PLACES)
def test_given_tracks_may_number_the_actors_otherwise(run, cells):
    marks("a.csv", "1", "2", **cells)
    rows = json.loads(run("summary", "a.csv", "--tracks", "other.csv", "--json").out)
    distances = {row["label"]: row["distance"] for row in rows if row["seconds"]}
    assert distances == {"run": pytest.approx(120, abs=3), "sit": 0}


@pytest.mark.parametrize("suffix", ["csv", "eaf", "vtt", "boris"])
def test_a_stretch_keeps_its_shares_and_its_score_in_any_format(run, suffix):
    write([Timeline("v.mp4", [Bout(1, 1.5, "run", 0.9), Bout(1.5, 3, "sit", 0.9)])], f"o.{suffix}")
    rows = logcov.summarise(logcov.read_timelines(f"o.{suffix}"))
    assert [(row["share"], row["latency"]) for row in rows] == [(0.25, 0), (0.75, 0.5)]
    Path("truth.csv").write_text("video,label,start,end\nv.mp4,run,0,1.5\nv.mp4,sit,1.5,4\n")
    figures = json.loads(run("score", f"o.{suffix}", "truth.csv", "--json").out)
    assert (figures["kappa"], figures["seconds"]) == (1, 2)
    figures = json.loads(run("score", "truth.csv", f"o.{suffix}", "--json").out)
    assert (figures["kappa"], figures["seconds"]) == (1, 2)


def test_a_stretch_outlasts_a_row_that_is_deleted_in_a_spreadsheet(run):
    Path("parts.csv").write_text("video,start,end\nv.mp4,0.2,1.2\nv.mp4,2.6,3.6\n")
    header, *rows = run("timeline", "model", "parts.csv", "-j", "1").out.splitlines()
    Path("o.csv").write_text("\n".join([header, *rows[1:]]))
    assert logcov.read_timelines("o.csv")[0].span == pytest.approx((0.2, 3.6))


@pytest.mark.parametrize("middle", ["csv", "eaf", "vtt", "boris"])
@pytest.mark.parametrize("last", ["csv", "xlsx", "json", "eaf"])
@pytest.mark.parametrize(("start", "end"), [(1, 3), (0, 4)])
def test_the_time_that_was_scored_outlasts_converting(run, middle, last, start, end):
    def shares(path):
        rows = logcov.summarise(logcov.read_timelines(path))
        return {row["label"]: (row["start"], row["end"], row["share"]) for row in rows}

    bouts = [Bout(start, 2, "run", 0.9), Bout(2, end, "sit", 0.9)]
    write([Timeline("v.mp4", bouts)], source := f"in.{middle}")
    assert run("convert", source, "-o", f"all.{last}").status == 0
    assert shares(f"all.{last}") == dict.fromkeys(["run", "sit"], (start, end, 0.5))
    assert run("convert", source, "-o", f"one.{last}", "--only-label", "sit").status == 0
    write(logcov.read_timelines(source, only_labels=["sit"]), f"python.{last}")
    assert shares(f"one.{last}") == shares(f"python.{last}") == {"sit": (start, end, 0.5)}


@pytest.mark.parametrize(
    ("table", "others"),
    [
        ("scored_from,scored_to\nv.mp4,run,1.5,2,1,3\nv.mp4,sit,2,2.5,,", [(1, 1.5), (2.5, 3)]),
        (
            "status,left_out\nv.mp4,run,0,1,marked,\nv.mp4,run,1,2,marked,blurred\n"
            "v.mp4,sit,2,3,marked,\ngone.mp4,sit,0,1,marked,lost",
            [(3, None)],
        ),
    ],
)
def test_what_was_not_scored_or_was_left_out_is_not_learnt_as_unmarked(table, others):
    Path("t.csv").write_text(f"video,label,start,end,{table}\n")
    data = read_dataset("t.csv", "other", note=print)
    pairs = zip(data.clips, data.labels, strict=True)
    assert [(clip.start, clip.end) for clip, label in pairs if label == "other"] == others


def test_a_stretch_outlasts_a_state_that_is_deleted_in_boris():
    write([Timeline("v.mp4", [Bout(1, 1.5, "run", 0.9), Bout(1.5, 3, "sit", 0.9)])], "o.boris")
    project = json.loads(Path("o.boris").read_text())
    del next(iter(project["observations"].values()))["events"][:2]
    Path("o.boris").write_text(json.dumps(project))
    assert [row["share"] for row in logcov.summarise(logcov.read_timelines("o.boris"))] == [0.75]


def test_a_fresh_timeline_is_not_scored_on_what_the_model_was_not_shown():
    found = Timeline("v.mp4", [Bout(1, 3, "run", 0.9)], fps=25)
    assert logcov.score(found, [(0, 4, "run")]).frame_accuracy == 1


def test_the_time_between_two_stretches_is_in_no_share(run):
    Path("parts.csv").write_text("video,start,end\nv.mp4,2.6,3.6\nv.mp4,0.2,1.2\n")
    assert run("timeline", "model", "parts.csv", "-o", "o.csv", "-j", "1").status == 0
    rows = logcov.summarise(logcov.read_timelines("o.csv"))
    assert sum(row["share"] for row in rows if row["label"] != "(no signal)") == pytest.approx(1)
    assert "numbered anew" in run("timeline", "model", "parts.csv", "--actors", "2").err


def test_the_pieces_of_a_bout_in_several_zones_are_one_example():
    pieces = [Bout(0, 1, "run", 1, "nest"), Bout(1, 1.1, "run", 1), Bout(1.1, 2, "sit", 1)]
    write([Timeline("v.mp4", pieces, actor=name, tracks="one.csv") for name in "12"], "o.csv")
    clips = [(clip.actor, clip.start, clip.end) for clip in read_dataset("o.csv").clips]
    assert clips == [("1", 0, 1.1), ("1", 1.1, 2), ("2", 0, 1.1), ("2", 1.1, 2)]


def test_two_plates_with_the_same_names_are_told_apart(run):
    marks("a.csv", "1", "1", **PLACES[1])
    rows = csv.DictReader(run("summary", "a.csv").out.splitlines())
    found = {row["crop"]: row["label"] for row in rows if float(row["seconds"])}
    assert found == {"0,0,200,75": "run", "0,75,200,75": "sit"}
    assert run("summary", "a.csv", "-o", "f.svg").status == 0
    assert all(crop in Path("f.svg").read_text() for crop in found)


def test_a_row_of_sums_is_no_zone():
    Path("z.csv").write_text("zone,x,y,width,height\na,0,0,9,9\nb,9,0,9,9\nTotal:,9,0,18,18\n")
    with pytest.raises(logcov.LogcovError, match="row 4 is named 'Total:'"):
        read_zones("z.csv")


def test_track_lists_a_doubt_once(run):
    result = run("track", "v.mp4", "--actors", "2", "-o", "t.csv", "-j", "1")
    assert "may have been swapped" in result.out
    assert "each other" not in result.err


def test_boris_is_given_the_chapters_and_gives_back_one_recording(files):
    Path("w.mp4").write_bytes(files["v.mp4"])
    logcov.join_chapters(["v.mp4", "w.mp4"], "day.chapters")
    bouts = [Bout(0, 5, "run", 0.9), Bout(5, 8, "sit", 0.9)]
    write([Timeline("day.chapters", bouts)], "o.boris")
    [observation] = json.loads(Path("o.boris").read_text())["observations"].values()
    assert observation["file"]["1"] == ["v.mp4", "w.mp4"]
    assert observation["media_info"]["length"] == {"v.mp4": 4, "w.mp4": 4}
    assert [(t.source, t.bouts) for t in logcov.read_timelines("o.boris")] == [
        ("day.chapters", bouts)
    ]


def test_tracks_that_were_made_at_a_higher_rate_are_refused():
    Tracks({"1": Samples(TIMES / 2, RUNNER)}).save("fast.csv")
    assert logcov.read_tracks("fast.csv", logcov.Clip("v.mp4", fps=50)).actors == ["1"]
    with pytest.raises(logcov.LogcovError, match="--fps that it was made with"):
        logcov.read_tracks("fast.csv", "v.mp4")


def test_runs_of_watch_that_share_a_file_are_separate_recordings():
    lines = [
        {"video": "0", "start": start, "end": start + 1, "label": label, "actor": actor}
        | {"event": "end", "name": "cage", "began": day}
        for day, label in (("Monday", "run"), ("Tuesday", "sit"))
        for start in (0, 1)
        for actor in "12"
    ]
    Path("w.jsonl").write_text("".join(f"{json.dumps(each)}\n" for each in lines))
    found = [(t.name, {b.label for b in t.bouts}, t.span) for t in logcov.read_timelines("w.jsonl")]
    days = ("Monday", "run"), ("Tuesday", "sit")
    assert found == [(f"cage at {d} ({a})", {label}, (0, 2)) for d, label in days for a in "12"]
