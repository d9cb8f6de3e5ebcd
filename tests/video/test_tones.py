"""Deep footage does as well as the same footage in 8 bits."""

import cv2
import numpy as np
import pytest

import logcov
from footage import encode, scene, whole
from logcov import Clip, demo
from logcov.video.preparing import Preparer
from logcov.video.tones import Levels

FRAMES = scene(40)
RANDOM = np.random.default_rng(0)
DARK = RANDOM.normal(0, 0.2, FRAMES.shape)


def lit(light):
    """The scene under a light of this strength in each frame, in 8-bit units."""
    return FRAMES * np.asarray(light, float)[:, None, None] + DARK


def with_hot_pixels():
    frames = lit([1] * 40)
    frames[:, RANDOM.random(frames.shape[1:]) < 0.02] = frames[:, :, 50] = 1e6
    return frames


MISHAPS = {
    "none": lit([1] * 40),
    "dark first frame": lit([0] + [1] * 39),
    "blank first frame": np.concatenate([0 * DARK[:1], lit([1] * 40)[1:]]),
    "lights on": lit([0.02] * 20 + [1] * 20),
    "lights down": lit([8] * 20 + [1] * 20),
    "fade-in": lit(np.linspace(0, 1, 30).tolist() + [1] * 10),
    "new level": lit([1] * 40) + 400 * (np.arange(40) < 20)[:, None, None],
    "drift": lit([1] * 40) + np.linspace(300, 0, 40).clip(75)[:, None, None],
    "garbage first": np.concatenate([RANDOM.uniform(0, 2e4, DARK[:1].shape), lit([1] * 40)[1:]]),
    "hot pixels": with_hot_pixels(),
}
SENSORS = {
    "10 bits": lambda light: (4 * light + 16).clip(0, 65535).astype("u2"),
    "12 bits": lambda light: (15 * light + 100).clip(0, 65535).astype("u2"),
    "14 bits": lambda light: (60 * light + 400).clip(0, 65535).astype("u2"),
    "thermal": lambda light: (3 * light + 29_000).clip(0, 65535).astype("u2"),
    "narrow floats": lambda light: (light / 20_000 + 0.3).clip(0, 1).astype("f4"),
}


def assert_shows(pixels, truth):
    sound = np.abs(pixels - np.median(pixels)) < np.abs(255 - np.median(pixels)) - 6  # not hot
    assert sound.mean() > 0.95
    assert np.corrcoef(pixels[sound], truth[sound])[0, 1] > 0.98
    assert pixels[sound].std() > truth.std() / 2


@pytest.mark.parametrize("sensor", SENSORS)
@pytest.mark.parametrize("mishap", MISHAPS)
def test_the_scene_is_seen_once_the_light_is_steady(mishap, sensor):
    deep = SENSORS[sensor](MISHAPS[mishap])
    pixels = whole(deep)[0]
    assert_shows(pixels[-1], FRAMES[-1])
    assert abs(np.mean(pixels[32:, 55:], axis=(1, 2)) - pixels[-1, 55:].mean()).max() < 0.5
    assert_shows(whole(Clip(deep, 1.4))[0][-1], FRAMES[-1])
    prepare = Preparer("grey")
    assert np.array_equal([prepare(frame) for frame in deep], pixels)


def test_one_dark_frame_leaves_no_trace():
    steady = SENSORS["12 bits"](MISHAPS["none"])
    broken = steady.copy()
    broken[10] = RANDOM.integers(90, 110, steady.shape[1:])
    assert np.array_equal(whole(broken)[0][11:], whole(steady)[0][11:])


def test_a_fade_in_is_followed_smoothly():
    fading = FRAMES[0] * np.linspace(0.1, 1, 40)[:, None, None] + DARK
    steps = np.abs(np.diff(whole(SENSORS["12 bits"](fading))[0].astype(int), axis=0))
    assert steps[5:].mean(axis=(1, 2)).max() < 2  # The first frames still fit the first curve.


def test_a_lamp_that_lights_a_small_part_of_the_view():
    light = DARK.copy()
    light[5:, 10:30, 40:70] += FRAMES[5:, 10:30, 40:70]
    pixels = whole(SENSORS["12 bits"](light))[0]
    assert np.corrcoef(pixels[5, 10:30, 40:70].ravel(), light[5, 10:30, 40:70].ravel())[0, 1] > 0.98


@pytest.mark.parametrize(
    "values", [FRAMES * -17.5, FRAMES * np.float32(1e-9), FRAMES * np.int32(9999)]
)
def test_a_source_may_have_any_range(values):
    levels = Levels()
    pixels = [levels(frame, any_range=True) for frame in values]
    assert abs(np.corrcoef(pixels[-1].ravel(), FRAMES[-1].ravel())[0, 1]) > 0.99
    assert pixels[-1].std() > 30


def test_a_narrow_16_bit_range_is_stretched_alike_everywhere(tmp_path):
    thermal = 29_000 + 3 * FRAMES[:12].astype("u2")
    thermal[:, 0, :2] = 0, 65535  # a dead pixel and a hot one
    thermal[6:, 40:50, 10:30] += 900 + 20 * np.arange(20, dtype="u2")  # someone warm comes in
    pixels = whole(thermal)[0]
    assert pixels[0].std() > 30
    assert np.corrcoef(pixels[0, 1:].ravel(), FRAMES[0, 1:].ravel())[0, 1] > 0.999
    assert (pixels[:, 55:] == pixels[0, 55:]).all()  # no flicker
    assert pixels[0, 1:].max() < pixels[6, 45, 10] < pixels[6, 45, 29] < 255

    for suffix in ("png", "tif"):
        (tmp_path / suffix).mkdir()
        for number, frame in enumerate(thermal):
            cv2.imwrite(tmp_path / suffix / f"{number}.{suffix}", frame)
        assert np.array_equal(whole(Clip(tmp_path / suffix, fps=25))[0], pixels)
    assert np.array_equal(whole(encode(tmp_path / "a.mkv", thermal, "ffv1", "gray16le"))[0], pixels)
    assert np.array_equal(whole(Clip(thermal, 0.28))[0], pixels[7:])


def test_the_noise_of_an_empty_16_bit_scene_is_not_stretched():
    noise = np.random.default_rng(0).normal(8000, 25, (2, 64, 96)).astype("u2")
    assert whole(noise)[0].std() == pytest.approx(6, abs=0.5)


@pytest.mark.parametrize("features", ["motion", "silhouette"])
def test_an_actor_is_described_after_a_dark_start_and_a_change_of_level(features):
    def deep(pixels):
        return SENSORS["12 bits"](pixels[..., 1].astype(float))

    footage = deep(demo.draw_clip("wave-left", 1))
    options = {"background": deep(demo.draw_scene(1))} if features == "silhouette" else {}
    clean = logcov.describe(footage, features, **options)
    footage[0] = RANDOM.integers(90, 110, footage.shape[1:])
    footage[25:] += 3000
    found = logcov.describe(footage, features, **options)
    np.testing.assert_allclose(found.start, clean.start)
    np.testing.assert_allclose(found.counts[1:], clean.counts[1:], rtol=0.3)
