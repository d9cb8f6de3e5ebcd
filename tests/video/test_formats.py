"""Whatever the codec, container or geometry, a file gives the frames that a player shows."""

import os
import struct
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest

from footage import encode, error, scene, silhouettes, sound, whole
from logcov import Clip, video
from logcov.video.sources import opened

FRAMES = scene()


@pytest.mark.parametrize(
    ("name", "codec", "pix_fmt"),
    [
        *((f"a.{suffix}", "libx264", "yuv420p") for suffix in ("mp4", "mov", "mkv", "avi", "ts")),
        ("a.mp4", "libx265", "yuv420p"),
        ("a.mkv", "libx265", "yuv420p10le"),
        ("a.ts", "libx265", "yuv420p"),
        ("a.webm", "libvpx-vp9", "yuv420p"),
        ("a.mp4", "libsvtav1", "yuv420p"),
        ("a.avi", "mjpeg", "yuvj422p"),
        ("a.mov", "mjpeg", "yuvj420p"),
        ("a.avi", "mpeg4", "yuv420p"),
        ("a.avi", "rawvideo", "bgr24"),
        ("a.avi", "rawvideo", "yuyv422"),
        ("a.avi", "rawvideo", "nv12"),
        ("a.mkv", "ffv1", "gray"),
        ("a.gif", "gif", "gray"),
    ],
)
def test_codecs_and_containers(tmp_path, name, codec, pix_fmt):
    path = encode(tmp_path / name, FRAMES, codec, pix_fmt)
    pixels, times, end = whole(path)
    assert error(pixels, FRAMES) < 2
    assert [*times, end] == pytest.approx(np.arange(31) / 25)
    assert video.probe(path) == video.Probe(96, 64, pytest.approx(1.2))
    assert error(whole(path, "colour")[0], np.stack([FRAMES] * 3, axis=3)) < 3


@pytest.mark.parametrize("pix_fmt", ["yuv420p", "yuv420p10le"])
@pytest.mark.parametrize("full_range", [False, True])
def test_both_ranges_reach_black_and_white(tmp_path, pix_fmt, full_range):
    ramp = np.broadcast_to(np.arange(256, dtype="u1"), (2, 16, 256))
    path = encode(tmp_path / "a.mkv", ramp, "ffv1", pix_fmt, full_range=full_range)
    assert np.abs(whole(path)[0].astype(int) - ramp).max() <= 1 + (pix_fmt != "yuv420p")


@pytest.mark.parametrize("turns", range(4))
@pytest.mark.parametrize("mirrored", [False, True])
def test_the_display_matrix_is_applied_before_the_crop(tmp_path, turns, mirrored):
    stored = np.rot90(FRAMES[..., ::-1] if mirrored else FRAMES, -turns, axes=(1, 2))
    path = encode(
        tmp_path / "a.mov",
        stored,
        "png",
        "gray",
        setup=lambda stream: stream.set_display_rotation(90 * turns, hflip=mirrored),
    )
    assert (video.probe(path).width, video.probe(path).height) == (96, 64)
    assert np.array_equal(whole(path)[0], FRAMES)
    options = {"crop": (7, 4, 61, 39), "max_pixels": 700}
    assert np.array_equal(whole(path, **options)[0], whole(FRAMES, **options)[0])


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts"])
@pytest.mark.parametrize("stored_width", [48, 72, 192])
def test_pixels_are_made_square(tmp_path, name, stored_width):
    def setup(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(96, stored_width)

    path = encode(tmp_path / name, scene(width=stored_width), setup=setup)
    assert error(whole(path)[0], FRAMES) < 2
    assert error(whole(path, crop=(30, 8, 50, 40))[0], FRAMES[:, 8:48, 30:80]) < 2.5


def test_pixels_are_made_square_before_they_are_turned(tmp_path):
    def setup(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(2)
        stream.set_display_rotation(90)

    stored = np.rot90(scene(height=32), -1, axes=(1, 2))
    assert error(whole(encode(tmp_path / "a.mp4", stored, setup=setup))[0], FRAMES) < 2


@pytest.mark.parametrize("turns", [0, 1])
def test_a_clean_aperture(tmp_path, turns):
    stored = np.pad(np.rot90(FRAMES, -turns, axes=(1, 2)), [(0, 0), (2, 6), (10, 4)])
    path = encode(
        tmp_path / "a.mov",
        stored,
        "libx264",
        "gray",
        options={"crf": "0"},
        setup=lambda s: s.set_display_rotation(90 * turns),
    )
    height, width = stored.shape[1] - 8, stored.shape[2] - 14
    box = struct.pack(">I4s8i", 40, b"clap", width, 1, height, 1, 6, 2, -2, 1)
    content = bytearray(path.read_bytes())
    for name in (b"moov", b"trak", b"mdia", b"minf", b"stbl", b"stsd", b"avc1"):
        at = content.rindex(name) - 4
        content[at : at + 4] = (int.from_bytes(content[at : at + 4]) + len(box)).to_bytes(4)
    path.write_bytes(content[: at + 86] + box + content[at + 86 :])
    assert np.array_equal(whole(path)[0], FRAMES)
    assert np.array_equal(whole(path, crop=(7, 4, 61, 39))[0], FRAMES[:, 4:43, 7:68])

    # FFmpeg itself turns the aperture into Matroska's crop.
    with av.open(path) as old, av.open(tmp_path / "a.mkv", "w") as new:
        stream = new.add_stream_from_template(old.streams.video[0], opaque=True)
        for packet in (each for each in old.demux(video=0) if each.size):
            packet.stream = stream
            new.mux(packet)
    assert np.array_equal(whole(tmp_path / "a.mkv")[0], FRAMES)


def test_a_title_that_is_not_utf_8(tmp_path):
    path = encode(tmp_path / "a.avi", FRAMES, "rawvideo", "gray")
    path.write_bytes(path.read_bytes().replace(b"Lavf", b"L\xe9\xffv"))
    assert np.array_equal(whole(path)[0], FRAMES)


def test_a_webm_keeps_its_alpha(tmp_path):
    rgba = np.stack([FRAMES] * 3 + [silhouettes(30) * np.uint8(255)], axis=3)
    with av.open(tmp_path / "a.webm", "w") as container:
        stream = container.add_stream("libvpx", 25, width=96, height=64, pix_fmt="yuva420p")
        stream.options = {"auto-alt-ref": "0", "deadline": "realtime"}
        for frame in [*(av.VideoFrame.from_ndarray(each, "rgba") for each in rgba), None]:
            container.mux(stream.encode(frame))
    with opened(Clip(tmp_path / "a.webm")) as reader:
        read = np.stack([each.data.to_ndarray(format="rgba") for _, each in reader.pictures(0)])
    assert error(read[..., 3], rgba[..., 3]) < 2


def test_odd_sizes(tmp_path):
    frames = scene(width=95, height=63)
    assert error(whole(encode(tmp_path / "a.webm", frames, "libvpx-vp9"))[0], frames) < 2


def test_a_resolution_that_changes_midway(tmp_path):
    first = encode(tmp_path / "1.ts", FRAMES[:15])
    second = encode(tmp_path / "2.ts", scene(width=144, height=96)[15:])
    (joined := tmp_path / "joined.ts").write_bytes(first.read_bytes() + second.read_bytes())
    pixels, times, _ = whole(joined)
    assert error(pixels, FRAMES) < 2
    assert times == pytest.approx(np.arange(30) / 25)
    assert np.array_equal(whole(Clip(joined, 0.8))[0], pixels[20:])


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts"])
def test_sound_that_comes_first_and_lasts_longer(tmp_path, name):
    path = encode(tmp_path / name, FRAMES, before=sound(3))
    pixels, _, end = whole(path)
    assert error(pixels, FRAMES) < 2
    assert end == pytest.approx(1.2) == video.probe(path).duration


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_a_cover_picture_is_not_the_video(tmp_path, name):
    def cover(container):
        stream = container.add_stream("mjpeg", 25, width=128, height=128, pix_fmt="yuvj420p")
        stream.disposition = av.stream.Disposition.attached_pic.value
        return stream.encode(av.VideoFrame.from_ndarray(np.zeros((128, 128), "u1"), "gray"))

    assert error(whole(encode(tmp_path / name, FRAMES, before=cover))[0], FRAMES) < 2


def test_a_photograph_is_turned_by_its_exif_tag(tmp_path):
    jpeg = cv2.imencode(".jpg", np.rot90(FRAMES[0]))[1].tobytes()
    exif = b"Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0"
    marker = b"\xff\xe1" + (len(exif) + 2).to_bytes(2)
    (tmp_path / "a.jpg").write_bytes(jpeg[:2] + marker + exif + jpeg[2:])
    assert error(video.read_picture(tmp_path / "a.jpg", "grey")[None], FRAMES[:1]) < 1


def test_written_video_keeps_its_colours_and_rate(tmp_path):
    rgb = np.stack([FRAMES, 255 - FRAMES, FRAMES // 2], axis=3)[:, :63, :95]
    video.write_video(tmp_path / "a.tmp", iter(rgb), 30000 / 1001)
    pixels, _, end = whole(tmp_path / "a.tmp", "colour")
    assert error(pixels[:, :63, :95], rgb) < 4
    assert end == pytest.approx(1.001)


@pytest.mark.parametrize(
    "name",
    [
        "awkward/ido_run_rawvideo.avi",
        "awkward/webcam_720p_15fps.mp4",
        "weizmann/videos/side/lena_side.avi",
    ],
)
def test_real_files_give_the_grey_of_pyav(data, name):
    with av.open(data / name) as container:
        frames = container.decode(video=0)
        for block in video.read(data / name, "grey"):
            for pixels, time in zip(block.pixels, block.times, strict=True):
                frame = next(frames)
                assert cv2.absdiff(pixels, frame.to_ndarray(format="gray")).max() <= 1
                assert time == pytest.approx(frame.time)
        assert next(frames, None) is None


@pytest.mark.skipif(not hasattr(os, "sched_getscheduler"), reason="Linux alone says")
def test_writing_av1_leaves_the_tests_at_their_usual_priority(tmp_path):
    encode(tmp_path / "a.mp4", scene(3), "libsvtav1")
    assert os.sched_getscheduler(0) != os.SCHED_FIFO
