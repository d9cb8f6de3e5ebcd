"""TIFF stacks, as ImageJ, OME, OpenCV and tifffile write them."""

import cv2
import numpy as np
import pytest
import tifffile

from footage import encode, scene, survey, whole
from logcov import Clip, LogcovError, video
from logcov.video.sources import opened

pytestmark = pytest.mark.filterwarnings("ignore::logcov.video.AssumedRateWarning")
FRAMES = scene(12)


def stored(source):
    with opened(Clip(source)) as reader:
        return np.stack([picture.data for _, picture in reader.pictures(0)])


def page_by_page(path, frames):
    for frame in frames:
        tifffile.imwrite(path, frame, append=True)


WRITERS = {
    "plain": tifffile.imwrite,
    "pages": page_by_page,
    "deflate": lambda path, frames: tifffile.imwrite(path, frames, compression="zlib"),
    "big": lambda path, frames: tifffile.imwrite(path, frames, bigtiff=True, byteorder=">"),
    "imagej": lambda path, frames: tifffile.imwrite(path, frames, imagej=True, truncate=True),
    "ome": lambda path, frames: tifffile.imwrite(path, frames, ome=True),
    "lzw": lambda path, frames: cv2.imwritemulti(str(path), list(frames)),
}


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("dtype", ["u1", "u2", "f4"])
def test_every_page_is_read(tmp_path, writer, dtype):
    frames = FRAMES.astype(dtype) * (1 if dtype == "u1" else 15)
    WRITERS[writer](path := tmp_path / "a.tif", frames)
    assert np.array_equal(stored(path), frames)
    assert video.probe(Clip(path, fps=4)).duration == 3


@pytest.mark.parametrize("writer", ["plain", "imagej", "lzw"])
def test_a_stretch_in_colour(tmp_path, writer):
    rgb = np.stack([FRAMES, 255 - FRAMES, FRAMES // 2], axis=3)
    WRITERS[writer](path := tmp_path / "a.tif", rgb[..., ::-1].copy() if writer == "lzw" else rgb)
    assert np.array_equal(whole(Clip(path, 0.2, 0.4), "colour")[0], rgb[5:10])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("kind", "metadata"),
    [
        ("imagej", {"finterval": 0.1, "fps": 7}),
        ("imagej", {"finterval": 100, "tunit": "ms"}),
        ("ome", {"TimeIncrement": 100, "TimeIncrementUnit": "ms"}),
    ],
)
def test_a_stated_interval(tmp_path, kind, metadata):
    tifffile.imwrite(
        tmp_path / "a.tif", FRAMES, **{kind: True}, metadata=metadata | {"axes": "TYX"}
    )
    assert whole(tmp_path / "a.tif")[1] == pytest.approx(np.arange(12) / 10)
    assert whole(Clip(tmp_path / "a.tif", fps=2))[1] == pytest.approx(np.arange(12) / 2)


@pytest.mark.parametrize("kind", [{"imagej": True}, {"ome": True}, {}])
def test_channels_are_not_taken_for_frames(tmp_path, kind):
    tifffile.imwrite(tmp_path / "a.tif", FRAMES.reshape(6, 2, 64, 96), **kind)
    with pytest.raises(LogcovError, match="several channels"):
        whole(tmp_path / "a.tif")


@pytest.mark.parametrize("names", [["a_8", "a_9", "a_10"], ["run", "run_1", "run_2"]])
def test_numbered_stacks_are_one_recording(tmp_path, names):
    for name, part in zip(names, np.split(FRAMES, [6, 11]), strict=True):
        tifffile.imwrite(tmp_path / f"{name}.tif", part)
    pixels, times, end = whole(tmp_path)
    assert np.array_equal(pixels, FRAMES)
    assert [*times, end] == pytest.approx(np.arange(13) / 25)
    assert np.array_equal(whole(Clip(tmp_path, 0.28))[0], FRAMES[7:])


def test_a_missing_stack_is_refused(tmp_path):
    for number in (1, 2, 4):
        tifffile.imwrite(tmp_path / f"{number}.tif", FRAMES)
    with pytest.raises(LogcovError, match=r"missing between 2\.tif and 4\.tif"):
        whole(tmp_path)


def test_a_folder_of_32_bit_pictures(tmp_path):
    frames = FRAMES * np.float32(15) - 100
    for number, frame in enumerate(frames):
        cv2.imwrite(str(tmp_path / f"{number}.tif"), frame)
    assert np.array_equal(stored(tmp_path), frames)


@pytest.mark.parametrize("writer", WRITERS)
def test_a_cut_stack(tmp_path, writer):
    WRITERS[writer](path := tmp_path / "a.tif", FRAMES)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 6 // 10])
    with pytest.raises(video.DamagedVideoError):
        survey(path)


def test_a_spoilt_page(tmp_path):
    WRITERS["deflate"](path := tmp_path / "a.tif", FRAMES)
    with tifffile.TiffFile(path) as tiff:
        position = tiff.pages[5].dataoffsets[0] + 20
    content = path.read_bytes()
    path.write_bytes(content[:position] + bytes(50) + content[position + 50 :])
    pictures, losses, _ = survey(Clip(path, fps=1))
    assert (list(pictures), losses[0][0]) == ([*range(5), *range(6, 12)], 5)


def test_what_counts_as_a_clip(tmp_path):
    tifffile.imwrite(tmp_path / "stack.TIF", FRAMES)
    tifffile.imwrite(tmp_path / "still.tif", FRAMES[0])
    cv2.imwrite(str(tmp_path / "still.png"), FRAMES[0])
    encode(tmp_path / "a.apng", FRAMES, "apng", "gray").rename(tmp_path / "moving.png")
    encode(tmp_path / "a.ts", FRAMES).rename(tmp_path / "camera.dat")
    (tmp_path / "broken.mp4").touch()
    (tmp_path / "notes.txt").write_text("walk\n")
    clips = {path.name for path in tmp_path.iterdir() if video.is_clip(path)}
    assert clips == {"stack.TIF", "moving.png", "camera.dat", "broken.mp4"}
