"""Correcting a model gives what training from scratch would."""

from dataclasses import replace

import numpy as np
import pytest

from clip_sets import ACTIONS, clip, labelled, saved
from logcov import Clip, LogcovError, Recognizer, Settings, describe, load
from logcov.features.silhouette import SILHOUETTE
from logcov.features.table import FEATURE_SETS
from logcov.learning.model import Model

NEW = labelled(people=[7])[0]


def assert_same_model(ours, theirs):
    assert ours.classes_.tolist() == theirs.classes_.tolist()
    assert ours.model_.judge.tuning == theirs.model_.judge.tuning
    np.testing.assert_array_equal(ours.predict_proba(NEW), theirs.predict_proba(NEW))


@pytest.mark.parametrize("preset", ["default", "thesis"])
@pytest.mark.parametrize("grouped", [True, False])
def test_adding_clips_and_a_class_needs_no_old_video(tmp_path, preset, grouped):
    old, new = labelled(people=[0, 1]), labelled(people=[2], actions=["walk", "sit-down"])
    old = saved(tmp_path, old[0]), *old[1:]
    if not grouped:
        old, new = old[:2], new[:2]
    scratch = Recognizer(preset=preset).fit(*(a + b for a, b in zip(old, new, strict=True)))
    Recognizer(preset=preset).fit(*old).save(tmp_path / "model")
    for path in old[0]:
        path.unlink()
    assert_same_model(load(tmp_path / "model").add(*new), scratch)


@pytest.mark.parametrize("form", ["file", "array", "segments"])
def test_removing_clips_and_a_class(tmp_path, form):
    arrays, labels, groups = labelled()
    sources = {
        "file": saved(tmp_path, arrays),
        "array": arrays,
        "segments": Recognizer().describe(arrays),
    }[form]
    kept = [1, 2, 4, 5, 7]
    scratch = Recognizer().fit(*([column[i] for i in kept] for column in (sources, labels, groups)))
    model = Recognizer().fit(sources, labels, groups)
    for path in tmp_path.iterdir():
        path.unlink()
    assert_same_model(model.remove([sources[i] for i in (0, 3, 6, 8)]), scratch)


def test_a_path_removes_all_its_stretches_and_a_clip_those_within_it(tmp_path, monkeypatch):
    recordings = [np.concatenate(labelled(people=[person])[0]) for person in (0, 1)]
    paths = saved(tmp_path, recordings)
    stretches = [Clip(path, start, start + 1.2) for path in paths for start in (0, 1.2, 2.4)]
    model = Model.train(stretches, ACTIONS * 2, None, Settings(thesis=True))
    monkeypatch.chdir(tmp_path)
    assert model.removed(["clip0.npy"]).examples == model.examples[3:]
    assert model.removed([Clip(paths[1], 1.2)]).examples == model.examples[:4]
    with pytest.raises(LogcovError, match="not among the model's training clips"):
        model.removed([Clip(paths[1], 0.3, 1)])


def test_a_failed_correction_leaves_the_model_as_it_was():
    sources, labels, _ = labelled(people=[0])
    model = Recognizer.thesis().fit(sources, labels)
    before = model.model_
    with pytest.raises(LogcovError, match="at least two classes"):
        model.remove(sources[:2])
    with pytest.raises(LogcovError, match="not among"):
        model.remove([sources[0], NEW[0]])
    with pytest.raises(LogcovError, match="mix text and numbers"):
        model.add([NEW[0]], [4])
    with pytest.raises(LogcovError, match="holds footage"):
        model.add([clip("walk", 0, False)], ["walk"])
    assert model.model_ is before


def test_segments_lend_the_model_their_descriptor():
    sources, labels, _ = labelled()
    model = Recognizer().fit([describe(s, segment=0.48, step=0.08) for s in sources], labels)
    assert model.explain(NEW[0]).segments.end[:2].tolist() == [0.48, 0.56]


def test_an_older_version_of_the_features_stays_apart_from_the_new(monkeypatch):
    monkeypatch.setitem(FEATURE_SETS, ("silhouette", 0), replace(SILHOUETTE, version=0))
    current = [describe(source) for source in NEW]
    older = replace(current[0].descriptor, blocks=(("silhouette", 0),))
    old = [replace(each, descriptor=older) for each in current]
    model = Recognizer("silhouette").fit(old, ACTIONS)
    assert model.explain(NEW[0]).segments.descriptor == older
    with pytest.raises(LogcovError, match="version 0"):
        model.predict(current)


def test_brief_and_empty_unmarked_stretches_are_left_out_and_listed():
    sources = [*NEW, NEW[0][:5], np.zeros((20, 72, 96), bool)]
    labels = ["jump", "walk", "other", "other", "other"]
    model = Model.train(sources, labels, None, Settings(thesis=True), unmarked="other")
    assert (len(model.examples), len(model.notes)) == (3, 2)
