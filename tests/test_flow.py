"""The flow and its features, against motion that is known."""

import av
import cv2
import numpy as np
import pytest

import logcov
from logcov import _core, demo, video

X, Y, T, IT, U, V, UT, VT, DIV, VOR, GTEN, STEN = range(12)


def texture(seed=0, size=160):
    noise = np.random.default_rng(seed).standard_normal((size, size))
    layers = sum(sigma * cv2.GaussianBlur(noise, (0, 0), sigma) for sigma in (1.5, 3, 6, 12))
    return np.clip(128 + 45 * layers / layers.std(), 0, 255).astype(np.float32)


def warped(picture, matrix):
    moved = cv2.warpAffine(picture, np.array(matrix, float), (160, 160), flags=cv2.INTER_CUBIC)
    return np.clip(np.rint(moved[32:128, 32:128]), 0, 255).astype(np.uint8)


def sliding(positions):
    return np.stack([warped(texture(), [[1, 0, x], [0, 1, y]]) for x, y in positions])


def grey(action, seed=1, **options):
    return np.ascontiguousarray(demo.draw_clip(action, seed, **options)[..., 1])


@pytest.mark.parametrize("shift", [(0.5, 0), (-0.75, 0.25), (3.5, -2), (-10, 7)])
def test_flow_is_within_a_tenth_of_a_pixel(shift, vector_path):
    selected, velocity = _core.flow.seen(sliding([(0, 0), shift]), np.array([0, 0.04]), False)
    inner = velocity[16:-16, 16:-16][selected[16:-16, 16:-16]]
    assert len(inner) > 30
    assert np.median(np.linalg.norm(inner - shift, axis=1)) < 0.1


def test_positions_and_change_match_the_baseline_exactly(baseline):
    frames = grey("walk")
    ours, theirs = logcov.describe(frames, "flow").covariances, baseline.flow_covariances(frames)
    assert ours.shape == theirs.shape
    np.testing.assert_allclose(ours[:, :4, :4], theirs[:, :4, :4], rtol=1e-4, atol=1e-3)


def test_acceleration_is_measured_in_ticks():
    ticks = np.arange(10)
    means = logcov.describe(sliding(zip(ticks + ticks**2 / 10, -ticks, strict=True)), "flow").means
    np.testing.assert_allclose(means[0, [V, UT, VT]], [-1, 0.2, 0], atol=0.05)


@pytest.mark.parametrize(("turn", "growth"), [(0.04, 0), (0, 0.04), (0.03, -0.03)])
def test_kinematic_features_of_a_turn_and_a_zoom(turn, growth):
    steps = [((80, 80), -np.degrees(turn * t), (1 + growth) ** (t - 2)) for t in range(4)]
    frames = np.stack([warped(texture(), cv2.getRotationMatrix2D(*step)) for step in steps])
    mean = logcov.describe(frames, "flow", segment=0.08).means[0]
    # The view's edge, where the flow ends, pulls the means towards zero.
    np.testing.assert_allclose(mean[[DIV, VOR]], [2 * growth, 2 * turn], atol=0.035)
    spread = logcov.describe(frames, "flow", segment=0.08).covariances[0, VOR, VOR]
    assert mean[GTEN] - mean[STEN] == pytest.approx((mean[VOR] ** 2 + spread) / 4, rel=0.01)


@pytest.mark.parametrize("fps", [15, 30, 60])
def test_speed_does_not_depend_on_the_frame_rate(fps):
    ticks = np.arange(fps // 2) * 25 / fps
    clip = logcov.Clip(sliding(zip(2 * ticks - 12, 0 * ticks, strict=True)), fps=fps)
    assert logcov.describe(clip, "flow").means[0, U] == pytest.approx(2, abs=0.1)


@pytest.mark.parametrize("features", ["flow", "motion"])
@pytest.mark.parametrize("times", [2, 3])
def test_repeated_frames_are_not_stops(features, times):
    frames = grey("walk")
    clean = logcov.describe(frames, features)
    repeated = logcov.describe(logcov.Clip(frames.repeat(times, axis=0), fps=25 * times), features)
    np.testing.assert_array_equal(repeated.covariances, clean.covariances)


def test_frames_held_for_two_ticks_keep_their_speed():
    held = sliding([(4 * t - 14, 0) for t in range(8)]).repeat(2, axis=0)
    assert logcov.describe(held, "flow").means[0, U] == pytest.approx(2, abs=0.1)


def test_a_panning_camera_alone_is_no_motion():
    frames = sliding([(1.3 * t - 10, 0.4 * t) for t in range(16)])
    assert len(logcov.describe(frames, "flow")) == 2
    assert len(logcov.describe(frames, "motion")) == 0


@pytest.mark.parametrize("sigma", [2, 5, 10])
def test_noise_and_flicker_are_no_motion_even_when_compressed(sigma, tmp_path):
    random = np.random.default_rng(sigma)
    scene = demo.draw_scene(1) + 4 * random.standard_normal((40, 1, 1, 1))
    frames = np.clip(scene + sigma * random.standard_normal((40, 120, 160, 1)), 0, 255)
    video.write_video(tmp_path / "empty.mp4", frames.astype(np.uint8), 25)
    assert len(logcov.describe(frames.astype(np.uint8), "motion")) == 0
    assert len(logcov.describe(tmp_path / "empty.mp4", "motion")) == 0


def test_a_negative_picture_has_the_same_motion_features():
    frames = grey("jump")
    ours, negative = logcov.describe(frames, "motion"), logcov.describe(255 - frames, "motion")
    assert len(ours) > 5
    np.testing.assert_allclose(negative.covariances, ours.covariances, rtol=1e-2, atol=1e-2)


def test_slow_video_has_no_holes_and_too_slow_video_is_refused():
    frames = sliding([(2 * t - 8, 0) for t in range(8)])
    starts = logcov.describe(logcov.Clip(frames, fps=2), "flow").start
    np.testing.assert_allclose(starts, 0.16 * np.arange(17))
    with pytest.raises(logcov.LogcovError, match="s apart"):
        logcov.describe(logcov.Clip(frames, fps=0.4), "flow")


@pytest.mark.parametrize(("count", "fps"), [(9, 25), (18, 50), (22, 60), (42, 120)])
def test_a_clip_just_too_short_is_not_taken_for_still(count, fps):
    with pytest.raises(logcov.LogcovError, match="too short"):
        logcov.describe(logcov.Clip(grey("walk", fps=fps, seconds=0.5)[:count], fps=fps), "flow")


def test_faint_masks_in_a_file_have_the_flow_of_the_array(tmp_path):
    masks = demo.draw_clip("walk", 1, masks=True).astype(np.uint8)
    np.save(tmp_path / "masks.npy", masks)
    with av.open(tmp_path / "masks.mkv", "w") as file:
        stream = file.add_stream("ffv1", 25, width=160, height=120, pix_fmt="gray")
        for mask in masks:
            file.mux(stream.encode(av.VideoFrame.from_ndarray(mask, format="gray")))
        file.mux(stream.encode())
    for path in tmp_path.iterdir():
        found = logcov.describe(path, "flow").covariances
        np.testing.assert_array_equal(found, logcov.describe(masks > 0, "flow").covariances)


@pytest.mark.parametrize(("width", "height"), [(13, 29), (30, 30), (24, 66)])
def test_a_shape_on_a_plain_background_is_not_taken_for_the_camera(width, height):
    frames = np.full((22, 72, 96), 70, np.uint8)
    for t, frame in enumerate(frames):
        frame[36 - height // 2 : 36 + height // 2, 10 + 2 * t : 10 + 2 * t + width] = 190
    covariances = logcov.describe(frames, "motion").covariances
    np.testing.assert_allclose(covariances[:, X, T] / covariances[:, T, T], [2] * 4, atol=0.5)
