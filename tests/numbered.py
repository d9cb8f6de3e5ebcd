"""Frames that show their own number, as eight dark or light stripes."""

from fractions import Fraction

import av
import numpy as np

_TICK = Fraction(1, 1000)


def numbered(number):
    bits = (number >> np.arange(8)) & 1
    stripes = np.repeat(40 + 170 * bits, 8) + np.arange(16)[:, None]  # A slope: it is no mask.
    return stripes.astype(np.uint8)


def number_in(row):
    return sum(int(row[8 * bit + 4] > 128) << bit for bit in range(8))


def write_numbered(path, times):
    """Browsers play none of these codecs."""
    codec = {".mkv": "ffv1", ".mp4": "mpeg4", ".ts": "mpeg2video"}[path.suffix]
    with av.open(path, "w") as container:
        stream = container.add_stream(codec, 25, width=64, height=16, pix_fmt="yuv420p")
        if codec != "mpeg2video":
            stream.codec_context.time_base = _TICK
        for number, time in enumerate(times):
            frame = av.VideoFrame.from_ndarray(numbered(number), "gray")
            frame.pts, frame.time_base = round(1000 * time), _TICK
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
