"""Cut, damaged and disguised files are refused by name, never read as short ones."""

import os
import pickle
import socket
from pathlib import Path

import av
import cv2
import numpy as np
import pytest

from footage import FASTSTART, encode, scene, sound, survey, whole
from logcov import Clip, LogcovError, video

FRAMES = scene(75) + np.random.default_rng(0).integers(0, 6, (75, 64, 96), "u1")
FILES = {
    "h264.mp4": {"muxer": FASTSTART},
    "fragments.mp4": {"muxer": {"movflags": "frag_keyframe+empty_moov"}},
    "h264.mkv": {},
    "sound.mkv": {"before": sound(3)},
    "h264.ts": {},
    "h264.m2ts": {},
    "hevc.mp4": {"codec": "libx265", "muxer": FASTSTART},
    "live.webm": {"codec": "libvpx-vp9", "muxer": {"live": "1"}},
    "mjpeg.avi": {"codec": "mjpeg", "pix_fmt": "yuvj420p"},
    "raw.avi": {"codec": "rawvideo", "pix_fmt": "gray"},
    "a.gif": {"codec": "gif", "pix_fmt": "gray"},
    "a.y4m": {"codec": "rawvideo"},
    "a.ogv": {"codec": "libvpx"},
    "a.flv": {},
}


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    return {name: encode(folder / name, FRAMES, **options) for name, options in FILES.items()}


def places(path):
    """Return the position and the size of each frame's data."""
    with av.open(path) as container:
        return [(packet.pos, packet.size) for packet in container.demux(video=0) if packet.size]


def refusal(path, **options):
    with pytest.raises(video.DamagedVideoError, match=path.name) as caught:
        whole(path, **options)
    assert f"after {caught.value.reached:.2f} s" in str(caught.value)
    return caught.value


@pytest.mark.parametrize("name", FILES)
def test_a_cut_inside_a_frame(files, tmp_path, name):
    assert len(whole(files[name])[0]) == 75
    content = files[name].read_bytes()
    (tmp_path / name).write_bytes(content[: len(content) * 6 // 10 + 1])
    assert 0.8 < refusal(tmp_path / name).reached < 2.2


@pytest.mark.parametrize("name", ["h264.mp4", "h264.mkv", "sound.mkv", "mjpeg.avi", "raw.avi"])
@pytest.mark.parametrize("kept", [40, 74])
def test_a_cut_between_frames(files, tmp_path, name, kept):
    position, size = places(files[name])[kept - 1]
    (tmp_path / name).write_bytes(files[name].read_bytes()[: position + size + 4 * ("mkv" in name)])
    assert refusal(tmp_path / name).reached == pytest.approx(kept / 25, abs=0.17)


@pytest.mark.parametrize("name", [name for name in FILES if name[:2] != "a."])
def test_a_hole_in_the_middle(files, tmp_path, name):
    content, frames = bytearray(files[name].read_bytes()), places(files[name])
    start, end = frames[30][0] - 8, frames[40][0] - 8
    content[start:end] = bytes(end - start)
    (tmp_path / name).write_bytes(content)
    assert 0.9 < refusal(tmp_path / name).reached < 1.4
    if name != "fragments.mp4":  # FFmpeg finds no fragment after one whose header is lost
        assert_goes_on(tmp_path / name, files[name], 30, 41 if "avi" in name else 60)
        assert_goes_on(Clip(tmp_path / name, fps=10), Clip(files[name], fps=10), 30, 60)


def spoil(source, path, number, start=False):
    """Copy a video with the end or the start of one frame's data lost. The container is intact."""
    with av.open(source) as old, av.open(path, "w") as new:
        stream = new.add_stream_from_template(old.streams.video[0], opaque=True)
        for index, packet in enumerate(each for each in old.demux(video=0) if each.size):
            if index == number:
                data = np.frombuffer(packet, "u1").copy()
                data[slice(1, 8) if start else slice(-min(len(data) // 2, 300), None)] = 0
                packet.update(data)
            packet.stream = stream
            new.mux(packet)
    return path


def outline(path, threads=1):
    pictures, losses, end = survey(path, threads)
    return list(pictures), losses, end


def assert_goes_on(spoilt, clean, lost, back, threads=1):
    """Frame `lost` is spoilt. All that is read is exact, and from `back` on all is read."""
    expected, _, end = survey(clean)
    times = list(expected)
    pictures, losses, found_end = survey(spoilt, threads)
    assert all(np.array_equal(pixels, expected[time]) for time, pixels in pictures.items())
    missing = [number for number, time in enumerate(times) if time not in pictures]
    assert lost - 6 <= missing[0] <= lost + 3 and missing[-1] < back
    assert losses[0][0] == pytest.approx(times[missing[0]])
    assert found_end == pytest.approx(end)


@pytest.mark.parametrize(
    ("name", "codec", "pix_fmt"),
    [
        ("a.avi", "mjpeg", "yuvj420p"),
        ("a.mov", "png", "gray"),
        ("a.mkv", "ffv1", "gray"),
        *((f"a.{suffix}", "libx264", "yuv420p") for suffix in ("mp4", "mkv", "avi", "ts", "flv")),
        ("a.mp4", "libx265", "yuv420p"),
        ("a.avi", "mpeg4", "yuv420p"),
        ("a.ts", "mpeg2video", "yuv420p"),
        ("a.webm", "libvpx-vp9", "yuv420p"),
        ("a.mp4", "libsvtav1", "yuv420p"),
    ],
)
def test_one_spoilt_frame_costs_only_the_frames_that_need_it(tmp_path, name, codec, pix_fmt):
    options = {"level": "3", "slicecrc": "1", "g": "1"} if codec == "ffv1" else {"g": "20"}
    clean = encode(tmp_path / name, FRAMES, codec, pix_fmt, options=options)
    alone = codec in ("mjpeg", "png", "ffv1")
    for lost, back in [(0, 22), (21, 43), (40, 64), (74, 75)]:
        # In these, wrong bytes after the header may well decode to some picture.
        path = spoil(
            clean, tmp_path / f"b-{name}", lost, codec in ("libx265", "libvpx-vp9", "libsvtav1")
        )
        assert_goes_on(path, clean, lost, lost + 1 if alone else back)


@pytest.mark.parametrize("lost", [0, 21])
def test_a_bare_stream_keeps_count_over_a_loss(tmp_path, lost):
    clean = encode(tmp_path / "a.m2v", FRAMES, "mpeg2video", options={"g": "20"})
    content, (position, size) = bytearray(clean.read_bytes()), places(clean)[lost]
    content[position + size // 2 : position + size] = b"\xff" * (size - size // 2)
    (tmp_path / "b.m2v").write_bytes(content)
    assert_goes_on(tmp_path / "b.m2v", clean, lost, lost + 22)


@pytest.mark.parametrize("lost", [0, 1, 3, 8, 9, 10, 22])
def test_threads_lose_the_same_frames(tmp_path, lost):
    frames = scene(24, 480, 320) + np.random.default_rng(0).integers(0, 6, (24, 320, 480), "u1")
    clean = encode(tmp_path / "a.mp4", frames, options={"g": "5", "crf": "20"})
    path = spoil(clean, tmp_path / "b.mp4", lost)
    assert_goes_on(path, clean, lost, lost // 5 * 5 + 5, threads=4)
    assert outline(path, threads=4) == outline(path)


@pytest.mark.parametrize(("name", "count"), [("a.mp4", 6), ("a.ts", 30), ("a.avi", 12)])
def test_a_quick_thread_does_not_pass_a_slow_spoilt_frame(tmp_path, name, count):
    frames = np.full((count, 320, 400), 90, "u1")  # These take no time to decode.
    frames[:5] = np.random.default_rng(0).integers(0, 256, frames[:5].shape)
    clean = encode(tmp_path / name, frames, options={"g": "5", "crf": "25"})
    path = spoil(clean, tmp_path / f"b-{name}", 4)
    assert outline(clean, 8) == outline(clean)
    assert (alone := outline(path))[1]
    assert [outline(path, threads) for threads in (2, 4, 8)] == [alone] * 3


@pytest.mark.parametrize("codec", ["libx264", "libx265", "libvpx-vp9", "mpeg4", "mpeg2video"])
def test_a_piece_that_starts_between_key_frames(tmp_path, codec):
    clean = encode(tmp_path / "a.mkv", FRAMES, codec, options={"g": "20"})
    with av.open(clean) as old, av.open(tmp_path / "piece.mkv", "w") as new:
        stream = new.add_stream_from_template(old.streams.video[0])
        packets = [each for each in old.demux(video=0) if each.size][7:]
        first = round(next(each.pts for each in packets if each.is_keyframe) / 40)
        for packet in packets:
            packet.stream = stream
            new.mux(packet)
    pixels, times, _ = whole(tmp_path / "piece.mkv")
    assert np.array_equal(pixels, whole(clean)[0][first:])
    assert times == pytest.approx(np.arange(75 - first) / 25)


@pytest.mark.parametrize("lost", [3_000, 10_000, 30_000])
def test_bytes_lost_from_the_middle_of_a_gif(files, tmp_path, lost):
    content, path = files["a.gif"].read_bytes(), tmp_path / "a.gif"
    path.write_bytes(content[: len(content) // 2] + content[len(content) // 2 + lost :])
    assert refusal(path).reached == pytest.approx(1.46, abs=0.1)


def test_a_gif_may_have_bytes_after_its_end(files, tmp_path):
    (tmp_path / "a.gif").write_bytes(files["a.gif"].read_bytes() + bytes(100))
    assert len(whole(tmp_path / "a.gif")[0]) == 75


def test_lost_transport_packets(files, tmp_path):
    content, frames = files["h264.ts"].read_bytes(), places(files["h264.ts"])
    (tmp_path / "a.ts").write_bytes(content[: frames[30][0]] + content[frames[31][0] :])
    assert refusal(tmp_path / "a.ts").cause == "part of the data is missing"
    assert_goes_on(tmp_path / "a.ts", files["h264.ts"], 30, 40)


def test_a_transport_stream_may_start_between_key_frames(files, tmp_path):
    content = files["h264.ts"].read_bytes()
    (tmp_path / "a.ts").write_bytes(content[places(files["h264.ts"])[7][0] :])
    assert np.array_equal(whole(tmp_path / "a.ts")[0], whole(files["h264.ts"])[0][20:])


@pytest.mark.parametrize("n_jobs", [1, 4])
def test_damage_in_the_frames_that_threads_hold_back(tmp_path, n_jobs):
    path = encode(tmp_path / "a.mp4", scene(12, 480, 320), options={"bf": "0"})
    content, (position, _) = bytearray(path.read_bytes()), places(path)[-1]
    content[position : position + 4] = b"\x7f\xff\xff\xff"
    path.write_bytes(content)
    assert refusal(path, n_jobs=n_jobs).reached == pytest.approx(0.44)


def test_the_frames_before_a_cut_are_kept(files, tmp_path):
    path, source = tmp_path / "a.avi", files["raw.avi"]
    path.write_bytes(source.read_bytes()[: places(source)[50][0] + 100])
    blocks = []
    with pytest.raises(video.DamagedVideoError) as caught:
        blocks.extend(video.read(path, "grey"))
    assert np.array_equal(np.concatenate([block.pixels for block in blocks]), FRAMES[:50])
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)
    assert np.array_equal(whole(Clip(path, end=1))[0], FRAMES[:25])
    assert video.probe(path).duration == 3
    with pytest.raises(video.DamagedVideoError):
        whole(Clip(path, 2.5))


@pytest.mark.parametrize("suffix", [".png", ".jpg"])
def test_a_cut_picture_in_a_folder(tmp_path, suffix):
    for index, frame in enumerate(FRAMES[:9]):
        content = cv2.imencode(suffix, frame)[1].tobytes()
        (tmp_path / f"{index}{suffix}").write_bytes(content[: 900 if index == 5 else None])
    found = refusal(tmp_path)
    assert (found.reached, found.cause[:5]) == (0.2, f"5{suffix}")
    (tmp_path / f"0{suffix}").write_bytes(b"")
    pictures, losses, end = survey(Clip(tmp_path, fps=1))
    assert (list(pictures), [time for time, _ in losses], end) == ([1, 2, 3, 4, 6, 7, 8], [0, 5], 9)


def test_files_that_are_no_videos(tmp_path):
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "notes.txt").write_text("walk, run\n" * 500)
    content = encode(tmp_path / "headless.mp4", FRAMES[:9]).read_bytes()
    (tmp_path / "headless.mp4").write_bytes(content[: len(content) // 2])
    with av.open(tmp_path / "sound.mp4", "w") as container:
        container.mux(sound(1)(container))
    (tmp_path / "folder").mkdir()
    os.mkfifo(tmp_path / "pipe")
    causes = {
        "missing.mp4": "no such file",
        "empty.mp4": "empty",
        "notes.txt": "not a video",
        "headless.mp4": "cut or damaged",
        "sound.mp4": "no video",
        "folder": "no frames",
        "pipe": "not an ordinary file",
    }
    for name, cause in causes.items():
        with pytest.raises(LogcovError, match=f"{name}: .*{cause}"):
            video.probe(tmp_path / name)


@pytest.mark.parametrize("size", ["W20000 H16", "W10000 H10000"])
def test_frames_past_the_limit(tmp_path, size):
    (tmp_path / "a.y4m").write_bytes(f"YUV4MPEG2 {size} F25:1 Cmono\nFRAME\n".encode() + bytes(999))
    with pytest.raises(LogcovError, match="past the limit"):
        video.probe(tmp_path / "a.y4m")


def test_a_picture_past_the_limit(tmp_path):
    (tmp_path / "a.pgm").write_bytes(b"P5 9000 9000 255\n" + bytes(999))
    with pytest.raises(LogcovError, match="past the limit"):
        video.probe(tmp_path / "a.pgm")


@pytest.mark.parametrize(
    "name", ["a b.mp4", "12:30.mp4", "concat:a|b.mp4", "%03d.mp4", "步行 é.mp4"]
)
def test_a_local_name_is_only_a_name(files, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    Path(name).write_bytes(files["h264.mp4"].read_bytes())
    assert len(whole(name)[0]) == 75


@pytest.mark.parametrize("suffix", [".png", ".jpg"])
def test_a_picture_s_name_is_no_pattern(tmp_path, suffix):
    for name, level in (("%d", 200), ("1", 10)):
        content = cv2.imencode(suffix, np.full((8, 8), level, "u1"))[1].tobytes()
        (tmp_path / f"{name}{suffix}").write_bytes(content)
    assert (video.read_picture(tmp_path / f"%d{suffix}", "grey") == 200).all()


@pytest.mark.parametrize("suffix", [".mp4", ".m3u8"])
def test_a_playlist_opens_nothing(files, tmp_path, suffix):
    (tmp_path / "other.ts").write_bytes(files["h264.ts"].read_bytes())
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"http://127.0.0.1:{server.getsockname()[1]}/a.ts"
        for target in (address, "other.ts"):
            for text in (
                f"#EXTM3U\n#EXT-X-TARGETDURATION:3\n#EXTINF:3,\n{target}\n#EXT-X-ENDLIST\n",
                f"ffconcat version 1.0\nfile '{target}'\n",
            ):
                (path := tmp_path / f"list{suffix}").write_text(text)
                with pytest.raises(LogcovError, match="not a video"):
                    whole(path)
        with pytest.raises(LogcovError, match="no such file"):
            whole(address)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
