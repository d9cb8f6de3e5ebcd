"""What makes reading quick must change nothing: skipped frames, rough decoding, a second thread."""

import threading
from fractions import Fraction

import av
import numpy as np
import pytest

from footage import FASTSTART, encode, scene
from logcov import Clip, video
from logcov.video.blocks import Gap, Lens
from logcov.video.files.timetable import FileClock
from logcov.video.frames import Skipped
from logcov.video.sources import opened
from logcov.video.thinning import SHORTEST_INTERVAL

THINNED = Lens(zoom=lambda time, pixels, preparer: pixels)
LARGE = {"width": 416, "height": 304}
PYRAMID = {"bf": "3", "b_strategy": "0", "g": "24", "preset": "superfast"}
STEADY = np.arange(75) * 1000 / 60
STAMPS = {
    "steady": STEADY,
    "faster": STEADY / 2,
    "uneven": np.random.default_rng(0).choice([13, 17, 21, 40], 75).cumsum(),
    "bursts": np.arange(75) // 3 * 50 + np.arange(75) % 3,
}


def fast(path, stamps=STEADY, options=None, **size):
    frames, how = scene(len(stamps), **size), PYRAMID | (options or {})
    muxer = FASTSTART if path.suffix == ".mp4" else None
    encode(path, frames, rate=60, stamps=stamps, tick=Fraction(1, 1000), options=how, muxer=muxer)
    return path


def seen(clip, lens=THINNED, threads=1, rough=False):
    """Return each frame's time and pixels, the gaps, the count of all frames, and the end."""
    with opened(clip, threads, rough) as reader:
        found = [b for _, b in video.read_stretches(reader, [clip], "grey", [lens], threads > 1)]
    blocks = [block for block in found if not isinstance(block, Gap)]
    frames = {t: p.tobytes() for b in blocks for t, p in zip(b.times, b.pixels, strict=True)}
    gaps = [block for block in found if isinstance(block, Gap)]
    return frames, gaps, sum(len(b.times) + b.passed for b in blocks), found[-1].end


def every_so_often(frames):
    kept = [min(frames)]
    for time in frames:
        kept += [time] * bool(time - kept[-1] >= SHORTEST_INTERVAL)
    return {time: frames[time] for time in kept}


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "ts"])
@pytest.mark.parametrize("stamps", STAMPS)
def test_skipping_leaves_the_frames_that_thinning_would(tmp_path, suffix, stamps):
    path = fast(tmp_path / f"fast.{suffix}", STAMPS[stamps])
    for clip in (Clip(path), Clip(path, 0.21, 0.55), Clip(path, 0.23), Clip(path, fps=50)):
        frames, *rest = seen(clip, Lens())
        assert seen(clip) == (every_so_often(frames), *rest)


@pytest.mark.parametrize("options", [{}, {"x264-params": "open-gop=1"}])
def test_threads_skip_the_same_frames_after_a_seek(tmp_path, options):
    clip = Clip(fast(tmp_path / "fast.mp4", np.arange(170) * 1000 / 60, options, **LARGE), 2.19)
    frames, *rest = seen(clip, Lens())
    assert seen(clip, threads=3) == (every_so_often(frames), *rest)


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "ts"])
def test_half_of_the_frames_are_never_decoded(tmp_path, suffix):
    with opened(Clip(fast(tmp_path / f"fast.{suffix}"))) as reader:
        skipped = [isinstance(frame, Skipped) for _, frame in reader.frames(0, thinned=True)]
    assert len(skipped) == 75
    assert sum(skipped) > 28


@pytest.mark.parametrize("intact", [0, 5])  # nothing, or the length and the kind
@pytest.mark.parametrize("options", [{}, {"bf": "0"}])
def test_damage_among_skipped_frames_is_noticed(tmp_path, monkeypatch, intact, options):
    path = fast(tmp_path / "fast.mp4", options=options)
    with av.open(path) as container:
        spoilt = list(container.demux(video=0))[29]  # a P-frame
    data = bytearray(path.read_bytes())
    data[spoilt.pos + intact : spoilt.pos + spoilt.size] = b"\x01" * (spoilt.size - intact)
    path.write_bytes(data)
    frames, (gap,), _, end = seen(Clip(path))
    monkeypatch.setattr(FileClock, "foresight", lambda self: None)
    expected, (its,), _, its_end = seen(Clip(path))
    assert (gap.start, gap.end, end) == (pytest.approx(its.start, abs=0.1), its.end, its_end)
    assert frames.items() <= expected.items()
    assert [t for t in frames if t >= gap.end] == [t for t in expected if t >= gap.end]


def test_rough_frames_are_close_and_the_same_in_any_stretch(tmp_path):
    path = tmp_path / "large.mp4"
    encode(path, scene(70, **LARGE), options=PYRAMID | {"crf": "30"})
    exact, rough = (seen(Clip(path), Lens(), rough=each)[0] for each in (False, True))
    errors = [
        np.abs(np.frombuffer(exact[t], "u1") - 1.0 * np.frombuffer(rough[t], "u1")) for t in exact
    ]
    assert 0 < np.mean(errors) < 0.5
    assert not any(error.any() for error in errors[:68:4])  # No error builds up in the P-frames.
    assert seen(Clip(path, 2.3), Lens(), 2, rough=True)[0].items() < rough.items()


def test_reading_ahead_stops_with_its_caller_and_raises_in_turn(tmp_path):
    path = fast(tmp_path / "fast.mp4", np.arange(300) * 40)
    before, clip = set(threading.enumerate()), Clip(path)
    with opened(clip) as reader:
        blocks = video.read_stretches(reader, [clip], "grey", ahead=True)
        next(blocks)
        blocks.close()
        assert set(threading.enumerate()) <= before  # Those of earlier tests may end meanwhile.
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    ends = {False: [], True: []}
    for ahead, found in ends.items():
        with pytest.raises(video.DamagedVideoError), opened(clip) as reader:
            found.extend(
                b.end for _, b in video.read_stretches(reader, [clip], "grey", None, ahead)
            )
    assert ends[True] == ends[False] != []
