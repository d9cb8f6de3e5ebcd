"""train, predict, evaluate, describe, info, add and remove, on drawn masks."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import logcov
from logcov.demo import draw_clip, draw_recording
from logcov.learning import model_file
from logcov.video import write_video

ACTIONS = ["jump", "sit-down", "walk"]
CLIPS = [(f"clips/{action}/{seed}.npy", action, seed) for action in ACTIONS for seed in range(3)]
SIZE = (96, 72)


def write_table(name, rows, header="video,label,group"):
    Path(name).write_text("\n".join([header, *(",".join(map(str, row)) for row in rows)]))


@pytest.fixture(scope="module")
def drawn(tmp_path_factory):
    folder = tmp_path_factory.mktemp("drawn")
    for name, action, seed in [*CLIPS, *((f"{action}.npy", action, 8) for action in ACTIONS)]:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        np.save(folder / name, draw_clip(action, seed, seconds=1.6, masks=True, size=SIZE))
    write_table(folder / "clips.csv", CLIPS)
    return folder


@pytest.fixture(autouse=True)
def in_a_copy(drawn, tmp_path, monkeypatch):
    shutil.copytree(drawn, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def ok(run):
    def ok(line):
        result = run(*line.split())
        assert result.status == 0, result.err
        return json.loads(result.out) if "--json" in line else result

    return ok


@pytest.mark.parametrize("data", ["clips", "clips.csv"])
def test_train_then_predict(ok, data):
    assert "9 clips in 3 classes" in (said := ok(f"train {data} -o m").out) and "masks" in said
    results = ok("predict m walk.npy ./jump.npy --json")
    assert [(r["source"], r["label"]) for r in results] == [
        ("walk.npy", "walk"),
        ("./jump.npy", "jump"),
    ]
    assert results[0]["confidence"] == logcov.load("m").predict_proba(["walk.npy"])[0, 2]
    assert ok("predict m walk.npy").out.split()[:2] == ["walk.npy", "walk"]


def test_a_training_clip_is_explained_by_itself(ok):
    ok("train clips -o m")
    [result] = ok("predict m clips/jump/1.npy --explain --json")
    assert result["neighbours"][0]["source"].endswith("clips/jump/1.npy")
    assert sum(result["votes"].values()) == result["segments"]
    assert "close to" in ok("predict m clips/jump/1.npy --explain").out


def test_the_keywords_reach_the_model(ok):
    keywords = {"features": "silhouette", "classifier": "sparse", "epsilon": 0.1, "kind": "masks"}
    keywords |= {"segment": 0.4, "step": 0.2}
    options = " ".join(f"--{name} {value}" for name, value in keywords.items())
    ok(f"train clips.csv -o m --thesis --centre --crop 0,2,90,70 {options}")
    facts = ok("info m --json")
    assert facts["settings"].items() >= (keywords | {"thesis": True, "centre": True}).items()
    assert facts["settings"]["crop"] == [0, 2, 90, 70]
    assert [(c["label"], c["group"]) for c in facts["clips"]] == [(a, str(s)) for _, a, s in CLIPS]
    text = ok("info m --clips").out
    assert "0,2,90,70" in text and "thesis" in text and "clips/walk/2.npy" in text


def test_a_batch_goes_on_past_a_damaged_file(ok, run):
    ok("train clips -o m")
    Path("cut.npy").write_bytes(Path("walk.npy").read_bytes()[:50_000])
    sources = ["cut.npy", "walk.npy", "missing.mp4"]
    predicted, described = (
        run("predict", "m", *sources, "--json"),
        run("describe", *sources, "-o", "d"),
    )
    for result in (predicted, described):
        assert result.status == 1
        errors = [line for line in result.err.splitlines() if line.startswith("error")]
        assert [line.split(": ")[1] for line in errors] == sources[::2]
    assert [r["label"] for r in json.loads(predicted.out)] == ["walk"]
    with np.load("d") as arrays:
        assert set(arrays["source"]) == {"walk.npy"}


def test_describe_writes_what_python_gives(ok):
    ok("describe walk.npy jump.npy -o d.npz --segment 0.4 --fps 20")
    with np.load("d.npz") as arrays:
        for name in ("walk.npy", "jump.npy"):
            expected = logcov.describe(logcov.Clip(name, fps=20), segment=0.4)
            for array in ("covariances", "start", "end"):
                own = arrays[array][arrays["source"] == name]
                assert len(own) and np.array_equal(own, getattr(expected, array))


def test_evaluate_holds_out_groups_or_warns(ok):
    figures = ok("evaluate clips.csv --json")
    assert (figures["clips"], figures["folds"], figures["grouped"]) == (9, 3, True)
    result = ok("evaluate clips.csv")
    assert f"({figures['clips_correct']} of 9)" in result.out and "flatter" not in result.err
    assert result.out.splitlines()[-3].split() == ["1", "jump", "100%", "3", ".", "."]
    assert "flatter" in ok("evaluate clips").err


def test_short_stretches_are_listed_and_can_be_skipped(ok, run):
    rows = [(name, action, "", "") for name, action, _ in CLIPS]
    short = [("walk.npy", "walk", 0, 0.1), ("jump.npy", "jump", 1, 1.1)]
    write_table("t.csv", rows + short, "video,label,start,end")
    refused = run("train", "t.csv", "-o", "m")
    assert refused.status == 1 and not Path("m").exists()
    skipped = ok("train t.csv -o m --skip-short")
    assert "9 clips" in skipped.out
    assert all("/walk.npy" in r.err and "/jump.npy" in r.err for r in (refused, skipped))


def test_unmarked_stretches_are_learnt(ok):
    script = [("jump", 2), ("walk", 2), ("jump", 2)]
    np.save("long.npy", list(draw_recording(script, masks=True, size=SIZE)))
    write_table("t.csv", [("long.npy", "walk", "0:02", "0:04")], "video,label,start,end")
    ok("train t.csv -o m --unmarked other")
    assert [r["label"] for r in ok("predict m jump.npy walk.npy --json")] == ["other", "walk"]


def test_add_and_remove_equal_training_afresh_without_the_old_videos(ok):
    write_table("old.csv", CLIPS[:6])
    write_table("new.csv", CLIPS[6:])
    for line in ("old.csv -o m", "old.csv -o small", "clips.csv -o full"):
        ok(f"train {line}")
    shutil.rmtree("clips/jump")
    ok("add m new.csv")
    assert Path("m").read_bytes() == Path("full").read_bytes()
    shutil.rmtree("clips")
    ok("remove m clips/walk/0.npy clips/walk/1.npy clips/walk/2.npy -o less")
    assert Path("less").read_bytes() == Path("small").read_bytes()
    assert Path("m").read_bytes() == Path("full").read_bytes()


def test_twins_are_named_or_forbidden(ok, run):
    def twins(*options):
        assert run("train", "t.csv", "-o", "m", *options).status == 0
        return [sorted(pair) for pair in ok("info m --json")["twins"]]

    write_table("t.csv", [(name, f'"{action}, fast"', seed) for name, action, seed in CLIPS])
    assert twins("--twins", '"jump, fast", "walk, fast"') == [["jump, fast", "walk, fast"]]
    assert twins("--twins", "none") == []
    assert "'hop', but no clip" in run("evaluate", "clips.csv", "--twins", "hop,walk").err
    assert "pairs of labels" in run("evaluate", "clips.csv", "--twins", "walk").err


def test_results_name_clips_from_the_working_folder(ok):
    predictions = ok("evaluate clips.csv --json")["predictions"]
    assert [each["source"] for each in predictions] == [name for name, *_ in CLIPS]
    ok("train clips.csv -o m")
    (result,) = ok("predict m walk.npy --explain --json")
    assert result["neighbours"][0]["source"].startswith("clips/walk/")


def test_add_asks_for_the_rate_that_the_model_was_given(ok, run):
    ok("train clips -o m --fps 30")
    write_table("t.csv", [(CLIPS[0][0], "other")], "video,label")
    assert "the model has it at 30 frames a second" in run("add", "m", "t.csv").err
    ok("add m t.csv --fps 30")


def test_add_speaks_the_models_labels(ok, run):
    names, labels = [name for name, *_ in CLIPS[:6]], [1, 1, 1, 2, 2, 2]
    logcov.Recognizer().fit(names, labels).save("numbers")
    write_table("t.csv", [(names[0], 2), ("walk.npy", 3)], "video,label")
    assert "2 replaces 1" in ok("add numbers t.csv").err
    assert model_file.load("numbers").classes == (1, 2, 3)
    ok("train clips -o m")
    write_table("t.csv", [("walk.npy", "Walk")], "video,label")
    assert "'Walk' differs from the model's 'walk'" in run("add", "m", "t.csv").err


@pytest.mark.parametrize(
    "line",
    [
        "train clips.csv -o clips.csv",
        "train clips -o clips/walk/0.npy",
        "train clips --background walk.npy -o walk.npy",
        "evaluate clips.csv --report clips/jump/../walk/0.npy",
        "describe jump.npy walk.npy -o walk.npy",
        "add m clips.csv -o clips.csv",
        "remove m clips/walk/0.npy -o clips/walk/0.npy",
    ],
)
def test_no_output_overwrites_an_input(ok, run, line):
    ok("train clips -o m")
    before = Path(line.split()[-1]).read_bytes()
    result = run(*line.split())
    assert result.status == 1 and "would overwrite an input" in result.err
    assert Path(line.split()[-1]).read_bytes() == before


def test_labels_stay_text_in_the_terminal(ok):
    odd = {"jump": "[red]:smile:", "sit-down": "\x1b[2J", "walk": "[/]"}
    write_table("t.csv", [(name, odd[action], seed) for name, action, seed in CLIPS])
    ok("train t.csv -o m")
    for line in ("info m", "evaluate t.csv", "predict m jump.npy sit-down.npy walk.npy"):
        out = ok(line).out
        assert "[red]:smile:" in out and r"\x1b[2J" in out and "[/]" in out and "\x1b" not in out


def test_train_and_predict_import_only_what_they_use():
    for action in ("walk", "jump"):
        write_video(f"{action}.mp4", draw_clip(action, seconds=1.2, size=SIZE), 25)
    write_table("t.csv", [("walk.mp4", "walk"), ("jump.mp4", "jump")], "video,label")
    for line in ("train t.csv -o m", "predict m walk.mp4"):
        command = [sys.executable, "-X", "importtime", "-m", "logcov", *line.split()]
        err = subprocess.run(command, capture_output=True, text=True, check=True).stderr
        imported = {line.rpartition("|")[2].strip() for line in err.splitlines()}
        assert "av" in imported
        assert not imported & {"sklearn", "scipy", "matplotlib", "cv2", "openpyxl", "joblib"}


@pytest.mark.slow
def test_a_cluster_gives_the_serial_model(ok, run, monkeypatch):
    from distributed import LocalCluster

    ok("train clips.csv -o serial")
    here = Path.cwd()
    monkeypatch.chdir("clips")  # the workers' own folder
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster:
        monkeypatch.chdir(here)
        remote = f"--scheduler {cluster.scheduler_address}"
        ok(f"train clips.csv -o m {remote}")
        assert cluster.scheduler.n_tasks > 0
        assert ok(f"predict m walk.npy --json {remote}") == ok("predict m walk.npy --json")
    assert Path("m").read_bytes() == Path("serial").read_bytes()
    monkeypatch.setattr("logcov.segments.cluster.PATIENCE", 0.2)
    assert "no Dask scheduler answers" in run("predict", "m", "walk.npy", *remote.split()).err
