"""Small videos with known content, written in any format."""

import os
from contextlib import contextmanager
from fractions import Fraction

import av
import numpy as np

from logcov import video
from logcov.video.frames import Loss
from logcov.video.sources import opened

QUICK = {
    "libx264": {"crf": "12", "preset": "veryfast", "g": "20", "sc_threshold": "0"},
    "libx265": {
        "crf": "12",
        "preset": "ultrafast",
        "x265-params": "log-level=none:keyint=20:pools=none:frame-threads=1",
    },
    "libvpx-vp9": {"crf": "10", "b": "0", "cpu-used": "8", "deadline": "realtime", "g": "20"},
    "libsvtav1": {"crf": "10", "preset": "11", "g": "20", "svtav1-params": "lp=1"},
    "mjpeg": {"qmax": "2"},
    "mpeg4": {"qmax": "2", "bf": "2"},
    "mpeg2video": {"qmax": "2", "bf": "2"},
}
FASTSTART = {"movflags": "faststart"}


def scene(count=30, width=96, height=64):
    """Grey frames that differ from one another, and from each of their turns and mirror images."""
    t, y, x = np.ogrid[:count, :height, :width]
    x, y = (x + 0.5) / width, (y + 0.5) / height
    blob = np.exp(-((x - 0.5 - 0.35 * np.sin(t / 6)) ** 2 + (y - 0.3) ** 2) / 0.01)
    return (10 + 90 * x + 50 * y + 12 * np.sin(20 * x) * np.sin(15 * y) + 95 * blob).astype("u1")


def silhouettes(count=50):
    t, y, x = np.ogrid[:count, :64, :96]
    return np.hypot(x - 20 - t % 55, (y - 32) / 2) < 9 + 2 * np.sin(t / 3)


@contextmanager
def _usual_priority():
    """Run as root, SVT-AV1 makes its caller a real-time thread. All that the caller later starts
    would inherit that, and stall the machine (`enc_switch_to_real_time` in its source)."""
    try:
        yield
    finally:
        if hasattr(os, "sched_getscheduler") and os.sched_getscheduler(0) == os.SCHED_FIFO:
            os.sched_setscheduler(0, os.SCHED_OTHER, os.sched_param(0))


@_usual_priority()
def encode(
    path,
    frames,
    codec="libx264",
    pix_fmt="yuv420p",
    *,
    rate=25,
    stamps=None,
    tick=None,
    full_range=False,
    options=None,
    muxer=None,
    before=None,
    setup=None,
):
    """Write grey or RGB frames.

    `stamps` are in units of `tick` seconds. `before(container)` may add other streams, and returns
    their packets. `setup(stream)` may change the video stream.
    """
    with av.open(f"file:{path}", "w", container_options=muxer or {}) as container:
        others = before(container) if before else []
        stream = container.add_stream(codec, rate, QUICK.get(codec, {}) | (options or {}))
        stream.height, stream.width = frames[0].shape[:2]
        stream.pix_fmt, stream.codec_context.thread_count = pix_fmt, 1
        stream.codec_context.time_base = tick or 1 / Fraction(rate)
        full_range = full_range or not pix_fmt.startswith(("yu", "nv")) or "yuvj" in pix_fmt
        stream.codec_context.color_range = levels = 2 if full_range else 1
        if setup:
            setup(stream)
        container.mux(list(others))
        for index, pixels in enumerate(frames):
            if pixels.dtype == np.uint16:
                frame = av.VideoFrame.from_ndarray(pixels, "gray16le")
            else:
                rgb = np.dstack([pixels] * 3) if pixels.ndim == 2 else pixels
                frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(rgb), "rgb24")
            frame = frame.reformat(format=pix_fmt, dst_color_range=levels, threads=1)
            frame.pts = index if stamps is None else int(stamps[index])
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return path


def sound(seconds):
    """For `before`: a first stream of silence."""

    def add(container):
        stream = container.add_stream("aac", 8000, layout="mono")
        frame = av.AudioFrame.from_ndarray(np.zeros((1, 8000 * seconds), "f4"), "fltp", "mono")
        frame.sample_rate, frame.pts = 8000, 0
        return stream.encode(frame) + stream.encode(None)

    return add


def whole(source, mode="grey", **options):
    """Return the pixels, the times and the end of everything that `read` yields."""
    blocks = list(video.read(source, mode, **options))
    pixels, times = zip(*((block.pixels, block.times) for block in blocks), strict=True)
    return np.concatenate(pixels), np.concatenate(times), blocks[-1].end


def survey(source, threads=1):
    """Return the times and pixels of the pictures that can be trusted, the losses, and the end."""
    prepare, pictures, losses = video.Preparer("grey"), {}, []
    with opened(video.as_clip(source), threads) as reader:
        for time, picture in reader.pictures(0):
            if isinstance(picture, Loss):
                losses.append((round(time, 6), picture.cause))
            else:
                pictures[round(time, 6)] = prepare(picture)
        return pictures, losses, reader.end


def error(pixels, expected):
    """Return the worst frame's mean difference in grey levels."""
    assert pixels.shape == expected.shape
    return np.abs(pixels.astype(float) - expected).reshape(len(pixels), -1).mean(axis=1).max()
