import errno
import math
import os
import pickle
import struct
from dataclasses import replace

import cv2
import numpy as np
import pytest

from clip_sets import ACTIONS, labelled
from logcov import Clip, LogcovError, Recognizer, load
from logcov.demo import draw_scene
from logcov.features.silhouette import SILHOUETTE
from logcov.features.table import FEATURE_SETS
from logcov.segments.packing import packed
from model_bytes import SAMPLES, opened, sealed

SAMPLE = (SAMPLES / "v2-thesis.logcov").read_bytes()
NEW = labelled(people=[7])[0]


@pytest.fixture
def refusal(tmp_path):
    def message_for(content):
        (tmp_path / "bad.logcov").write_bytes(content)
        with pytest.raises(LogcovError, match=r"bad\.logcov") as raised:
            load(tmp_path / "bad.logcov")
        return str(raised.value)

    return message_for


def test_a_version_2_file_predicts_even_with_fields_from_a_later_release(tmp_path):
    header, arrays = opened(SAMPLE)
    header["later"] = header["clips"][0]["later"] = 1
    header["arrays"]["later"] = {"type": "<f4", "shape": [2]}
    (tmp_path / "later").write_bytes(sealed(header, arrays + bytes(8)))
    for path in (SAMPLES / "v2-thesis.logcov", tmp_path / "later"):
        assert load(path).predict(NEW).tolist() == list(ACTIONS)


def test_every_block_is_stored_under_its_name(tmp_path, monkeypatch):
    monkeypatch.setitem(FEATURE_SETS, ("second", 1), replace(SILHOUETTE, name="second", version=1))
    clips = []
    for each in Recognizer().describe(NEW):
        how = replace(each.descriptor, blocks=(*each.descriptor.blocks, ("second", 1)))
        second = each.blocks["silhouette"].rows(slice(None, None, -1))
        clips.append(replace(each, descriptor=how, blocks=each.blocks | {"second": second}))
    Recognizer().fit(clips, ACTIONS).save(tmp_path / "model")
    for example, given in zip(load(tmp_path / "model").model_.examples, clips, strict=True):
        for name, block in packed(given).blocks.items():
            np.testing.assert_equal(list(example.segments.blocks[name]), list(block))


def test_named_twins_are_checked_and_stored(tmp_path):
    with pytest.raises(LogcovError, match="twins names 'wlak'"):
        Recognizer(twins=[("jump", "wlak")]).fit(NEW, ACTIONS)
    Recognizer(twins=[("jump", "walk")]).fit(NEW, ACTIONS).save(tmp_path / "model")
    model = load(tmp_path / "model").add([labelled()[0][0]], ["jump"])
    assert model.model_.judge.scorer.twins == [("jump", "walk")]


def test_a_saved_crop_is_refused_on_a_view_of_another_size(tmp_path):
    Recognizer(crop=(0, 0, 90, 72)).fit(NEW, ACTIONS).save(tmp_path / "model")
    with pytest.raises(LogcovError, match="chosen for 96x72"):
        load(tmp_path / "model").predict([NEW[0].repeat(2, axis=2)])


@pytest.mark.parametrize(
    "recognizer",
    [
        Recognizer(),
        Recognizer.thesis(classifier="sparse", epsilon=np.float32(0.1), centre=True),
        Recognizer.thesis(metric="mean", segment=0.4, step=0.2, crop=(4, 0, 88, 72), kind="masks"),
    ],
    ids=["default", "sparse", "mean"],
)
def test_a_loaded_model_is_the_saved_one(tmp_path, recognizer):
    recognizer.fit(*labelled()).save(tmp_path / "first")
    loaded = load(tmp_path / "first")
    assert loaded.get_params() == recognizer.get_params()
    np.testing.assert_array_equal(loaded.predict_proba(NEW), recognizer.predict_proba(NEW))
    loaded.save(tmp_path / "second")
    assert (tmp_path / "second").read_bytes() == (tmp_path / "first").read_bytes()


@pytest.mark.parametrize("labels", [["1", "01", "=Ж\n"], [1, 2, 3], [1.0, 2.5, 3.0]], ids=str)
def test_each_clip_keeps_its_stretch_label_and_group(tmp_path, labels):
    clips = [Clip(source, 0.2, 1.0, 20, (0, 0, 90, 72), "male") for source in NEW]
    Recognizer.thesis().fit(clips, labels, ["p", 7, None]).save(tmp_path / "model")
    examples = load(tmp_path / "model").model_.examples
    assert repr([example.label for example in examples]) == repr(labels)
    assert [example.group for example in examples] == ["p", 7, None]
    assert {(e.start, e.end, e.crop) for e in examples} == {(0.2, 1.0, (0, 0, 90, 72))}
    rest = {(e.segments.fps, e.segments.actor, e.segments.view) for e in examples}
    assert rest == {(20, "male", (96, 72))}


def test_the_background_travels_inside_the_file(tmp_path):
    cv2.imwrite(str(tmp_path / "scene.png"), draw_scene(0, (96, 72))[..., ::-1])
    sources, labels, _ = labelled(people=[0], masks=False)
    model = Recognizer.thesis(background=tmp_path / "scene.png").fit(sources, labels)
    model.save(tmp_path / "model")
    (tmp_path / "scene.png").unlink()
    assert load(tmp_path / "model").predict(sources).tolist() == labels


def test_a_full_disk_leaves_the_old_model(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    (tmp_path / "model").write_bytes(SAMPLE)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(LogcovError, match="No space left"):
        Recognizer.thesis().fit(*labelled()).save(tmp_path / "model")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [SAMPLE]


@pytest.mark.parametrize("size", [1, 8, 23, 24, 500, len(SAMPLE) - 32, len(SAMPLE) - 1])
def test_a_cut_file_is_refused(refusal, size):
    assert "cut short" in refusal(SAMPLE[:size])


@pytest.mark.parametrize("place", [24, 200, len(SAMPLE) - 100, len(SAMPLE) - 1])
def test_one_changed_bit_is_noticed(refusal, place):
    assert "altered" in refusal(SAMPLE[:place] + bytes([SAMPLE[place] ^ 1]) + SAMPLE[place + 1 :])


def test_other_files_are_refused(refusal, tmp_path):
    assert "not a logcov model" in refusal(b"")
    assert "not a logcov model" in refusal(pickle.dumps(Recognizer()))
    assert "altered" in refusal(SAMPLE + b"\n")
    assert "newer" in refusal(sealed(*opened(SAMPLE), version=3))
    assert "past the limit" in refusal(SAMPLE[:12] + struct.pack("<IQ", 8, 2**60) + SAMPLE[24:])
    assert "not JSON" in refusal(sealed(b"[" * 100_000, b""))
    for path in (tmp_path, tmp_path / "missing"):
        with pytest.raises(LogcovError, match=path.name):
            load(path)


@pytest.mark.parametrize(
    ("place", "value", "message"),
    [
        (("descriptor", "blocks", 0, 1), 999, "version 999 of the silhouette features"),
        (("descriptor", "length"), 2**40, "invalid descriptor"),
        (("arrays", "start", "shape"), [2**30, 2**30], "invalid arrays"),
        (("arrays", "start", "type"), "O", "invalid header"),
        (("settings", "later"), 1, "does not know the setting 'later'"),
        (("clips",), [], "invalid label"),
        (("clips", 0, "segments"), 10**15, "invalid arrays"),
        (("clips", 0, "segments"), -3, "clips[0].segments"),
        (("clips", 0, "label"), "(unknown)", "invalid label"),
        (("clips", 0, "label"), 1, "mix text and numbers"),
        (("clips", 0, "span"), [0, float("nan")], "clips[0].span"),
        (("settings", "features"), "flow", "invalid settings"),
        (("settings", "crop"), [0, 0, 5, 5], "invalid region"),
        (("settings", "epsilon"), 10**400, "epsilon must be"),
    ],
)
def test_a_header_is_checked_even_with_a_valid_checksum(refusal, place, value, message):
    header, arrays = opened(SAMPLE)
    record = header
    for key in place[:-1]:
        record = record[key]
    record[place[-1]] = value
    assert message in refusal(sealed(header, arrays))


@pytest.mark.parametrize(
    ("entry", "value", "message"),
    [
        (0, float("nan"), "invalid numbers"),
        (0, 1e300, "invalid numbers"),
        (1, 1e6, "symmetric"),
        (0, -1e6, "negative eigenvalue"),
    ],
)
def test_the_covariances_are_checked_even_with_a_valid_checksum(refusal, entry, value, message):
    header, arrays = opened(SAMPLE)
    values = np.frombuffer(arrays, "<f8").copy()
    values[entry - math.prod(header["arrays"]["silhouette.covariances"]["shape"])] = value
    assert message in refusal(sealed(header, values.tobytes()))
