"""Slow footage and masks are described, however they are stored, and stillness stays still."""

import cv2
import numpy as np
import pytest

import logcov
from footage import encode
from logcov import Clip, _core, demo, video
from logcov.features.flow import sights

WALK = np.ascontiguousarray(demo.draw_clip("walk", 1)[..., 1])
WAVE = np.ascontiguousarray(demo.draw_clip("wave-left", 1)[..., 1])
WALK_MASKS, WAVE_MASKS = (demo.draw_clip(each, 1, masks=True) for each in ("walk", "wave-left"))
SOURCES = {"flow": WALK, "motion": WALK, "silhouette": WALK_MASKS.view("u1")}


def described(features, pixels, times, block=1000, threads=1):
    """The core's start ticks, counts, changes, means and covariances."""
    if features == "silhouette":
        describer = _core.silhouette.Describer(8, 4, False)
    else:
        describer = _core.flow.Describer(8, 4, features == "motion")
    for first in range(0, len(times), block):
        buffer = pixels[first : first + block].copy()
        describer.push(buffer, times[first : first + block], threads)
        buffer[:] = 0  # as a camera reuses it
    describer.close(times[-1] + 0.04)
    return describer.take(np.inf)[0]


def moving(segments):
    """The times at which the segments that show motion start."""
    return segments.start[segments.changes > 0]


@pytest.mark.parametrize("features", SOURCES)
@pytest.mark.parametrize(
    "counts", [[5] * 8, [7] * 8, [25] * 8, [45] * 8, [9, 6, 13, 8, 5, 12, 7, 1]], ids=str
)
@pytest.mark.parametrize(("block", "threads"), [(1, 1), (11, 2), (1000, 1)])
def test_repeats_give_what_the_slow_camera_itself_would(features, counts, block, threads):
    frames, counts = SOURCES[features][:40:5], [*counts[:-1], 1]
    slow = described(features, frames, np.cumsum([0, *counts[:-1]]) / 25)
    stored = frames.repeat(counts, axis=0)
    found = described(features, stored, np.arange(len(stored)) / 25, block, threads)
    assert len(slow[0]) >= 4
    for ours, theirs in zip(found, slow, strict=True):
        assert np.array_equal(ours, theirs)


@pytest.mark.parametrize("frames", [WALK, WAVE_MASKS * np.uint8(255)], ids=["footage", "masks"])
@pytest.mark.parametrize(
    ("codec", "options"),
    [("libx264", {"crf": "28"}), ("mpeg4", {"qmin": "6", "qmax": "6"})],
    ids=["h264", "mpeg4"],
)
@pytest.mark.parametrize("count", [7, 25])
def test_lossy_repeats_are_not_stops(tmp_path, frames, codec, options, count):
    stored = frames[:42:7].repeat(count, axis=0)
    path = encode(tmp_path / "a.mp4", stored, codec, options=options)
    starts = moving(logcov.describe(path, "motion" if frames is WALK else "silhouette"))
    wanted = np.arange(0, 4 * count - 8, 4) / 25
    np.testing.assert_allclose(starts[: len(wanted)], wanted)


@pytest.mark.parametrize("count", [2, 3, 4])
def test_short_repeats_that_are_much_touched_up_are_not_stops(count):
    stored = WALK[:48:count].repeat(count, axis=0)
    grainy = (stored + np.random.default_rng(0).normal(0, 2.5, stored.shape)).clip(0, 255)
    clean, found = (logcov.describe(each.astype("u1"), "motion") for each in (stored, grainy))
    np.testing.assert_allclose(found.start[-5:], clean.start[-5:])
    np.testing.assert_allclose(found.counts[-5:], clean.counts[-5:], rtol=0.2)


@pytest.mark.parametrize("features", SOURCES)
def test_repeats_of_several_seconds_are_followed_once_their_pace_is_known(features):
    stored = SOURCES[features][:42:7].repeat(40, axis=0)
    starts = moving(logcov.describe(Clip(stored, fps=10), features))
    assert np.count_nonzero((starts >= 8) & (starts < 15)) >= 43


@pytest.mark.parametrize("features", SOURCES)
@pytest.mark.parametrize(("count", "stop"), [(1, 20), (1, 40), (2, 20), (7, 40)])
def test_a_real_stop_stays_a_stop(features, count, stop):
    frames = SOURCES[features][::count]
    counts, middle = np.full(len(frames), count), len(frames) // 2
    counts[middle] = stop
    starts = 25 * moving(logcov.describe(frames.repeat(counts, axis=0), features))
    begins = middle * count
    assert starts.min() < begins - 8 and starts.max() >= begins + stop - 4
    assert not ((starts > begins) & (starts < begins + stop - 12)).any()


def cut_together(features, count, noise=0):
    """Six still pictures. With `noise`, footage has grain, and a mask has stray pixels."""
    stills = SOURCES[features][:42:7].repeat(count, axis=0)
    grain = np.random.default_rng(0).standard_normal(stills.shape, "f4")
    if features == "silhouette":
        return stills ^ (noise * grain > 3.5 * noise)
    return np.rint(stills + noise * grain).clip(0, 255).astype("u1")


def moves_between_cuts(segments, first, count):
    ticks = np.rint(25 * moving(segments)) - first
    return ((ticks >= 0) & (ticks % count >= 1) & (ticks % count < count - 14)).any()


@pytest.mark.parametrize("features", SOURCES)
@pytest.mark.parametrize("count", [25, 60])
def test_still_scenes_with_live_noise_are_no_slow_camera(features, count):
    kind = "masks" if features == "silhouette" else "footage"
    segments = logcov.describe(cut_together(features, count, noise=1), features, kind=kind)
    assert not moves_between_cuts(segments, 0, count)


@pytest.mark.parametrize("features", SOURCES)
@pytest.mark.parametrize("count", [25, 60])
def test_still_scenes_after_motion_at_the_full_rate_are_no_slow_camera(features, count):
    frames = np.concatenate([SOURCES[features][:20], cut_together(features, count)])
    assert not moves_between_cuts(logcov.describe(frames, features), 20, count)


@pytest.mark.parametrize("features", SOURCES)
def test_a_camera_that_slows_down_is_followed_after_a_few_pictures(features):
    frames = SOURCES[features][:48].repeat([1] * 20 + [0, 20] * 14, axis=0)
    starts = 25 * moving(logcov.describe(frames, features))
    np.testing.assert_allclose(starts[(starts > 179) & (starts < 251)], np.arange(180, 252, 4))


@pytest.mark.parametrize("count", [1, 7, 25])
def test_a_slow_camera_s_still_scene_with_a_clock_stays_still(tmp_path, count):
    grain = np.random.default_rng(0).normal(0, 3, (125 // count, 120, 160))
    frames = (demo.draw_scene(1)[..., 1] + grain).clip(0, 255).astype("u1").repeat(count, axis=0)
    for number, frame in enumerate(frames):
        cv2.putText(frame, f"12:00:0{number // 25}", (5, 15), cv2.FONT_HERSHEY_PLAIN, 0.8, 255)
    path = encode(tmp_path / "a.mp4", frames, options={"crf": "28"})
    assert len(logcov.describe(path, "motion")) == 0


def test_a_flashing_light_does_not_hide_the_motion_between_its_flashes():
    flashing = WAVE // 2 + np.uint8(100) * (np.arange(50) // 10 % 2).astype("u1")[:, None, None]
    steady, found = (logcov.describe(frames, "motion") for frames in (WAVE // 2, flashing))
    assert np.array_equal(found.start, steady.start)
    np.testing.assert_allclose(found.counts[::5], steady.counts[::5], rtol=0.01)  # with no flash


@pytest.mark.parametrize(
    ("features", "frames"),
    [("motion", WAVE), ("motion", WALK), ("flow", WAVE), ("silhouette", WAVE_MASKS.view("u1"))],
)
@pytest.mark.parametrize("interval", [0.5, 1, 1.7])
def test_a_time_lapse_with_jitter_has_no_still_moment(features, frames, interval):
    frames = frames[[0, 3, 6, 2, 5, 1, 4, 0]] if frames is not WALK else frames[::7]
    times = interval * np.arange(len(frames)) + np.random.default_rng(0).uniform(0, 0.25, 8)
    ticks, _, changes, _, _ = described(features, frames, times)
    assert np.array_equal(ticks, 4 * np.arange(len(ticks)))
    assert ticks[-1] / 25 > times[-2] - times[0] - 0.6
    assert changes.min() > 0.02


@pytest.mark.parametrize("features", SOURCES)
def test_slower_footage_is_refused_with_the_cause(features):
    with pytest.raises(logcov.LogcovError, match=r"5\.0 s apart.*fps"):
        logcov.describe(Clip(SOURCES[features][::7], fps=0.2), features)


def test_the_preview_shows_the_frames_that_are_described():
    clip = Clip(WALK[:42:7].repeat(10, axis=0), start=0.4)
    seen = list(sights(video.read(clip, "grey"), extended=True))
    assert [sight.time for sight in seen] == pytest.approx([0.4, 0.8, 1.2, 1.6, 2])
    assert [sight.selected.any() for sight in seen] == [True] * 4 + [False]


def test_masks_made_from_lossy_repeats_are_not_stops(tmp_path):
    path = encode(tmp_path / "a.mp4", WALK[:49:7].repeat(20, axis=0), options={"crf": "26"})
    segments = logcov.describe(path, "silhouette")
    assert len(segments) > 30 and segments.changes.all()


@pytest.mark.parametrize("width", [20, 64, 75])
@pytest.mark.parametrize("features", SOURCES)
def test_repeats_are_found_at_the_right_edge_on_every_path(vector_path, features, width):
    frames = np.zeros((5, 100, width), "u1")
    for number, frame in enumerate(frames):
        frame[10 * number :][:40, -10:] = 200
    slow = described(features, frames, np.arange(5) * 0.4)
    found = described(features, frames.repeat([10, 10, 10, 10, 1], axis=0), np.arange(41) / 25)
    assert len(slow[0]) and np.array_equal(found[4], slow[4])


def test_a_light_that_is_switched_on_is_no_motion():
    assert len(logcov.describe(np.stack([WALK[0] // 3, WALK[0]]).repeat(25, axis=0), "motion")) == 0
