"""A video that workers decode in runs gives the frames that one reader gives."""

from fractions import Fraction

import av
import numpy as np
import pytest

from footage import FASTSTART, encode, scene
from logcov import Clip, video
from logcov.video import sharing
from logcov.video.blocks import Gap, Lens
from logcov.video.sources import opened

TIMES = {"steady": np.arange(200) * 40, "fast": np.arange(330) * 1000 // 60}
TIMES["uneven"] = np.random.default_rng(0).choice([14, 33, 50, 120], 200).cumsum()


def zoom(time, pixels, preparer):
    """Look closer during two stretches, which are far enough apart for a seek."""
    return preparer.closer((8, 4, 48, 32), pixels.size) if 0.5 < time % 4 < 1.2 else pixels


LENS = Lens(48 * 32, zoom)


@pytest.fixture(autouse=True)
def short_runs(monkeypatch):
    monkeypatch.setattr(sharing, "RUN_FRAMES", 33)


def in_turn(work, runs):
    yield from map(work, runs)


def written(path, stamps=TIMES["steady"], **options):
    muxer = FASTSTART if path.suffix == ".mp4" else None
    how = {"stamps": stamps, "tick": Fraction(1, 1000), "options": options, "muxer": muxer}
    return encode(path, scene(len(stamps)), rate=round(1000 / np.diff(stamps).mean()), **how)


def contents(blocks):
    found = []
    try:
        for _, b in blocks:
            found += (
                [b] if isinstance(b, Gap) else [(*b.times, b.end, b.passed, b.pixels.tobytes())]
            )
    except video.DamagedVideoError as error:
        found.append((error.cause, error.reached))
    return found


def assert_same(clip):
    with opened(clip) as reader:
        alone = contents(video.read_stretches(reader, [clip], "grey", [LENS]))
    with opened(clip) as reader:
        assert contents(sharing.read_shared(reader, clip, "grey", LENS, in_turn)) == alone
    return alone


@pytest.mark.parametrize(
    ("suffix", "times", "options"),
    [
        ("mp4", "steady", {}),
        ("mp4", "fast", {"g": "50"}),
        ("mkv", "uneven", {"g": "80"}),
        ("mp4", "steady", {"x264-params": "open-gop=1"}),
    ],
)
def test_the_same_frames(tmp_path, suffix, times, options):
    path = written(tmp_path / f"a.{suffix}", TIMES[times], **options)
    for clip in (Clip(path), Clip(path, 2.33, 5.1), Clip(path, 0.9, fps=20)):
        assert_same(clip)


@pytest.mark.parametrize(("times", "key"), [("steady", "20"), ("fast", "25")])
@pytest.mark.parametrize("spoilt", [[31], [60], [61, 140], [198]])
def test_the_same_losses(tmp_path, spoilt, times, key):
    path = written(tmp_path / "a.mp4", TIMES[times], g=key)
    data = bytearray(path.read_bytes())
    with av.open(path) as container:
        for packet in map(list(container.demux(video=0)).__getitem__, spoilt):
            data[packet.pos : packet.pos + packet.size] = b"\xff" * packet.size
    path.write_bytes(data)
    assert sum(isinstance(each, Gap) for each in assert_same(Clip(path))) == len(spoilt)
    assert_same(Clip(path, 2.7))


def test_the_same_cut(tmp_path):
    path = written(tmp_path / "a.mp4")
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4])
    cause, reached = assert_same(Clip(path))[-1]
    assert isinstance(cause, str)
    assert 4 < reached < 7


def test_what_a_seek_would_time_wrongly_or_reach_slowly_is_not_shared(tmp_path):
    bursts = np.r_[np.arange(60) * 40, 2400 + np.arange(140) // 4 * 160 + np.arange(140) % 4]
    one_key = written(tmp_path / "one.mp4", TIMES["fast"], g="1000")
    for path in (written(tmp_path / "bursts.mp4", bursts), written(tmp_path / "a.ts"), one_key):
        with opened(clip := Clip(path)) as reader:
            assert sharing.read_shared(reader, clip, "grey", LENS, in_turn) is None
