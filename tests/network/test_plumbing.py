"""The network's block from frames to a model file, with a stand-in that needs no torch."""

import shutil
import subprocess
import sys

import numpy as np
import pytest

import logcov
from clip_sets import clip, filmed, labelled
from logcov import Clip, LogcovError, Recognizer
from logcov.features.network import network

pytestmark = pytest.mark.filterwarnings("ignore::logcov.video.AssumedRateWarning")

TINTS = {"red": (1, 0.6, 0.6), "blue": (0.6, 0.6, 1)}


class MeanColour:
    shape = 12, 16

    def __call__(self, picture):
        assert picture.shape == (*self.shape, 3)
        return picture.mean(axis=(0, 1), dtype=np.float32)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(network, "_load", lambda name, revision: MeanColour())
    path = tmp_path / "study" / "net"
    path.mkdir(parents=True)
    (path / "model.safetensors").write_text("weights")
    return path


def tinted(name, person=0):
    grey = clip("walk", person, False)
    grey = grey if grey.ndim == 3 else grey[..., 1]
    return (grey[..., None] * TINTS[name]).astype(np.uint8)


def trained(folder):
    """The classes move exactly alike."""
    names, people = [*TINTS] * 4, np.repeat(range(4), 2)
    model = Recognizer(network=folder, view="side", n_jobs=1)
    return model.fit(map(tinted, names, people.tolist()), names, people)


def seen(folder, source, **keywords):
    (segments,) = Recognizer(network=folder, view="side", **keywords).describe([source])
    assert len(segments) > 0
    return segments.blocks["network"].means


def assert_colour(vectors, colour):
    expected = np.broadcast_to(colour / np.linalg.norm(colour), vectors.shape)
    np.testing.assert_allclose(vectors, expected, atol=0.01)


def test_a_stream_an_array_and_a_saved_model_agree_on_what_only_the_network_sees(folder, tmp_path):
    model, recording = trained(folder), np.concatenate([tinted("red", 5), tinted("blue", 5)])
    model.save(tmp_path / "model")
    bouts = logcov.load(tmp_path / "model").timeline(recording).bouts
    assert [bout.label for bout in bouts] == ["red", "blue"]
    assert model.timeline(recording).bouts == bouts

    stream, buffer, live = model.stream(), np.empty_like(recording[0]), []
    for frame in recording:
        buffer[:] = frame
        live += stream.push(buffer)
    assert [*live, *stream.close()] == bouts


@pytest.mark.parametrize("in_file", [False, True])
def test_a_short_clip_gets_a_picture_and_only_of_its_own_frames(folder, tmp_path, in_file):
    source = tinted("red")
    source[7:19] = tinted("blue")[7:19]
    if in_file:
        logcov.video.write_video(tmp_path / "a.mp4", source, 25)
        source = tmp_path / "a.mp4"
    assert_colour(seen(folder, Clip(source, 7 / 25, 19 / 25)), TINTS["blue"])


def test_a_segment_has_the_latest_picture_and_a_long_one_the_mean_of_its_own(folder):
    frames = np.concatenate([tinted("red")[:12], tinted("blue")[12:]])
    vectors = seen(folder, frames, n_jobs=1)
    assert_colour(vectors[:2], TINTS["red"])
    assert_colour(vectors[2:], TINTS["blue"])
    np.testing.assert_array_equal(seen(folder, frames, n_jobs=3), vectors)
    whole = seen(folder, frames, segment=0.96)
    np.testing.assert_allclose(whole[0], (vectors[0] + vectors[-1]) / 2, atol=0.005)


def test_after_its_first_a_stretch_takes_the_same_pictures_as_its_recording(folder):
    frames = tinted("red")
    frames[..., 2] = 8 * np.arange(len(frames))[:, None, None]
    np.testing.assert_array_equal(seen(folder, Clip(frames, 0.32))[1:], seen(folder, frames)[3:])


def test_it_sees_the_arena_or_the_actors_window(folder, tmp_path):
    frames = np.concatenate([tinted("red"), np.zeros_like(tinted("red")), tinted("blue")], axis=2)
    assert_colour(seen(folder, Clip(frames, crop=(192, 0, 96, 72))), TINTS["blue"])
    tracks, corners = tmp_path / "tracks.csv", {"red": 20, "blue": 212}
    rows = [f"{a},{i / 25},{x},10,56,56" for a, x in corners.items() for i in range(len(frames))]
    tracks.write_text("\n".join(["actor,time,x,y,width,height", *rows]))
    for name, colour in TINTS.items():
        assert_colour(seen(folder, Clip(frames, actor=name, tracks=tracks)), colour)


def test_it_sees_a_grey_array_and_leaves_the_other_blocks_as_they_are(folder, tmp_path):
    assert_colour(seen(folder, tinted("red")[..., 0]), (1, 1, 1))
    video = filmed(tmp_path / "a.mp4", ["walk", "jump"])
    (plain,), (ours,) = (Recognizer(network=each).describe([video]) for each in (None, folder))
    assert set(ours.blocks) == {*plain.blocks, "network"}
    np.testing.assert_equal({name: ours.blocks[name] for name in plain.blocks}, plain.blocks)


def test_a_model_moves_with_its_folder_and_refuses_a_changed_or_missing_one(folder, tmp_path, run):
    trained(folder).save(folder.parent / "model")
    assert str(tmp_path).encode() not in (folder.parent / "model").read_bytes()
    moved = folder.parent.rename(tmp_path / "moved")
    model = logcov.load(moved / "model")
    assert model.add([tinted("red", 4)], ["red"]).predict([tinted("blue", 5)]) == ["blue"]
    (moved / "net/model.safetensors").write_text("others!")
    with pytest.raises(LogcovError, match="changed since training"):
        model.predict([tinted("red")])
    shutil.rmtree(moved / "net")
    with pytest.raises(LogcovError, match="no such folder"):
        model.timeline(tinted("red"))
    revision = model.model_.descriptor.network.revision
    assert revision in run("info", moved / "model", "--json").out
    assert revision[7:19] in run("info", moved / "model").out


def test_the_cache_is_of_one_revision(folder, tmp_path, monkeypatch):
    video, memory = filmed(tmp_path / "a.mp4", ["walk"]), tmp_path / "memory"
    first = seen(folder, video, memory=memory)
    monkeypatch.setattr(MeanColour, "__call__", lambda self, picture: np.float32([0, 0, 1]))
    np.testing.assert_array_equal(seen(folder, video, memory=memory), first)
    (folder / "config.json").write_text("{}")
    assert_colour(seen(folder, video, memory=memory), (0, 0, 1))


def test_an_index_does_without_the_network_but_suggests_for_a_model_with_one(folder):
    model, recording = trained(folder), np.concatenate(labelled([0, 1], False)[0])
    index = logcov.Index([recording], model=model, n_jobs=1)
    assert index.descriptor.network is None
    assert len(index.suggest(2, model)) == 2
    with pytest.raises(LogcovError, match="an index does not use a network"):
        logcov.Index([recording], network=folder)


@pytest.mark.parametrize(
    ("keywords", "masks", "message"),
    [
        ({}, True, "the sources are masks"),
        ({"preset": "thesis"}, False, "default classifier"),
        ({"classifier": "sparse"}, False, "default classifier"),
        ({"metric": "riemann"}, False, "default classifier"),
        ({"network": ""}, False, "network must be"),
        ({"network": True}, False, "network must be"),
    ],
)
def test_what_cannot_have_a_network_is_refused(folder, keywords, masks, message):
    with pytest.raises(LogcovError, match=message):
        Recognizer(**{"network": folder} | keywords).fit(*labelled([0], masks))


def test_segments_must_have_been_described_with_the_same_network(folder):
    clips, labels, _ = labelled([0], False)
    for given, wanted in [(None, folder), (folder, None), (folder, folder.parent)]:
        with pytest.raises(LogcovError, match="not what the settings ask for"):
            Recognizer(network=wanted).fit(Recognizer(network=given).describe(clips), labels)


def test_a_model_opens_without_the_extra_and_then_says_what_to_install(folder, tmp_path):
    trained(folder).save(tmp_path / "model")
    program = """
import sys
sys.modules.update(dict.fromkeys(["torch", "transformers", "huggingface_hub"]))
import logcov
from logcov.learning.model_file import load
model = load(sys.argv[1])
print(*model.classes)
for work in lambda: model.predict(sys.argv[2]), lambda: logcov.Settings(network="a/b").descriptor("footage"):
    try:
        work()
    except logcov.LogcovError as error:
        print(error)
"""  # noqa: E501
    paths = tmp_path / "model", filmed(tmp_path / "a.mp4", ["walk"])
    out = subprocess.check_output([sys.executable, "-c", program, *paths], text=True)
    assert out.startswith("blue red\n") and out.count('pip install "logcov[network]"') == 2
