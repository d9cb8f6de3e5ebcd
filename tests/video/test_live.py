import os
import sys
import time
from itertools import pairwise
from threading import Thread

import av
import numpy as np
import pytest

from logcov import LogcovError
from logcov.demo import draw_clip
from logcov.video.frames import Loss
from logcov.video.live import Feed, connection
from logcov.video.live.address import Address
from logcov.video.live.connection import Connection, wall_time
from logcov.video.live.feed import LATE
from timelines.clock import now
from timelines.server import camera, encoded, paced, packets_of, until_lost

pytestmark = pytest.mark.usefixtures("steady_clock")


@pytest.fixture(scope="module")
def frames():
    return draw_clip("walk", seconds=8, size=(64, 48))


class SlowMachine:
    """A clock that moves only as work is done, with the next packet always overdue."""

    def __init__(self, monkeypatch, each_packet):
        self.now, packets = 0.0, Connection.__iter__

        def overdue(link):
            for item in packets(link):
                self.now, link.waited = self.now + each_packet(item), False
                yield item

        monkeypatch.setattr("logcov.video.live.feed.wall_time", lambda: self.now)
        monkeypatch.setattr(Connection, "__iter__", overdue)


def piped(tmp_path, data, say=print, **options):
    os.mkfifo(pipe := tmp_path / "pipe")
    Thread(target=pipe.write_bytes, args=(data,), daemon=True).start()
    return Feed(str(pipe), say, **options)


def test_the_real_clock_counts_seconds():
    outer, start = time.monotonic(), wall_time()
    time.sleep(0.02)
    assert 0.019 < wall_time() - start < time.monotonic() - outer + 0.001


def test_a_slow_reader_loses_frames_and_stays_close(monkeypatch, tmp_path, frames):
    machine, said = SlowMachine(monkeypatch, lambda packet: 0), []
    feed, lateness = piped(tmp_path, encoded(frames), said.append), []
    for shown, _ in feed:
        lateness.append(machine.now - shown)
        machine.now += 0.1
    assert max(lateness) <= LATE + 1e-9
    assert len(lateness) == pytest.approx((8 + LATE) / 0.1, abs=2)
    assert feed.dropped == len(frames) - len(lateness)
    assert "cannot keep up" in said[0]
    assert f"dropped {feed.dropped} frames in all" in said[-1]


def test_a_long_stall_skips_to_a_key_frame_with_the_right_time(monkeypatch, tmp_path, frames):
    machine = SlowMachine(monkeypatch, lambda packet: 0)
    seen = {}
    for shown, picture in piped(tmp_path, encoded(frames)):
        seen[round(shown * 25)] = picture.data.to_ndarray(format="rgb24")
        machine.now += 6.02 if len(seen) == 10 else 0
    assert list(seen) == [*range(10), *range(126, 200)]
    for index, pixels in seen.items():
        assert np.abs(pixels.astype(int) - frames[index]).mean() < 4


def test_a_silent_camera_counts_as_lost(monkeypatch, frames):
    monkeypatch.setattr(connection, "SILENCE", 0.5)
    with camera([encoded(frames), 600]) as url:
        assert len(until_lost(Feed(url, print))) >= len(frames) - 2


def test_motion_jpeg_is_timed_by_its_arrival_or_by_fps(frames):
    parts = [encoded([frame], "mjpeg", "mjpeg") for frame in frames[:30]]
    header = b"--x\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n"
    parts = [header % len(part) + part + b"\r\n" for part in parts]
    with camera(parts, [*parts[:25], 2.0, *parts[25:]]) as url:
        assert until_lost(Feed(url, print, fps=10)) == pytest.approx(np.arange(30) / 10)
        times = until_lost(Feed(url, print))
    assert np.argmax([later - shown for shown, later in pairwise(times)]) == 24


def test_a_stream_joined_between_key_frames_starts_at_the_next(tmp_path, frames):
    data = encoded(frames)
    times = until_lost(piped(tmp_path, data[len(data) // 376 * 188 :]))
    assert 50 < len(times) < 150
    assert times == pytest.approx(np.arange(len(times)) / 25)


def test_a_playlist_in_a_pipe_opens_no_address(tmp_path, frames):
    with camera([encoded(frames)]) as url:
        playlist = f"#EXTM3U\n#EXT-X-TARGETDURATION:8\n#EXTINF:8,\n{url}.ts\n#EXT-X-ENDLIST\n"
        with pytest.raises(LogcovError, match="cannot be read"):
            until_lost(piped(tmp_path, playlist.encode()))
        assert len(until_lost(Feed(url, print))) == len(frames)  # Its one answer was still there.


@pytest.mark.parametrize(
    ("system", "source", "location", "format"),
    [
        ("linux", "2", "/dev/video2", "v4l2"),
        ("darwin", "0", "0", "avfoundation"),
        ("win32", "video=USB Camera", "video=USB Camera", "dshow"),
    ],
)
def test_cameras_are_named_as_each_system_names_them(monkeypatch, system, source, location, format):
    monkeypatch.setattr(sys, "platform", system)
    address = Address(source)
    assert (address.kind, address.location, address.format) == ("camera", location, format)


def returns(feed, count):
    """Return the first time after each loss, and the times at which a loss began."""
    backs, losses = [], []
    for shown, picture in feed:
        if isinstance(picture, Loss):
            losses.append(shown)
        elif len(backs) < len(losses):
            backs.append(shown)
        if len(backs) == count:
            feed.stop()
    return backs, losses


@pytest.mark.parametrize(
    "outages",
    [
        ["silent"],
        pytest.param(["silent", "closed", "silent", "late", "silent"], marks=pytest.mark.slow),
    ],
)
def test_the_clock_follows_the_wall_across_outages(monkeypatch, frames, outages):
    monkeypatch.setattr(connection, "SILENCE", 1.5)
    began, ending = [], {"silent": [600], "closed": [], "late": [1.3]}

    def answer(outage):
        began.append(now())
        yield from paced(packets_of(frames[:30]))
        yield from ending[outage]

    with camera(*map(answer, [*outages, "silent"])) as url:
        backs, losses = returns(Feed(url, print), len(outages))
    assert backs == pytest.approx(np.array(began[1:]) - began[0], abs=0.6)
    assert np.subtract(losses, [0, *backs[:-1]]) == pytest.approx(1.2, abs=0.1)


@pytest.mark.parametrize(("kept_back", "gaps"), [(0, [1.5]), (38, [])])
def test_a_pause_is_lost_time_unless_the_source_makes_up_for_it(frames, kept_back, gaps):
    parts = packets_of(frames)
    rest = [*parts[30 : 30 + kept_back], *parts[30 + kept_back :][:5]]
    with camera([*parts[:30], 1.5, *rest]) as url:
        steps = np.diff([t for t, p in until_ended(Feed(url, print, give_up=0)) if p])
    assert steps[steps > 0.05] == pytest.approx(gaps, abs=0.5)


def until_ended(feed):
    """Yield each time with its picture, or with None for a loss."""
    with pytest.raises(LogcovError, match="no signal for"):
        for shown, picture in feed:
            yield shown, None if isinstance(picture, Loss) else picture


def test_a_given_rate_overrides_timestamps(tmp_path, frames):
    times = until_lost(piped(tmp_path, encoded(frames[:30]), fps=10))
    assert times == pytest.approx(np.arange(30) / 10)


@pytest.mark.parametrize(
    ("format", "codec", "fps", "assumed"),
    [
        ("mjpeg", "mjpeg", None, 1),
        ("mjpeg", "mjpeg", 25, 0),
        ("h264", "libx264", None, 0),
        ("image2pipe", "png", None, 1),
    ],
)
def test_an_assumed_rate_is_said(tmp_path, frames, format, codec, fps, assumed):
    said = []
    feed = piped(tmp_path, encoded(frames[:30], format, codec), said.append, fps=fps)
    assert until_lost(feed) == pytest.approx(np.arange(30) / 25)
    assert ["25 frames a second" in text and "--fps" in text for text in said] == [True] * assumed


@pytest.mark.parametrize("fps", [None, 25])
@pytest.mark.parametrize("codec", ["libx264", "mpeg2video", "mpeg4"])
@pytest.mark.parametrize("damage", ["lost", "garbled"])
def test_damage_is_a_loss_and_no_spoilt_picture_is_given(tmp_path, codec, damage, fps):
    texture = np.random.default_rng(0).integers(0, 255, (48, 64, 3), dtype=np.uint8)
    data = encoded([np.roll(texture, shift, axis=1) for shift in range(60)], codec=codec)
    (tmp_path / "whole.ts").write_bytes(data)
    with av.open(tmp_path / "whole.ts") as container:
        packets = [(packet.pos, packet.decode()) for packet in container.demux()]
    whole = [frame.to_ndarray() for _, decoded in packets for frame in decoded]
    at = packets[24][0] + 2 * 188
    filling = data[at : at + 4] + bytes(184) if damage == "garbled" else b""
    items = list(piped(tmp_path, data[:at] + filling + data[at + 188 :], fps=fps))
    assert sum(isinstance(picture, Loss) for _, picture in items) == 1
    assert len(items) > 40
    assert items[-1][0] == pytest.approx(59 / 25)
    for shown, picture in items:
        if not isinstance(picture, Loss):
            assert np.array_equal(picture.data.to_ndarray(), whole[round(shown * 25)])
