import av
import numpy as np
import pytest

from logcov import NO_MOTION, NO_SIGNAL, UNKNOWN, Clip, LogcovError, Recognizer, Settings, video
from logcov.bouts.chain import BoutChain
from logcov.demo import draw_clip, draw_scene
from logcov.learning.model import Model
from logcov.segments.describer import Describer
from logcov.timelines import timeline
from timelines.drawn import EDGES, LABELS, assert_follows_script, assert_gapless, recording, trained

either_kind = pytest.mark.parametrize("masks", [False, True], ids=["footage", "masks"])


@either_kind
def test_each_action_is_one_bout(masks):
    bouts = timeline(trained(masks), recording(masks)).bouts
    assert_follows_script(bouts)
    assert all(0.5 < bout.confidence <= 1 for bout in bouts)


@pytest.mark.parametrize("settings", [Settings(), Settings(thesis=True)], ids=["default", "thesis"])
def test_a_bout_is_as_confident_as_the_same_clip(settings):
    model, frames = Model.from_examples(trained(True).examples, settings), recording(True)[:50]
    (bout,), prediction = timeline(model, frames).bouts, model.predict(frames)
    assert bout.label == prediction.label
    assert bout.confidence == pytest.approx(prediction.confidence, abs=0.02)


@either_kind
def test_segments_and_threads_give_the_same_bouts(masks):
    model, frames = trained(masks), recording(masks)
    expected = timeline(model, frames, n_jobs=1).bouts
    assert timeline(model, frames, n_jobs=3).bouts == expected
    assert timeline(model, model.segments(frames)).bouts == expected


@pytest.mark.parametrize(("size", "batch"), [(1, 1), (7, 3), (50, 1), (1000, 64)])
def test_bouts_do_not_depend_on_the_blocks(size, batch):
    model, pixels = trained(True), recording(True).view(np.uint8)
    describer = Describer(Clip(pixels), None, model.settings, model.descriptor)
    chain = BoutChain(model, None, 1)
    times, bouts = np.arange(len(pixels)) / 25, []
    for first in range(0, len(pixels), size):
        block = slice(first, first + size)
        describer.push(video.Frames(pixels[block], times[block], times[block][-1] + 0.04))
        if first // size % batch == 0:
            bouts += chain.push(describer.drain())
    describer.lose_signal()
    assert bouts + chain.push(describer.drain()) == timeline(model, recording(True)).bouts


def test_a_stretch_keeps_the_file_s_times():
    bouts = timeline(trained(), Clip(recording(), 2.2, 6.2)).bouts
    assert [bout.label for bout in bouts] == LABELS[1:3]
    assert_gapless(bouts, 2.2, 6.2)


def test_another_frame_rate_gives_the_same_bouts():
    assert_follows_script(timeline(trained(), Clip(recording(fps=15), fps=15)).bouts)


@either_kind
def test_brief_actions_at_both_ends_are_kept(masks):
    frames = recording(masks, (("jump", 0.8), ("still", 2), ("walk", 0.8)))
    labels = [bout.label for bout in timeline(trained(masks), frames).bouts]
    assert labels == ["jump", NO_MOTION, "walk"]


def test_a_noisy_compressed_empty_scene_has_no_motion(tmp_path):
    noise = np.random.default_rng(0).normal(0, 5, (100, 120, 160, 1))
    video.write_video(tmp_path / "empty.mp4", (draw_scene() + noise).clip(0, 255).astype("u1"), 25)
    (bout,) = timeline(trained(), tmp_path / "empty.mp4").bouts
    assert (bout.start, bout.end, bout.label) == (0, 4, NO_MOTION)


@either_kind
def test_motion_unlike_any_example_is_unknown(masks):
    bouts = timeline(trained(masks), draw_clip("sit-down", 1, masks=masks)).bouts
    assert max(bouts, key=lambda bout: bout.duration).label == UNKNOWN


@pytest.mark.parametrize("shortest", [0, 1, 2.5, 4, 20])
def test_min_bout(shortest):
    bouts = timeline(trained(True), recording(True), min_bout=shortest).bouts
    assert_gapless(bouts, 0, EDGES[-1])
    assert min(bout.duration for bout in bouts) >= min(shortest, EDGES[-1]) - 1e-9
    assert (len(bouts) == len(LABELS)) == (shortest <= 1)


@pytest.mark.parametrize(("pause", "label"), [(3, NO_MOTION), (24 * 3600, NO_SIGNAL)])
def test_a_pause_in_a_file_s_timestamps(tmp_path, pause, label):
    with av.open(tmp_path / "paused.mkv", "w") as container:
        stream = container.add_stream("ffv1", 25, width=160, height=120)
        for index, pixels in enumerate(draw_clip("jump", 1, seconds=4)):
            frame = av.VideoFrame.from_ndarray(pixels)
            frame.pts = index + 25 * pause * (index >= 50)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    bouts = timeline(trained(), tmp_path / "paused.mkv").bouts
    assert [bout.label for bout in bouts] == ["jump", label, "jump"]
    assert (bouts[1].start, bouts[1].end) == pytest.approx((2, 2 + pause), abs=0.25)
    assert_gapless(bouts, 0, 4 + pause)


def test_an_interrupt_does_not_turn_unjudged_motion_into_stillness(monkeypatch):
    model, found, push = trained(), [], Describer.push

    def interrupted(describer, frames):
        segments = push(describer, frames)
        if frames.end > 6:
            raise KeyboardInterrupt
        return segments

    monkeypatch.setattr(Describer, "push", interrupted)
    with pytest.raises(KeyboardInterrupt):
        timeline(model, recording(script=(("jump", 8),)), progress=lambda new, _: found.extend(new))
    assert [(bout.start, bout.label) for bout in found] == [(0, "jump")]
    assert found[0].end < 6


def test_labels_keep_their_type():
    examples = trained(True).examples
    numbers = [{"jump": 1, "wave-left": 2, "walk": 3}[example.label] for example in examples]
    recognizer = Recognizer().fit([example.segments for example in examples], numbers)
    labels = [bout.label for bout in recognizer.timeline(recording(True)).bouts]
    assert labels == [1, NO_MOTION, 2, 3]


def test_bad_input_is_refused():
    with pytest.raises(LogcovError, match="too short"):
        timeline(trained(), recording()[:4])
    with pytest.raises(LogcovError, match="holds footage"):
        timeline(trained(True), recording())
    for shortest in (-1, float("nan"), "1"):
        with pytest.raises(LogcovError, match="min_bout"):
            timeline(trained(), recording(), min_bout=shortest)
