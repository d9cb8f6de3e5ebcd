"""Masks in every form give the array's silhouettes, and are told from footage."""

import av
import cv2
import numpy as np
import pytest

from footage import encode, scene, silhouettes, whole
from logcov import Clip, video

MASKS = silhouettes()
WHITE = MASKS.astype("u1") * 255
FOOTAGE = scene(50)
BLACK = np.zeros((100, 64, 96), "u1")


def palette_png(path, indices, colours):
    palette = np.full((256, 4), 255, "u1")
    palette[: len(colours), 1:] = colours
    encoder = av.CodecContext.create("png", "w")
    encoder.height, encoder.width, encoder.pix_fmt = *indices.shape, "pal8"
    frame = av.VideoFrame.from_ndarray((indices.astype("u1"), palette), "pal8")
    path.write_bytes(b"".join(map(bytes, encoder.encode(frame) + encoder.encode(None))))


@pytest.mark.parametrize(
    ("name", "codec", "pix_fmt", "options"),
    [
        ("a.mp4", "libx264", "yuv420p", {"crf": "23"}),
        ("a.mp4", "libx264", "yuv420p", {"crf": "35"}),
        ("a.avi", "mpeg4", "yuv420p", {"qmin": "10", "qmax": "10"}),
        ("a.avi", "mjpeg", "yuvj420p", {"qmin": "12", "qmax": "12"}),
        ("a.mkv", "ffv1", "yuv420p", {}),
        ("a.gif", "gif", "rgb8", {}),
    ],
)
def test_masks_as_video(tmp_path, name, codec, pix_fmt, options):
    path = encode(tmp_path / name, WHITE, codec, pix_fmt, options=options)
    assert video.holds_masks(path)
    assert ((whole(path, "mask")[0] > 0) != MASKS).sum() < 0.03 * MASKS.sum()


@pytest.mark.parametrize(
    "save",
    [
        lambda path, mask: cv2.imwrite(path, mask.astype("u1")),
        lambda path, mask: cv2.imwrite(path, mask.astype("u2")),
        lambda path, mask: cv2.imwrite(path, mask * np.uint8(255)),
        lambda path, mask: cv2.imwrite(path, mask * np.uint8(255), [cv2.IMWRITE_PNG_BILEVEL, 1]),
        lambda path, mask: cv2.imwrite(path, mask[..., None] * np.uint8([1, 0, 0])),
        lambda path, mask: palette_png(path, mask, [(0, 0, 0), (128, 0, 0)]),
        lambda path, mask: palette_png(path, mask, [(68, 1, 84), (253, 231, 36)]),
        lambda path, mask: palette_png(path, mask, [(255, 255, 255), (0, 0, 0)]),
        lambda path, mask: palette_png(path, ~mask, [(255, 255, 255), (0, 0, 0)]),
    ],
)
def test_masks_as_pictures(tmp_path, save):
    for number, mask in enumerate(MASKS[:10]):
        save(tmp_path / f"{number}.png", mask)
    assert video.holds_masks(tmp_path)
    assert np.array_equal(whole(tmp_path, "mask")[0] > 0, MASKS[:10])


@pytest.mark.parametrize(
    "array", [MASKS, WHITE, MASKS * 1.0, MASKS * 255.0, MASKS * np.arange(96) // 32 + MASKS]
)
def test_masks_as_arrays(array):
    assert video.holds_masks(array)
    assert np.array_equal(whole(array, "mask")[0] > 0, MASKS)


def test_shrunk_masks_go_by_the_majority():
    votes = MASKS[:, :63].reshape(50, 21, 3, 32, 3).sum(axis=(2, 4))
    assert np.array_equal(whole(MASKS.astype("u1"), "mask", max_pixels=700)[0] > 0, votes > 4)


def fade_in():
    return (FOOTAGE * np.linspace(0, 1, 50)[:, None, None] ** 2).astype("u1")


def night():
    """A lit figure in a room that is dark, but not black."""
    return np.maximum(FOOTAGE // 8, WHITE)


@pytest.mark.parametrize("lossy", [False, True])
@pytest.mark.parametrize(
    ("frames", "expected"),
    [
        (FOOTAGE, False),
        (np.concatenate([BLACK, FOOTAGE]), False),
        (np.concatenate([WHITE[[0] * 75], FOOTAGE]), False),  # a title card
        (fade_in(), False),
        (night(), False),
        (FOOTAGE // 6, False),
        (FOOTAGE * MASKS, False),
        (40 + WHITE // 2, False),
        (np.concatenate([BLACK, WHITE]), True),
        (WHITE[[0] * 20], True),
        (BLACK, None),
    ],
)
def test_telling_masks_from_footage(tmp_path, frames, expected, lossy):
    source = encode(tmp_path / "a.mp4", frames, options={"crf": "23"}) if lossy else frames
    assert video.holds_masks(source) is expected


def test_only_the_clip_s_stretch_is_judged():
    both = np.concatenate([WHITE[:10], FOOTAGE])
    assert video.holds_masks(Clip(both, end=0.4)) is True
    assert video.holds_masks(Clip(both, start=0.4)) is False


def with_alpha(colour, alpha=WHITE):
    return np.stack([*[np.broadcast_to(np.uint8(colour), alpha.shape)] * 3, alpha], axis=-1)


def save_frames(folder, frames, pix_fmt):
    for number, pixels in enumerate(frames):
        encoder = av.CodecContext.create("png", "w")
        encoder.height, encoder.width, encoder.pix_fmt = *pixels.shape[:2], pix_fmt
        frame = av.VideoFrame.from_ndarray(pixels, "rgba").reformat(format=pix_fmt, threads=1)
        packets = encoder.encode(frame) + encoder.encode(None)
        (folder / f"{number}.png").write_bytes(b"".join(map(bytes, packets)))
    return Clip(folder, fps=25)


def save_video(path, frames, codec, pix_fmt):
    with av.open(path, "w") as file:
        stream = file.add_stream(codec, 25, width=96, height=64, pix_fmt=pix_fmt)
        for pixels in frames:
            file.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "rgba")))
        file.mux(stream.encode())
    return path


@pytest.mark.parametrize("colour", [0, 255, FOOTAGE], ids=["black", "white", "cut-out"])
@pytest.mark.parametrize(
    "save",
    [
        lambda folder, frames: frames,
        lambda folder, frames: frames / 255,
        lambda folder, frames: save_frames(folder, frames, "rgba"),
        lambda folder, frames: save_frames(folder, frames, "ya8"),
        lambda folder, frames: save_video(folder / "a.mkv", frames, "ffv1", "yuva420p"),
        lambda folder, frames: save_video(folder / "a.mov", frames, "prores_ks", "yuva444p10le"),
    ],
    ids=["array", "floats", "RGBA", "LA", "FFV1", "ProRes"],
)
def test_masks_in_an_alpha_channel(tmp_path, save, colour):
    masks = MASKS & (np.arange(50) > 1)[:, None, None]  # nobody is there at first
    source = save(tmp_path, with_alpha(colour, masks * np.uint8(255))[:12])
    assert video.holds_masks(source)
    assert np.array_equal(whole(source, "mask")[0] > 0, masks[:12])


@pytest.mark.parametrize("alpha", [0, 255])
def test_a_fourth_channel_that_is_unused_is_passed_over(alpha):
    unused = np.full_like(WHITE, alpha)
    assert np.array_equal(whole(with_alpha(WHITE, unused), "mask")[0] > 0, MASKS)
    assert np.array_equal(whole(with_alpha(FOOTAGE, unused))[0], FOOTAGE)


@pytest.mark.parametrize("window", [WHITE[0], 255 - WHITE[0], WHITE[0] | 255])
def test_footage_in_a_transparent_frame_is_footage(window):
    assert video.holds_masks(with_alpha(FOOTAGE, np.broadcast_to(window, WHITE.shape))) is False
