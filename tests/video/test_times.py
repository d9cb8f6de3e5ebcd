"""Times come from timestamps, and a stretch has exactly the frames of a full decode."""

import re
import warnings
from fractions import Fraction

import numpy as np
import pytest

from footage import encode, error, scene, whole
from logcov import Clip, LogcovError, video
from logcov.video.files.videos import VideoReader
from logcov.video.sources import opened

FRAMES = scene()
LONG = scene(130)
MILLISECOND = Fraction(1, 1000)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts"])
def test_a_variable_rate_that_starts_late(tmp_path, name):
    stamps = 7000 + np.cumsum(np.random.default_rng(0).choice([20, 33, 40, 500], 30))
    path = encode(tmp_path / name, FRAMES, stamps=stamps, tick=MILLISECOND)
    pixels, times, _ = whole(path)
    assert error(pixels, FRAMES) < 2
    assert times == pytest.approx((stamps - stamps[0]) / 1000)


def test_ntsc_does_not_drift_in_an_hour(tmp_path):
    numbers = np.r_[:15, 107_892 : 107_892 + 15]
    path = encode(tmp_path / "a.mp4", FRAMES, rate=Fraction(30000, 1001), stamps=numbers)
    assert whole(path)[1] == pytest.approx(numbers * 1001 / 30000, abs=1e-9)


@pytest.mark.parametrize(("name", "codec"), [("a.mkv", "libx264"), ("a.avi", "mjpeg")])
def test_timestamps_outrank_the_stated_rate(tmp_path, name, codec):
    path = encode(tmp_path / name, FRAMES, codec, "yuvj420p", rate=50, stamps=np.arange(30) * 5)
    assert whole(path)[1] == pytest.approx(np.arange(30) / 10)
    assert whole(Clip(path, fps=30))[1] == pytest.approx(np.arange(30) / 30)


@pytest.mark.parametrize("stated", [0, 10, 500])
def test_a_whole_avi_with_a_wrong_count_of_frames(tmp_path, stated):
    path = encode(tmp_path / "a.avi", FRAMES, "mjpeg", "yuvj420p")
    content = bytearray(path.read_bytes())
    for offset in (content.index(b"avih") + 24, content.index(b"strh") + 40):
        content[offset : offset + 4] = stated.to_bytes(4, "little")
    path.write_bytes(content)
    pixels, _, end = whole(path)
    assert error(pixels, FRAMES) < 2
    assert end == pytest.approx(1.2) == video.probe(path).duration


@pytest.mark.parametrize(
    ("name", "codec", "pix_fmt", "rate"),
    [("a.h264", "libx264", "yuv420p", 50), ("a.mjpeg", "mjpeg", "yuvj420p", 25)],
)
def test_fps_supplies_a_missing_clock(tmp_path, name, codec, pix_fmt, rate):
    path = encode(tmp_path / name, FRAMES, codec, pix_fmt, rate=50)
    assert whole(path)[1] == pytest.approx(np.arange(30) / rate)  # H.264 states its rate
    _, times, end = whole(Clip(path, fps=10))
    assert [*times, end] == pytest.approx(np.arange(31) / 10)
    assert video.probe(path).duration is None


def test_fps_replaces_a_clock_that_counts_frames(tmp_path):
    path = encode(tmp_path / "a.mkv", FRAMES, rate=1000)
    with pytest.warns(video.AssumedRateWarning, match="the 1000 frames a second that it claims"):
        assert whole(path)[1] == pytest.approx(np.arange(30) / 1000)
    assert video.rates_for([path, FRAMES], 10) == [10, 10]
    assert whole(Clip(path, fps=10))[1] == pytest.approx(np.arange(30) / 10)


def test_fps_times_a_gif_without_delays(tmp_path):
    path = encode(tmp_path / "a.gif", FRAMES, "gif", "gray")
    parts = path.read_bytes().split(b"\x21\xf9\x04")
    assert len(parts) == 31
    path.write_bytes(
        b"\x21\xf9\x04".join([parts[0], *(p[:1] + b"\0\0" + p[3:] for p in parts[1:])])
    )
    assert whole(path)[1] == pytest.approx(np.arange(30) / 25)
    assert whole(Clip(path, fps=50))[1] == pytest.approx(np.arange(30) / 50)


def test_a_frame_that_is_never_shown_is_dropped(tmp_path):
    stamps = np.array([0, 400, 800, 801, 1200])  # Matroska rounds the pair to one millisecond
    path = encode(
        tmp_path / "a.mkv", FRAMES[:5], "ffv1", "gray", stamps=stamps, tick=MILLISECOND / 10
    )
    pixels, times, _ = whole(path)
    assert np.array_equal(pixels, FRAMES[[0, 1, 2, 4]])
    assert times == pytest.approx([0, 0.04, 0.08, 0.12])


@pytest.mark.parametrize(
    ("name", "codec", "options"),
    [
        ("a.mp4", "libx264", {}),
        ("a.mp4", "libx264", {"x264-params": "open-gop=1:b-adapt=0"}),
        ("a.mkv", "libx265", {}),
        ("a.webm", "libvpx-vp9", {}),
        ("a.avi", "libx264", {}),
        ("a.avi", "mpeg4", {}),
        ("a.ts", "libx264", {}),
    ],
)
def test_a_stretch_between_key_frames(tmp_path, name, codec, options):
    path = encode(tmp_path / name, LONG, codec, options=options)
    everything = whole(path)[0]
    for first in (3, *range(57, 63), 79, 80, 111, 129):
        pixels, times, end = whole(Clip(path, first * 0.04, (first + 7) * 0.04))
        assert np.array_equal(pixels, everything[first : first + 7])
        assert [*times, end] == pytest.approx(np.arange(first, min(first + 8, 131)) / 25)


def stretches(clips):
    with video.sources.opened(clips[0]) as reader:
        return list(video.read_stretches(reader, clips, "grey"))


@pytest.mark.parametrize("on_disk", [False, True])
def test_stretches_that_overlap_and_differ_in_crop(tmp_path, on_disk):
    source = encode(tmp_path / "a.mkv", LONG, "ffv1", "gray") if on_disk else LONG
    clips = [Clip(source, 4), Clip(source, 0.5, 4.4, crop=(8, 4, 30, 20)), Clip(source, 1, 1.2)]
    blocks = stretches([clip.within((0, 0, 50, 60)) for clip in clips])
    expected = [LONG[100:, :60, :50], LONG[13:110, 4:24, 8:38], LONG[25:30, :60, :50]]
    for index, frames in enumerate(expected):
        assert np.array_equal(np.concatenate([b.pixels for i, b in blocks if i == index]), frames)
    order = [index for index, _ in blocks]
    assert order.index(2) < order.index(0)


def test_long_gaps_between_stretches_are_not_decoded(tmp_path, monkeypatch):
    path = encode(tmp_path / "a.mp4", LONG, rate=1)
    everything, decoded, pictures = whole(path)[0], [], VideoReader.pictures

    def counted(reader, start):
        for item in pictures(reader, start):
            decoded.append(item[0])
            yield item

    monkeypatch.setattr(VideoReader, "pictures", counted)
    (_, early), (_, late) = stretches([Clip(path, 2, 5), Clip(path, 104, 107)])
    assert np.array_equal(early.pixels, everything[2:5])
    assert np.array_equal(late.pixels, everything[104:107])
    assert decoded == [*range(6), *range(100, 108)]


@pytest.mark.parametrize("on_disk", [False, True])
def test_a_stretch_past_the_end(tmp_path, on_disk):
    source = encode(tmp_path / "a.mp4", FRAMES) if on_disk else FRAMES
    assert whole(Clip(source, 1, 99))[2] == pytest.approx(1.2)
    with pytest.raises(LogcovError, match=r"starts at 9 s, but the source ends at 1\.2 s"):
        whole(Clip(source, 9))


def test_threads_change_nothing(tmp_path):
    path = encode(tmp_path / "a.mp4", scene(12, 480, 320))
    for one, several in zip(whole(path, n_jobs=1), whole(path, n_jobs=3), strict=True):
        assert np.array_equal(one, several)


@pytest.mark.parametrize(
    ("name", "codec", "options", "uneven"),
    [
        ("a.avi", "mpeg4", {}, False),
        ("a.avi", "libx264", {}, False),
        ("a.mp4", "libx264", {"x264-params": "open-gop=1:b-adapt=0"}, True),
        ("a.mkv", "libx264", {}, True),
        ("a.ts", "libx264", {}, False),
    ],
)
def test_a_given_rate_outranks_the_timestamps(tmp_path, name, codec, options, uneven):
    stamps = np.cumsum(np.random.default_rng(0).integers(1, 4, 130)) if uneven else None
    path = encode(tmp_path / name, LONG, codec, rate=30, stamps=stamps, options=options)
    everything, times, end = whole(Clip(path, fps=10))
    assert np.array_equal(everything, whole(path)[0])
    assert [*times, end] == pytest.approx(np.arange(131) / 10)
    assert video.probe(Clip(path, fps=10)).duration == pytest.approx(13)
    for first in (3, 59, 60, 61, 111, 129):
        pixels, times, _ = whole(Clip(path, first / 10, (first + 7) / 10, fps=10))
        assert np.array_equal(pixels, everything[first : first + 7])
        assert times == pytest.approx(np.arange(first, min(first + 7, 130)) / 10)


def in_bursts(sizes, on_arrival, jitter, apart):
    """Return the milliseconds at which 130 frames, taken 40 apart, are stamped."""
    rng, stamps = np.random.default_rng(0), []
    while len(stamps) < 130:
        size = min(rng.choice(sizes), 130 - len(stamps))
        start = 40 * (len(stamps) + on_arrival * (size - 1)) + rng.integers(0, jitter + 1)
        stamps.extend(start + np.cumsum(rng.choice(apart, size)))
    return np.array(stamps)


@pytest.mark.parametrize("name", ["a.mkv", "a.mp4"])
@pytest.mark.parametrize(
    ("sizes", "on_arrival", "jitter", "apart"),
    [
        ([2], False, 0, [1]),
        ([3], False, 15, [1, 2, 5]),
        ([26], True, 30, [1]),
        ([1, 2, 3, 6], False, 5, [1]),
        ([1, 2, 3, 6], True, 5, [1]),
        ([1] * 20 + [8], True, 0, [1]),
    ],
)
def test_frames_stamped_in_bursts(tmp_path, name, sizes, on_arrival, jitter, apart):
    stamps = in_bursts(sizes, on_arrival, jitter, apart)
    path = encode(tmp_path / name, LONG, stamps=stamps, tick=MILLISECOND)
    everything, times, end = whole(path)
    assert [*times, end] == pytest.approx(np.arange(131) / 25, abs=0.012 + 0.0015 * jitter)
    for first in (57, 60, 79, 101):
        pixels, part, _ = whole(Clip(path, times[first], times[first + 5]))
        assert np.array_equal(pixels, everything[first : first + 5])
        assert np.array_equal(part, times[first : first + 5])


def test_a_burst_whose_frames_share_one_stamp(tmp_path):
    stamps = np.arange(30) // 3 * 1200 + np.arange(30) % 3
    path = encode(tmp_path / "a.mkv", FRAMES, "ffv1", "gray", stamps=stamps, tick=MILLISECOND / 10)
    assert whole(path)[1] == pytest.approx(np.arange(30) / 25)


@pytest.mark.parametrize(
    "steps",
    [
        np.random.default_rng(0).integers(2, 100, 130),
        np.random.default_rng(0).choice([5, 20, 40, 200], 130),
        np.r_[[33] * 30, [4] * 70, [33] * 30],
        np.r_[[4] * 60, 60_000, [4] * 69],
        np.tile([17] * 9 + [900], 13),
    ],
    ids=["any", "four rates", "slow motion", "fast and paused", "a screen"],
)
def test_a_rate_that_truly_varies_is_kept(tmp_path, steps):
    stamps = np.cumsum(steps) - steps[0]
    path = encode(tmp_path / "a.mkv", LONG, stamps=stamps, tick=MILLISECOND)
    assert whole(path)[1] == pytest.approx(stamps / 1000)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_the_end_of_a_variable_rate_with_b_frames(tmp_path, name):
    stamps = np.r_[:20, 20:50:3]
    assert whole(encode(tmp_path / name, FRAMES, stamps=stamps))[2] == pytest.approx(48 / 25)


def test_a_source_s_own_rate_is_known_beside_a_given_one(tmp_path):
    path = encode(tmp_path / "a.mkv", FRAMES, rate=50, stamps=np.arange(30) * 5)
    with opened(Clip(path, fps=30)) as video_file, opened(Clip(FRAMES, fps=30)) as array:
        assert (video_file.own_fps, array.own_fps) == (pytest.approx(10), None)


def test_an_assumed_rate_is_told_once(tmp_path):
    np.save(tmp_path / "a.npy", FRAMES)
    bare = encode(tmp_path / "a.mjpeg", FRAMES, "mjpeg", "yuvj420p")
    stating = [encode(tmp_path / name, FRAMES) for name in ("a.h264", "a.mp4")]
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for source in [FRAMES, Clip(bare, fps=10), *stating, tmp_path / "a.npy", bare] * 2:
            whole(source)
    assert len(caught) == 2
    for name, warning in zip(["a.npy", "a.mjpeg"], caught, strict=True):
        assert re.search(f"{name}: .*25 frames a second.*--fps", str(warning.message))


def test_one_rate_for_several_sources(tmp_path):
    one, other = (encode(tmp_path / name, FRAMES) for name in ("a.mp4", "b.mp4"))
    notes = []
    assert video.rates_for([one, other, Clip(FRAMES, fps=5)], 10, notes.append) == [10, 10, 5]
    assert video.rates_for([one, tmp_path / "missing"], 10, notes.append) == [10, 10]
    assert video.rates_for([one, FRAMES], None, notes.append) == [None, None]
    assert not notes
    assert video.rates_for([one, FRAMES, one], 10, notes.append) == [None, 10, None]
    assert len(notes) == 1 and "a.mp4 keeps its own times" in notes[0]
