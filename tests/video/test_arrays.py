"""Arrays, .npy files, folders of frames and live frames give the same pixels."""

import gc
import time
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from footage import encode, error, scene, silhouettes, whole
from logcov import Clip, LogcovError, video

FRAMES = scene(12)


def folder_of(folder, frames, name="{}.png"):
    folder.mkdir(exist_ok=True)
    for number, frame in enumerate(frames, 1):
        cv2.imwrite(str(folder / name.format(number)), frame)
    return folder


@pytest.mark.parametrize(
    "array",
    [
        FRAMES / 255,
        (FRAMES / 255).astype("f2"),
        FRAMES.astype("u2") * 257,
        (FRAMES.astype("u2") * 257).astype(">u2"),
        FRAMES.astype("u2"),
        FRAMES.astype(int),
        FRAMES[..., None],
        np.asfortranarray(FRAMES),
        FRAMES[:, ::-1, ::-1].copy()[:, ::-1, ::-1],
        np.broadcast_to(FRAMES[..., None], (*FRAMES.shape, 3)),
    ],
)
def test_types_and_layouts(tmp_path, array):
    np.save(tmp_path / "a.npy", array)
    for source in (array, tmp_path / "a.npy"):
        pixels, times, end = whole(Clip(source, fps=10))
        assert np.array_equal(pixels, FRAMES)
        assert [*times, end] == pytest.approx(np.arange(13) / 10)
        assert all(block.pixels.strides[2] == 1 for block in video.read(source, "grey"))


def test_colour_is_rgb(vector_path):
    rgb = np.random.default_rng(0).integers(0, 256, (1, 20, 70, 3), "u1")
    assert error(whole(rgb)[0], cv2.cvtColor(rgb[0], cv2.COLOR_RGB2GRAY)[None]) < 0.2
    assert np.array_equal(whole(rgb[..., ::-1], "colour")[0], rgb[..., ::-1])


@given(st.integers(20, 96), st.integers(20, 64), st.integers(8, 7000))
def test_shrinking_is_by_the_smallest_factor_that_fits(width, height, limit):
    k = next(k for k in range(1, 99) if (width // k) * (height // k) <= limit)
    w, h = width // k, height // k
    boxes = FRAMES[:, : h * k, : w * k].reshape(12, h, k, w, k).mean(axis=(2, 4))
    pixels = whole(FRAMES, crop=(0, 0, width, height), max_pixels=limit)[0]
    assert pixels.shape == boxes.shape
    assert np.abs(pixels - boxes).max() <= 0.5


@pytest.mark.parametrize("dtype", [bool, np.uint8])
def test_masks_are_not_copied(dtype):
    masks = silhouettes().astype(dtype)
    masks.flags.writeable = False
    for source in (masks, Clip(masks, 0.4, 1.2, crop=(4, 4, 80, 50))):
        (block,) = video.read(source, "mask")
        assert np.shares_memory(block.pixels, masks)
    assert np.array_equal(block.pixels, masks[10:30, 4:54, 4:84])


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        (FRAMES[0], "shape must be"),
        (np.zeros((64, 96, 3), "u1"), "shape must be"),
        (np.zeros((5, 8, 8, 2), "u1"), "shape must be"),
        (FRAMES[:0], "no frames"),
        (FRAMES[:, :0], "no pixels"),
        (np.broadcast_to(np.uint8(0), (2, 9000, 9000)), "past the limit"),
        (FRAMES.astype(complex), "not complex128"),
        (FRAMES.astype(float), "from 0 to 1"),
        (-FRAMES.astype(int), "from 0 to 65535"),
        (np.where(np.arange(12)[:, None, None] == 7, np.nan, FRAMES / 255), "NaN"),
    ],
)
def test_bad_arrays(array, cause):
    with pytest.raises(LogcovError, match=f"array of shape .*{cause}"):
        whole(array)


def test_a_crop_outside_the_view():
    with pytest.raises(LogcovError, match="outside the 96x64 view"):
        whole(FRAMES, crop=(90, 0, 7, 7))


def test_bad_npy_files(tmp_path):
    np.save(tmp_path / "pickled.npy", np.array([{}]), allow_pickle=True)
    np.save(tmp_path / "cut.npy", FRAMES)
    (tmp_path / "cut.npy").write_bytes((tmp_path / "cut.npy").read_bytes()[:-100])
    for name in ("pickled.npy", "cut.npy"):
        with pytest.raises(LogcovError, match=f"{name}: cut, damaged or not"):
            whole(tmp_path / name)


@pytest.mark.parametrize("name", ["{}.png", "{:04}.PNG", "take2_{}.bmp", "{}.tif", "{}.pgm"])
def test_folders_go_by_number_and_pass_over_the_rest(tmp_path, name):
    folder_of(tmp_path, FRAMES, name)
    for stray in (".DS_Store", "._1.png", "Thumbs.db", "notes 2.txt", "background.png"):
        (tmp_path / stray).write_bytes(b"stray")
    assert np.array_equal(whole(tmp_path)[0], FRAMES)
    assert np.array_equal(whole(Clip(tmp_path, 0.3, 0.7, fps=10))[0], FRAMES[3:7])


def test_two_pictures_with_one_number(tmp_path):
    folder_of(folder_of(tmp_path, FRAMES), FRAMES[:1], "0{}.jpg")
    with pytest.raises(LogcovError, match=r"01\.jpg and 1\.png"):
        whole(tmp_path)


def test_a_live_frame_may_be_overwritten_and_may_change_size():
    prepare, buffer = video.Preparer("grey"), FRAMES[0].copy()
    first = prepare(buffer)
    buffer[:] = 0
    assert np.array_equal(first, FRAMES[0])
    assert error(prepare(scene(1, 240, 160)[0])[None], FRAMES[:1]) < 1


def test_memory_does_not_grow_with_length(tmp_path):
    def peak(count):
        path = encode(tmp_path / f"{count}.avi", [FRAMES[0]] * count, "rawvideo", "gray")
        tracemalloc.start()
        assert sum(len(block.times) for block in video.read(path, "grey")) == count
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(1000) < 1.1 * peak(100)


def test_threads_may_open_npy_files_while_garbage_is_collected(tmp_path):
    np.save(tmp_path / "a.npy", FRAMES)

    def widths(depth):
        if depth:
            return widths(depth - 1)
        return {video.probe(tmp_path / "a.npy").width for _ in range(20)}

    def switch_threads(phase, info):
        time.sleep(1e-5)

    thresholds = gc.get_threshold()
    gc.callbacks.append(switch_threads)
    gc.set_threshold(5, 10**6, 10**6)
    try:
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(widths, range(4))) == [{FRAMES.shape[2]}] * 4
    finally:
        gc.set_threshold(*thresholds)
        gc.callbacks.remove(switch_threads)
