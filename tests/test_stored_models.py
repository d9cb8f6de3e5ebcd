"""Models that a release saved keep opening, predict as they did, and can be corrected."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from clip_sets import ACTIONS, clip, labelled, saved
from logcov import Clip, LogcovError, demo, describe, load
from model_bytes import SAMPLES, opened, sealed

# What logcov 0.1 itself answered.
ANSWERS = json.loads((SAMPLES / "v1-answers.json").read_text())


@pytest.mark.parametrize("name", ANSWERS)
@pytest.mark.parametrize("saved_again", [False, True])
def test_format_1_predicts_as_it_did(name, saved_again, tmp_path):
    model, then = load(SAMPLES / f"{name}.logcov", n_jobs=1), ANSWERS[name]
    if saved_again:
        model.save(tmp_path / "model")
        model = load(tmp_path / "model", n_jobs=1)
    actions = "jump", "walk", "sit-down", "wave-left"
    why = [model.explain(clip(action, 7, model.kind_ == "masks")) for action in actions]
    # Processors round the flow differently, which moves a few pixels across its threshold.
    tolerance = 1e-4 if model.kind_ == "masks" else 1e-2
    assert [each.label for each in why] == then["labels"]
    assert [each.neighbours[0].index for each in why] == then["nearest"]
    distances = [each.neighbours[0].distance for each in why]
    np.testing.assert_allclose(distances, then["distances"], rtol=tolerance)
    probabilities = [each.probabilities for each in why]
    np.testing.assert_allclose(probabilities, then["probabilities"], atol=tolerance)


def test_format_2_predicts_and_knows_its_clips_by_their_fingerprints():
    model = load(SAMPLES / "v2-default.logcov", n_jobs=1)
    assert model.predict(labelled(people=[7])[0]).tolist() == list(ACTIONS)
    assert len(model.remove([Clip(clip("walk", 0), end=2)]).model_.examples) == 5


@pytest.mark.parametrize("name", ["v1-default", "v1-thesis-flow"])
def test_the_stored_flow_is_what_its_version_computes_today(name):
    model = load(SAMPLES / f"{name}.logcov").model_
    for example in model.examples:
        today = model.segments(demo.draw_clip(example.label, example.group, facing=1))
        stored = example.segments.covariances
        spread = np.sqrt(np.einsum("nii->ni", stored))
        assert (
            np.abs((today.covariances - stored) / spread[:, None] / spread[..., None]).mean() < 2e-3
        )


def test_the_stored_silhouettes_are_what_their_version_computes_today():
    model = load(SAMPLES / "v1-thesis.logcov").model_
    for example, source in zip(model.examples, labelled(people=[0])[0], strict=True):
        today = model.segments(source).covariances
        np.testing.assert_allclose(example.segments.covariances, today, atol=1e-9)


def test_the_arrays_of_a_format_1_model_can_be_corrected_and_removed():
    model = load(SAMPLES / "v1-thesis.logcov")
    with pytest.warns(UserWarning, match="'run' replaces 'walk'"):
        model.add([Clip(clip("walk", 0), 0.4)], ["run"])
    model.remove([clip("jump", 0)])
    kept = [(e.label, e.span) for e in model.model_.examples]
    assert kept == [("walk", (0, 0.4)), ("wave-left", (0, 1.2)), ("run", (0.4, 1.2))]


@pytest.mark.parametrize("home", ["/home/alice/", "/Users/alice/", "C:\\Users\\alice\\"])
def test_a_format_1_model_finds_its_moved_videos_and_forgets_its_makers_home(tmp_path, home):
    paths = saved(tmp_path, labelled(people=[0])[0])
    header, arrays = opened((SAMPLES / "v1-thesis.logcov").read_bytes())
    for record, path in zip(header["clips"], paths, strict=True):
        record |= {"file": home + path.name, "recording": home + path.name}
    header["clips"][2] |= dict.fromkeys(["source", "file", "recording"], f"{home}gone.npy")
    (tmp_path / "model").write_bytes(sealed(header, arrays, version=1))
    (tmp_path / "far" / "away").mkdir(parents=True)
    for path in (shutil.copy(tmp_path / "model", tmp_path / "far" / "away"), tmp_path / "model"):
        load(path).save(path)
        assert b"alice" not in Path(path).read_bytes()
    model = load(tmp_path / "model")
    with pytest.warns(UserWarning, match="'hop' replaces 'jump'"):
        model.add([Clip(paths[0], 0.1)], ["hop"])
    assert model.remove([tmp_path / "gone.npy"]).classes_.tolist() == ["hop", ACTIONS[1]]


@pytest.mark.parametrize(("name", "pixels"), [("v1-default", 0), ("v1-thesis-flow", 2671)])
def test_version_1_still_takes_repeated_frames_for_real_ones(name, pixels):
    """`pixels` is what logcov 0.1 itself selected."""
    old, slow = load(SAMPLES / f"{name}.logcov"), clip("walk", 0, False, 2.4)[::6].repeat(6, axis=0)
    assert old.describe([slow])[0].counts.sum() == pytest.approx(pixels, rel=0.01)
    assert describe(slow, old.model_.descriptor.features).counts.sum() > 1.1 * pixels


def test_a_format_1_model_knows_its_videos_in_a_renamed_folder(tmp_path):
    (tmp_path / "videos").mkdir()
    paths = saved(tmp_path / "videos", labelled(people=[0])[0])
    header, arrays = opened((SAMPLES / "v1-thesis.logcov").read_bytes())
    for record, path in zip(header["clips"], paths, strict=True):
        record |= dict.fromkeys(["file", "recording"], str(tmp_path / "old" / path.name))
    (tmp_path / "model").write_bytes(sealed(header, arrays, version=1))
    model = load(tmp_path / "model")
    with pytest.warns(UserWarning, match="'hop' replaces 'jump'"):
        model.add([Clip(paths[0], 0.1)], ["hop"])
    np.save(paths[1], clip("walk", 5))
    with pytest.raises(LogcovError, match="not among"):
        model.remove([paths[1]])
    assert model.remove([paths[2]]).classes_.tolist() == ["hop", "walk"]
