"""Small copies of any source in WebM, which browsers play whatever the original's codec."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import av

from logcov.base.errors import LogcovError
from logcov.report.pictures import singly
from logcov.video import Frames
from logcov.video.frames import Pixels

MILLISECOND = Fraction(1, 1000)
VP9 = {"deadline": "realtime", "cpu-used": "8", "crf": "34", "b": "0", "lag-in-frames": "0"}
KEY_FRAME_EVERY = 100  # A seek decodes at most this many frames.


def converted(picture: Pixels, pixel_format: str) -> av.VideoFrame:
    frame = av.VideoFrame.from_ndarray(picture, "rgb24" if picture.ndim == 3 else "gray")
    return frame.reformat(format=pixel_format, threads=1)


def write_webm(file: Path | BinaryIO, blocks: Iterable[Frames], max_rate: float) -> None:
    """Encode at most `max_rate` frames a second, each at its own time since the first."""
    stamped = _stamped(blocks, max_rate)
    first = next(stamped, None)
    if first is None:
        raise LogcovError("there are no frames to show")
    # Given a name, FFmpeg writes by itself, and a full disk is a plain OSError.
    with av.open(
        f"file:{file}" if isinstance(file, Path) else file, "w", format="webm"
    ) as container:
        stream = container.add_stream("libvpx-vp9", options=VP9)
        stream.height, stream.width = first[1].shape[:2]
        stream.pix_fmt = "yuv420p"
        codec = stream.codec_context
        codec.time_base, codec.gop_size, codec.thread_count = MILLISECOND, KEY_FRAME_EVERY, 1
        codec.colorspace = 6  # BT.601, as the conversion's default is.
        for stamp, picture in chain([first], stamped):
            frame = converted(picture, "yuv420p")
            frame.pts, frame.time_base = stamp, MILLISECOND
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))


def _stamped(blocks: Iterable[Frames], max_rate: float) -> Iterator[tuple[int, Pixels]]:
    origin, latest, ending = None, -1000, -1000
    for time, end, picture in singly(blocks):
        origin = time if origin is None else origin
        stamp, ending = round(1000 * (time - origin)), round(1000 * (end - origin))
        if stamp - latest >= 1000 // max_rate:
            latest = stamp
            yield stamp, picture
    # The last frame again at the very end, so that a browser can seek to any time before it.
    if ending > latest:
        yield ending, picture
