"""RTSP, from GStreamer's server."""

import os
import signal
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

from logcov import LogcovError
from logcov.demo import draw_clip
from logcov.video.frames import Loss
from logcov.video.live import Feed, connection
from timelines.server import certificate, encoded, until_lost

SERVER = "/usr/bin/python3", "-I", Path(__file__).parents[1] / "timelines" / "rtsp_camera.py"
INSTALLED = any(Path("/usr/lib").glob("*/girepository-1.0/GstRtspServer-1.0.typelib"))
pytestmark = pytest.mark.skipif(
    not (INSTALLED or os.environ.get("CI")), reason="needs gir1.2-gst-rtsp-server-1.0"
)


@contextmanager
def camera(folder, seconds, *tls):
    video = folder / "video.mp4"
    video.write_bytes(encoded(draw_clip("walk", seconds=seconds, size=(64, 48)), "mp4"))
    with subprocess.Popen([*SERVER, video, *tls], stdout=subprocess.PIPE) as server:
        try:
            port = int(server.stdout.readline())
            yield f"rtsp{'s' * len(tls)}://admin:hunter2@127.0.0.1:{port}/live", server
        finally:
            server.kill()


def test_an_encrypted_camera_is_read_once_it_is_trusted(tmp_path, steady_clock):
    own = certificate(tmp_path / "own.pem")
    with camera(tmp_path, 1.2, own) as (url, _):
        with pytest.raises(LogcovError, match="--trust"):
            until_lost(Feed(url, print))
        with pytest.raises(LogcovError, match="401"):
            until_lost(Feed(url.replace("hunter2", "wrong"), print, trust=own))
        times = until_lost(Feed(url, print, trust=own))
    assert len(times) >= 27
    assert np.median(np.diff(times)) == pytest.approx(1 / 25, abs=1e-3)


@pytest.mark.slow
def test_a_frozen_camera_is_noticed_in_time_and_the_clock_keeps_up(tmp_path):
    lags, silences, since_loss = [], [], 0
    with camera(tmp_path, 20) as (url, server):
        feed = Feed(url, print)
        for shown, picture in feed:
            since_loss += 1
            if since_loss == 50:
                lags.append(time.monotonic() - shown)
                server.send_signal(signal.SIGSTOP)
                frozen = time.monotonic()
                if len(lags) == 4:
                    feed.stop()
            if isinstance(picture, Loss):
                silences.append(time.monotonic() - frozen)
                server.send_signal(signal.SIGCONT)
                since_loss = 0
    print(silences, np.subtract(lags, lags[0]))
    assert silences == pytest.approx([connection.SILENCE] * 3, abs=1)
    assert np.ptp(lags) < 0.6
