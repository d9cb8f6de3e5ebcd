import codecs
import csv
import io
import json
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from logcov import Bout, cli, video
from logcov.base.labels import RESERVED
from logcov.learning import model_file
from logcov.segments.describer import Describer
from timelines.drawn import EDGES, LABELS, assert_follows_script, recording, trained
from timelines.server import encoded


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("timeline")
    model_file.save(trained(), folder / "model")
    video.write_video(folder / "a.mp4", recording(), 25)
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture(autouse=True)
def folder(files, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, content in (files | {"b.mp4": files["a.mp4"]}).items():
        Path(name).write_bytes(content)


def bouts_in(text, name="a.mp4"):
    return [
        Bout(float(row["start"]), float(row["end"]), row["label"], float(row["confidence"]))
        for row in csv.DictReader(text.splitlines())
        if row["video"] == name
    ]


def written():
    return {path.name for path in Path().iterdir()} - {"model", "a.mp4", "b.mp4"}


def test_bouts_are_printed_as_csv(run):
    result = run("timeline", "model", "a.mp4")
    assert (result.status, result.err) == (0, "")
    assert_follows_script(bouts_in(result.out))


def test_several_recordings_in_every_format(run):
    outputs = [part for name in ("o.csv", "o.json", "o.vtt", "o.boris") for part in ("-o", name)]
    result = run("timeline", "model", "a.mp4", "b.mp4", *outputs, "--report", "o.html")
    assert (result.status, result.out) == (0, "")
    assert written() == {"o.csv", "o.json", "o.a.vtt", "o.b.vtt", "o.boris", "o.html"}
    assert_follows_script(bouts_in(Path("o.csv").read_text(), "b.mp4"))
    assert [row["label"] for row in json.loads(Path("o.json").read_text())] == LABELS * 2


def test_summaries(run):
    rows = json.loads(run("timeline", "model", "a.mp4", "--summary", "--json").out)
    counts = {row["label"]: row["bouts"] for row in rows}
    assert counts == dict.fromkeys([*trained().classes, *RESERVED], 0) | dict.fromkeys(LABELS, 1)
    rows = list(csv.DictReader(run("timeline", "model", "a.mp4", "--bin", 5).out.splitlines()))
    seconds = [
        sum(float(row["seconds"]) for row in rows if float(row["start"]) == k) for k in (0, 5)
    ]
    assert seconds == pytest.approx([5, EDGES[-1] - 5])


def test_a_class_that_never_occurs_has_its_zeros(run):
    np.save("still.npy", recording()[:1].repeat(50, axis=0))
    rows = json.loads(run("timeline", "model", "still.npy", "--bin", 1, "--json").out)
    for label in trained().classes:
        assert [row["seconds"] for row in rows if row["label"] == label] == [0, 0]


def test_crop_scores_one_of_two_views(run):
    np.save("two.npy", np.concatenate([recording()[::-1], recording()], axis=2))
    result = run("timeline", "model", "two.npy", "--crop", "160,0,160,120")
    assert_follows_script(bouts_in(result.out, "two.npy"))


def test_each_crop_is_scored_from_one_decode(run, monkeypatch):
    still = recording()[:1].repeat(len(recording()), axis=0)
    np.save("two.npy", np.concatenate([recording(), still], axis=2))
    decodes, read = [], video.read_stretches
    monkeypatch.setattr(video, "read_stretches", lambda *a, **k: decodes.append(a) or read(*a, **k))
    crops = ["--crop", "0,0,160,120", "--crop", "160,0,160,120"]
    rows = json.loads(run("timeline", "model", "two.npy", *crops, "--json", "-o", "o.csv").out)
    assert [row["label"] for row in rows if row["crop"][0] == 0] == LABELS
    assert [row["label"] for row in rows if row["crop"][0] == 160] == ["(no motion)"]
    assert len(decodes) == 1 and written() == {"two.npy", "o.csv"}

    lines = run("predict", "model", "two.npy", *crops).out.splitlines()
    assert [line.split()[1] for line in lines] == crops[1::2]
    assert ["(no motion)" in line for line in lines] == [False, True]


def test_fps_is_obeyed_except_by_a_clock_among_sources_with_none(run):
    def ends(*sources):
        result = run("timeline", "model", *sources, "--fps", 20, "--json")
        return list(
            {row["video"]: row["end"] for row in json.loads(result.out)}.values()
        ), result.err

    np.save("c.npy", recording())
    slowed = len(recording()) / 20
    assert ends("a.mp4") == ([pytest.approx(slowed)], "")
    times, note = ends("a.mp4", "c.npy")
    assert times == pytest.approx([EDGES[-1], slowed]) and "a.mp4 keeps its own times" in note


def test_many_assumed_rates_are_counted(run):
    for number in range(5):
        np.save(f"{number}.npy", recording()[:20])
    *named, rest = run("predict", "model", "*.npy").err.splitlines()
    assert len(named) == 3 and "assumed for 2 more" in rest


def test_wildcards_that_no_shell_expanded(run):
    def sources(*typed):
        return [row["source"] for row in json.loads(run("predict", "model", *typed, "--json").out)]

    Path("[a]1.mp4").write_bytes(Path("a.mp4").read_bytes())
    assert sources("?.mp4", "[a]*") == ["a.mp4", "b.mp4", "[a]1.mp4"]
    assert "*.avi: no such file" in run("predict", "model", "*.avi").err


def test_redirected_csv_is_utf8_whatever_the_code_page(monkeypatch):
    Path("a.mp4").rename("é歩.mp4")
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(file := io.BytesIO(), "cp1252"))
    with pytest.raises(SystemExit):
        cli.main(["timeline", "model", "é歩.mp4"])
    assert file.getvalue().startswith(codecs.BOM_UTF8)
    assert_follows_script(bouts_in(file.getvalue().decode("utf-8-sig"), "é歩.mp4"))


def test_a_partial_file_is_left_alone_unless_it_is_ours_and_superseded(run):
    Path("cut.mkv").write_bytes(encoded(recording(), "matroska")[:-3000])
    Path("o.partial.csv").write_text("my notes")
    for sources in ["a.mp4", "gone"], ["a.mp4", "gone"], ["cut.mkv"]:
        assert run("timeline", "model", *sources, "-o", "o.csv").status == 1
    edited = Path("o.partial-2.csv")
    times = edited.stat()
    edited.write_text(edited.read_text().replace(LABELS[0], LABELS[0].upper()))
    os.utime(edited, ns=(times.st_atime_ns, times.st_mtime_ns))

    assert run("timeline", "model", "a.mp4", "-o", "o.csv").status == 0
    assert written() == {"cut.mkv", "o.csv", "o.partial.csv", edited.name, "o.partial-4.csv"}
    assert Path("o.partial.csv").read_text() == "my notes"
    assert run("timeline", "model", "a.mp4", "-o", "p.csv", "-o", "p.partial.csv").status == 0
    assert Path("p.partial.csv").read_text() == Path("p.csv").read_text()


def test_a_damaged_recording_is_reported_and_the_others_go_on(run):
    whole = encoded(recording(), "matroska")
    Path("cut.mkv").write_bytes(whole[: len(whole) * 2 // 3])
    result = run("timeline", "model", "cut.mkv", "absent.mp4", "a.mp4", "-o", "o.csv")
    assert result.status == 1
    assert all(name in result.err for name in ("cut.mkv", "absent.mp4", "o.partial.csv"))
    assert_follows_script(bouts_in(Path("o.csv").read_text()))
    assert bouts_in(Path("o.csv").read_text(), "cut.mkv") == []
    salvaged = bouts_in(Path("o.partial.csv").read_text(), "cut.mkv")
    assert [bout.label for bout in salvaged] == LABELS[:3]


def test_ctrl_c_leaves_the_bouts_so_far_and_the_old_output(run, monkeypatch):
    push = Describer.push

    def interrupted(describer, frames):
        if describer.now > 6:
            raise KeyboardInterrupt
        return push(describer, frames)

    Path("o.csv").write_text("old")
    with monkeypatch.context() as patch:
        patch.setattr(Describer, "push", interrupted)
        assert run("timeline", "model", "a.mp4", "-o", "o.csv").status == 130
    assert Path("o.csv").read_text() == "old"
    assert [bout.label for bout in bouts_in(Path("o.partial.csv").read_text())] == LABELS[:3]
    assert run("timeline", "model", "a.mp4", "-o", "o.csv").status == 0
    assert written() == {"o.csv"}


def test_a_kill_leaves_the_bouts_so_far():
    Path("long.ts").write_bytes(encoded(recording()) * 100)
    command = [sys.executable, "-m", "logcov", "timeline", "model", "long.ts", "-o", "o.csv"]
    partial = Path("o.partial.csv")
    with subprocess.Popen(command) as process:
        while process.poll() is None and not (partial.exists() and partial.stat().st_size):
            time.sleep(0.01)
        process.kill()
    assert written() == {"long.ts", "o.partial.csv"}
    assert bouts_in(partial.read_text(), "long.ts")[0].label == LABELS[0]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["-o", "o.txt"], "must end in one of"),
        (["--report", "a.mp4"], "would overwrite an input"),
        (["-o", "absent/o.csv"], "folder does not exist"),
        (["--bin", 0], "time bin"),
        (["--min-bout", -1], "min_bout"),
    ],
)
def test_bad_options_are_refused_before_the_work(run, arguments, cause):
    result = run("timeline", "model", "a.mp4", *arguments)
    assert (result.status, result.out, written()) == (1, "", set())
    assert cause in result.err
