"""Writing video that any browser or player shows."""

from collections.abc import Iterable
from fractions import Fraction
from itertools import chain
from os import PathLike

import av
import numpy as np
from av.video.reformatter import ColorRange, Colorspace

from logcov.base.errors import LogcovError
from logcov.base.files import whole
from logcov.video.frames import Pixels


def write_video(path: str | PathLike[str], frames: Iterable[Pixels], fps: float) -> None:
    """Write (height, width, 3) RGB frames as H.264 in MP4, whole, whatever the suffix.

    An odd width or height is made even by repeating the edge, as 4:2:0 chroma requires.
    """
    remaining = iter(frames)
    first = next(remaining, None)
    if first is None:
        raise LogcovError(f"{path}: there are no frames to write")
    height, width = first.shape[:2]
    padding = (0, height % 2), (0, width % 2), (0, 0)
    options = {"movflags": "+faststart"}
    try:
        with (
            whole(path) as temporary,
            av.open(f"file:{temporary}", "w", "mp4", container_options=options) as container,
        ):
            rate = Fraction(fps).limit_denominator(1001)
            stream = container.add_stream("libx264", rate, {"crf": "20", "preset": "veryfast"})
            stream.width, stream.height = width + width % 2, height + height % 2
            stream.pix_fmt = "yuv420p"
            stream.codec_context.colorspace = 6  # BT.601, or players guess from the size
            stream.codec_context.thread_count = 1  # the same bytes on any machine
            for index, rgb in enumerate(chain([first], remaining)):
                even = np.pad(rgb, padding, "edge") if height % 2 or width % 2 else rgb
                frame = av.VideoFrame.from_ndarray(even, "rgb24").reformat(
                    format="yuv420p",
                    dst_colorspace=Colorspace.ITU601,
                    dst_color_range=ColorRange.MPEG,
                    threads=1,
                )
                frame.pts = index
                container.mux(stream.encode(frame))
            container.mux(stream.encode(None))
    except av.FFmpegError as error:
        raise LogcovError(f"{path}: cannot be written ({error.strerror})") from None
