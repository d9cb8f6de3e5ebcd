"""A newer label replaces an older one, and a video is known by its content."""

import shutil
import subprocess
import sys
import warnings
from itertools import product
from pathlib import Path

import cv2
import numpy as np
import pytest

from clip_sets import ACTIONS, clip, saved
from logcov import Clip, LogcovError, Recognizer, describe, load
from logcov.base.files import locked
from logcov.learning import fingerprints
from logcov.learning.fingerprints import fingerprint
from logcov.learning.overlaps import simultaneous
from model_bytes import opened

pytestmark = pytest.mark.filterwarnings("ignore:.*25 frames a second")
LONG = clip("walk", 1, seconds=4)


@pytest.fixture
def paths(tmp_path, monkeypatch):
    """A jump, a wave and a long walk, in the working folder."""
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    return saved(tmp_path / "project", [clip("jump", 0), clip("wave-left", 0), LONG])


def trained(sources, **keywords):
    return Recognizer(n_jobs=1, **keywords).fit(sources, ["jump", "wave", "walk"], [0, 0, 1])


def marks(model):
    return [(e.label, *np.round(e.span, 2).tolist()) for e in model.model_.examples[2:]]


def linked(path):
    Path("link.npy").symlink_to(path)
    return "link.npy"


SPELLINGS = {
    "absolute": lambda path: Clip(path, 1, 2),
    "relative": lambda path: Clip(f"../project/{path.name}", 1, 2),
    "link": lambda path: Clip(linked(path), 1, 2),
    "copy": lambda path: Clip(shutil.copy(path, "copy.npy"), 1, 2),
    "renamed": lambda path: Clip(path.rename("new.npy"), 1, 2),
    "array": lambda path: Clip(np.load(path), 1, 2),
    "whole view": lambda path: Clip(path, 1, 2, crop=(0, 0, 96, 72)),
    "segments": lambda path: describe(Clip(path, 1, 2), segment=0.48),
    "segments of an array": lambda path: Recognizer().describe([Clip(LONG, 1, 2)])[0],
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_correction_replaces_the_overlap_however_it_is_spelt(paths, spelling):
    trained(paths).save("model")
    model, correction = load("model"), SPELLINGS[spelling](paths[2])
    with pytest.warns(UserWarning, match="from 1.00 to 2.00 s: 'run' replaces 'walk'"):
        model.add([correction], ["run"])
    assert marks(model) == [("walk", 0, 1), ("walk", 2, 4), ("run", 1, 2)]
    for e in model.model_.examples[2:]:
        assert e.group == 1
        assert e.span[0] <= e.segments.start.min() < e.segments.end.max() <= e.span[1] + 1e-9
    model.save("once")
    with warnings.catch_warnings():
        warnings.filterwarnings("error", ".*replaces")
        load("once").add([correction], ["run"]).save("twice")
    assert Path("twice").read_bytes() == Path("once").read_bytes()


@pytest.mark.parametrize(
    ("crop", "correction", "expected"),
    [
        ((0, 0, 90, 72), {"crop": (0, 0, 90, 72)}, [("run", 0, 4)]),
        ((0, 0, 96, 72), {}, [("run", 0, 4)]),
        ((0, 0, 48, 72), {"crop": (48, 0, 48, 72)}, [("walk", 0, 4), ("run", 0, 4)]),
        (None, {"start": 1, "fps": 50}, [("walk", 0, 2), ("run", 1, 2)]),
    ],
)
@pytest.mark.filterwarnings("ignore:.*replaces")
def test_regions_and_rates_decide_what_is_covered(paths, crop, correction, expected):
    sources = [*(Clip(path, crop=(0, 0, 96, 72)) for path in paths[:2]), paths[2]]
    model = trained(sources, crop=crop).add([Clip(paths[2], **correction)], ["run"])
    assert marks(model) == expected


@pytest.mark.filterwarnings("ignore:.*replaces")
def test_segments_keep_the_rate_that_they_were_given(paths):
    correction = describe(Clip(paths[2], 1, fps=50), segment=0.48)
    assert marks(trained(paths).add([correction], ["run"])) == [("walk", 0, 2), ("run", 1, 2)]


def test_neighbours_and_other_actors_are_left_alone(paths):
    model = trained([*paths[:2], Clip(paths[2], 0, 2.04, actor="male")])
    model.add([Clip(paths[2], 2, actor="male"), Clip(paths[2], actor="female")], ["run", "run"])
    assert marks(model) == [("walk", 0, 2.04), ("run", 2, 4), ("run", 0, 4)]


def test_marks_that_overlap_each_other_can_be_added_twice(paths):
    new = [Clip(paths[2], 0, 3), Clip(paths[2], 2, 4)], ["walk", "run"]
    model = Recognizer().fit(paths[:2], ["jump", "wave"]).add(*new)
    assert model.model_.examples == model.add(*new).model_.examples


def test_a_moved_project_still_knows_its_videos_present_or_not(paths, tmp_path, monkeypatch):
    trained(paths).save("model")
    assert str(tmp_path).encode() not in Path("model").read_bytes()
    monkeypatch.chdir(tmp_path)
    moved = Path("project").rename("moved")
    (moved / "clip0.npy").unlink()
    (moved / "clip1.npy").rename("elsewhere.npy")
    assert load(moved / "model").model_.path == tmp_path / "moved" / "model"
    assert load(moved / "model").remove([moved / "clip0.npy"]).classes_.tolist() == ["walk", "wave"]
    assert load(moved / "model").remove(["elsewhere.npy"]).classes_.tolist() == ["jump", "walk"]


def test_a_review_pages_table_is_read_from_the_models_folder(paths, run, tmp_path, monkeypatch):
    trained(paths).save("model")
    monkeypatch.chdir(tmp_path)
    Path("marks.csv").write_text("video,label,start,end,status\nclip2.npy,run,1,2,corrected\n")
    assert "'run' replaces 'walk'" in run("add", "project/model", "marks.csv").err
    assert "Nothing is new" in run("add", "project/model", "marks.csv").out


def test_no_home_folder_is_named_from_outside_it(paths, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "project"))
    monkeypatch.setenv("USERPROFILE", str(tmp_path / "project"))
    trained(paths).save(tmp_path / "model")
    content = (tmp_path / "model").read_bytes()
    assert b"project" not in content and opened(content)[0]["clips"][0]["file"] == "~/clip0.npy"
    assert load(tmp_path / "model").model_.examples[0].segments.file == str(paths[0])


def test_another_video_under_an_old_name_is_not_mistaken_for_it(paths):
    model = trained(paths)
    np.save(paths[2], LONG[::-1])
    with pytest.raises(LogcovError, match="another video of that name"):
        model.remove([paths[2]])
    assert marks(model.add([paths[2]], ["back"])) == [("walk", 0, 4), ("back", 0, 4)]


def test_removing_a_duplicate_keeps_the_original(paths):
    model = Recognizer().fit([*paths, shutil.copy(paths[2], "copy.npy")], [*ACTIONS, ACTIONS[2]])
    assert [e.source for e in model.remove(["copy.npy"]).model_.examples] == list(map(str, paths))


def test_one_pixel_tells_two_recordings_apart(tmp_path):
    def spellings(name, frames):
        (tmp_path / name).mkdir()
        for index, frame in enumerate(frames):
            cv2.imwrite(str(tmp_path / name / f"{index}.bmp"), frame * np.uint8(255))
        (tmp_path / f"{name}.raw").write_bytes(frames.tobytes())
        return [fingerprint(Clip(s)) for s in (frames, tmp_path / name, tmp_path / f"{name}.raw")]

    other = LONG.copy()
    other[57, 3, 5] ^= True
    assert spellings("one", LONG) == spellings("copy", np.asfortranarray(LONG))
    assert len({*spellings("same", LONG), *spellings("other", other)}) == 6


def test_a_large_recording_is_sampled_all_over(monkeypatch):
    monkeypatch.setattr(fingerprints, "MOST_BYTES", LONG.nbytes // 4)
    for first in range(0, len(LONG) - 8, 7):
        other = LONG.copy()
        other[first : first + 8, 0, 0] ^= True
        assert fingerprint(Clip(other)) != fingerprint(Clip(LONG))


def test_the_sweep_finds_the_pairs_that_comparing_all_does():
    rng = np.random.default_rng(0)
    ours, theirs = (
        [(rng.choice(["a", "b"]), *sorted(rng.integers(30, size=2))) for _ in range(40)]
        for _ in range(2)
    )
    expected = [
        (i, j)
        for (i, a), (j, b) in product(enumerate(ours), enumerate(theirs))
        if a[0] == b[0] and min(a[2], b[2]) - max(a[1], b[1]) > 1
    ]
    assert sorted(simultaneous(ours, theirs, 1)) == expected != []


def test_runs_at_once_take_turns_and_none_is_lost(paths):
    trained(paths).save("model")
    for name in ("sit-down", "stand-up"):
        np.save(name, clip(name, 0))
        Path(f"{name}.csv").write_text(f"video,label\n{name}.npy,{name}\n")
    before = sorted(Path().iterdir())
    lines = ["add model sit-down.csv", "add model stand-up.csv", "remove model clip0.npy"]
    with locked("model"):  # So that all three are certainly under way together.
        commands = [[sys.executable, "-m", "logcov", *line.split()] for line in lines]
        runs = [subprocess.Popen(each, stderr=subprocess.PIPE, text=True) for each in commands]
        assert all("Waiting for another run" in run.stderr.readline() for run in runs)
    errors = [run.communicate()[1] for run in runs]
    assert [run.returncode for run in runs] == [0, 0, 0], errors
    assert load("model").classes_.tolist() == ["sit-down", "stand-up", "walk", "wave"]
    assert sorted(Path().iterdir()) == before


def test_python_will_not_save_an_addition_over_another(paths):
    trained(paths).save("model")
    first, second = (
        load("model").add([clip(name, 0)], [name]) for name in ("sit-down", "stand-up")
    )
    first.save("model")
    with pytest.raises(LogcovError, match="another run has changed it"):
        second.save("model")
    first.remove([paths[0]]).save("model")
    assert load("model").classes_.tolist() == ["sit-down", "walk", "wave"]
