"""A segmenter's noise is no motion, and slight real motion is."""

from itertools import product

import cv2
import numpy as np
import pytest

import logcov
from logcov import demo

STILL = demo.draw_clip("wave-left", 1, masks=True)[0]
SQUARE = np.ones((3, 3), "u1")
RIM = cv2.morphologyEx(STILL.view("u1"), cv2.MORPH_GRADIENT, SQUARE).view(bool)


def flipped(mask, where, count):
    random, masks = np.random.default_rng(0), np.stack([mask] * 40)
    for each in masks:
        each.flat[random.choice(np.flatnonzero(where), count, replace=False)] ^= True
    return masks


def blinking(rows, columns):
    masks = np.zeros((40, 60, 100), bool)
    masks[:, 10:50, 60:75] = True
    masks[::2, rows, columns] ^= True
    return masks


NOISE = {
    "salt": flipped(STILL, ~STILL, 10),
    "pepper": flipped(STILL, STILL, 10),
    "both, heavily": flipped(STILL, STILL | True, 100),
    "salt alone": flipped(STILL & False, STILL | True, 10),
    "ragged edge": flipped(STILL, RIM, 10),
    "boiling edge": flipped(STILL, RIM, int(RIM.sum()) // 5),
    "blinking edge": blinking(slice(10, 50), 75),
    "blinking speck": blinking(slice(2, 4), slice(5, 10)),
}


@pytest.mark.parametrize(
    ("noise", "centre", "fps"),
    [
        *product(NOISE, [False, True], [25]),
        # Slow masks show too little of a flicker: there, only scattered pixels are known for noise.
        *product(["salt", "pepper", "salt alone", "ragged edge"], [False], [10, 1]),
    ],
)
def test_noise_is_no_change(noise, centre, fps):
    clip = logcov.Clip(NOISE[noise], fps=fps)
    segments = logcov.describe(clip, "silhouette", kind="masks", centre=centre)
    assert len(segments) and not segments.changes.any()


@pytest.mark.parametrize(
    ("height", "width", "speed"), [(40, 15, 1 / 4), (40, 1, 3), (3, 3, 1), (2, 60, 2)]
)
def test_slight_or_thin_motion_is_a_change(height, width, speed):
    masks = np.zeros((24, 60, 200), bool)
    for tick, mask in enumerate(masks):
        mask[10 : 10 + height, 50 + int(speed * tick) :][:, :width] = True
    assert logcov.describe(masks, "silhouette").changes.min() > 0


def test_a_model_calls_noise_no_motion_and_sees_an_action_through_it():
    actions = ["walk", "wave-left", "jump"]
    clips = [demo.draw_clip(action, seed, masks=True) for action in actions for seed in (1, 2)]
    model = logcov.Recognizer().fit(clips, np.repeat(actions, 2))
    assert set(model.predict(list(NOISE.values()))) == {logcov.NO_MOTION}
    assert model.predict([clips[2] ^ NOISE["salt alone"][0]])[0] != logcov.NO_MOTION


def test_a_lull_beside_real_motion_is_part_of_it_and_a_long_one_is_not():
    def changes(still):
        wave = demo.draw_clip("wave-left", 1, masks=True)[1:30]
        return logcov.describe(np.concatenate([NOISE["ragged edge"][:still], wave])).changes

    assert changes(12).all()
    assert not changes(40)[:8].any() and changes(40)[10:].all()


def test_slow_motion_between_two_cuts_is_not_taken_for_a_slow_camera():
    masks = np.zeros((100, 120, 300), bool)
    masks[:30, 10:110, 10:70] = masks[30:70, 10:110, 120:180] = masks[70:, 10:110, 230:290] = True
    for tick in range(40):  # An arm that rises and falls.
        top = 20 + 2 * min(tick, 39 - tick)
        masks[30 + tick, top : top + 12, 180:188] = True
    alone = logcov.describe(masks[32:68]).covariances
    np.testing.assert_allclose(logcov.describe(masks).covariances[8:16], alone, atol=1e-9)
