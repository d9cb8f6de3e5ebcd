"""The one encoder: video that any browser or player shows, and stills."""

from collections.abc import Iterable
from fractions import Fraction
from itertools import chain, pairwise
from pathlib import Path
from typing import BinaryIO, Literal

import av
import numpy as np

from logcov.base.errors import LogcovError
from logcov.base.files import StrPath, whole
from logcov.video.frames import Pixels

# Each container's codec, pixel format and options. The qualities are judgements, and VP9's other
# options are for speed. A seek decodes at most `g` frames.
_CODECS = {
    "mp4": ("libx264", "yuv420p", {"crf": "20", "preset": "veryfast"}),
    "webm": (
        "libvpx-vp9",
        "yuv420p",
        {"crf": "34", "b": "0", "g": "100"}
        | {"deadline": "realtime", "cpu-used": "8", "lag-in-frames": "0"},
    ),
    "mjpeg": ("mjpeg", "yuvj420p", {"qmin": "6", "qmax": "6"}),
}


def write_video(path: StrPath, frames: Iterable[Pixels], fps: float) -> None:
    """Write RGB or grey frames as H.264 in MP4, whole, whatever the suffix."""
    try:
        with whole(path) as temporary:
            encode(temporary, "mp4", enumerate(frames), fps)
    except av.FFmpegError as error:
        raise LogcovError(f"{path}: cannot be written ({error.strerror})") from None


def encode(
    file: Path | BinaryIO,
    container: Literal["mp4", "webm", "mjpeg"],
    pictures: Iterable[tuple[int, Pixels]],
    rate: float = 1000,
) -> None:
    """Write each RGB or grey picture at its tick, of which there are `rate` in a second."""
    pictures = iter(pictures)
    if (first := next(pictures, None)) is None:
        raise LogcovError("there are no frames to write")
    codec, pixel_format, options = _CODECS[container]
    flags = {"movflags": "+faststart"} if container == "mp4" else {}
    # Given a name, FFmpeg writes by itself, and a full disk is a plain OSError.
    target = f"file:{file}" if isinstance(file, Path) else file
    with av.open(target, "w", container, container_options=flags) as output:
        stream = output.add_stream(codec, Fraction(rate).limit_denominator(1001), dict(options))
        assert isinstance(stream, av.VideoStream)
        stream.height, stream.width = _even(first[1]).shape[:2]
        stream.pix_fmt = pixel_format
        stream.codec_context.colorspace = 6  # BT.601, or players guess from the size.
        stream.codec_context.thread_count = 1  # The same bytes on any machine.
        for (tick, picture), (later, _) in pairwise(chain([first], pictures, [first])):
            frame = av.VideoFrame.from_ndarray(_even(picture), "rgb24")
            frame = frame.reformat(format=pixel_format, dst_colorspace="ITU601", threads=1)
            frame.pts = tick
            for packet in stream.encode(frame):
                # Unless a frame states how long it lasts, Chrome guesses, and seeks to a wrong one.
                if packet.pts == tick < later:
                    packet.duration = later - tick
                output.mux(packet)
        output.mux(stream.encode(None))


def _even(picture: Pixels) -> Pixels:
    """Return RGB with an odd edge repeated, as 4:2:0 chroma requires."""
    height, width = picture.shape[:2]
    rgb = picture if picture.ndim == 3 else np.dstack([picture] * 3)
    odd = height % 2 or width % 2
    return np.pad(rgb, ((0, height % 2), (0, width % 2), (0, 0)), "edge") if odd else rgb
