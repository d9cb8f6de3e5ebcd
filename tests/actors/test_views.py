"""From the top, the way that an actor faces is no part of its action."""

import numpy as np
import pytest

import logcov
from actors.scenes import GAITS, animal, people_model, shaded, shape
from logcov import Clip, LogcovError, Recognizer

HOW = pytest.mark.parametrize("how", ["alone", "box", "heading"])


def clip(gait, degrees, how):
    frames, tracks = animal(gait, degrees, headed=how == "heading")
    return frames if how == "alone" else Clip(frames, tracks=tracks)


@HOW
@pytest.mark.parametrize(("gait", "way"), [("forward", (0, -1.5)), ("sideways", (1.5, 0))])
def test_travel_is_measured_in_the_actor_s_own_axes(how, gait, way):
    for degrees in (0, 37, 90, 200):
        C = logcov.describe(clip(gait, degrees, how), "motion", view="top").covariances
        np.testing.assert_allclose((C[:, :2, 2] / C[:, 2:3, 2]).mean(axis=0), way, atol=0.45)


@pytest.mark.parametrize("features", ["motion", "flow"])
def test_a_quarter_turn_of_the_picture_changes_nothing(features):
    frames = animal("forward", 25)[0]
    ours, turned = (
        logcov.describe(each, features, view="top").covariances
        for each in (frames, np.rot90(frames, axes=(1, 2)))
    )
    spread = np.sqrt(np.einsum("nii->ni", ours))
    assert np.abs((ours - turned) / spread[:, None] / spread[..., None]).mean() < 0.04


@HOW
def test_one_heading_teaches_all(how):
    model = Recognizer(view="top", n_jobs=1).fit([clip(g, 10, "box") for g in GAITS], GAITS)
    unseen = [clip(gait, degrees, how) for degrees in (47, 100, 190) for gait in GAITS]
    assert model.predict(unseen).tolist() == list(GAITS) * 3


@pytest.mark.parametrize("masks", [False, True])
def test_auto_knows_the_top_and_the_model_keeps_it(masks, tmp_path, run):
    def made(degrees):
        clips = [clip(GAITS[i % 2], each, "alone") for i, each in enumerate(degrees)]
        return [each < 100 for each in clips] if masks else clips

    Recognizer(n_jobs=1).fit(made(range(5, 360, 50)), GAITS[:2] * 4).save(tmp_path / "model")
    model = logcov.load(tmp_path / "model")
    assert model.predict(model.describe(made([123, 123]))).tolist() == list(GAITS[:2])
    assert "view is from the top" in run("info", tmp_path / "model").out


@pytest.mark.parametrize("masks", [False, True])
def test_auto_knows_the_side(masks):
    assert people_model(masks).model_.descriptor.view == "side"


def test_what_cannot_be_from_the_top_is_refused():
    with pytest.raises(LogcovError, match="silhouettes cannot be described from the top"):
        logcov.describe(shape("walk"), "silhouette", view="top")
    side = logcov.describe(shaded(shape("walk")), "motion")
    with pytest.raises(LogcovError, match="not what the settings ask for"):
        Recognizer(view="top").fit([side, side], ["a", "b"])
