"""A few moving seconds of a clip, small enough to stand inside a page."""

import io
from dataclasses import dataclass, replace

import av

from logcov import video
from logcov.base.clip import Clip, Crop
from logcov.base.errors import LogcovError
from logcov.estimators.evaluation import Outcome
from logcov.report.pages import data_address
from logcov.report.pictures import viewable
from logcov.report.webm import converted, write_webm
from logcov.segments.segments import Segments
from logcov.video.frames import Pixels

SECONDS = 4.0
MAX_PIXELS = 320 * 240
MAX_RATE = 30


@dataclass(frozen=True)
class Thumbnail:
    """The addresses of a video and of a still from it, or the reason that there are none."""

    video: str = ""
    poster: str = ""
    problem: str = ""


def thumbnail(outcome: Outcome, crop: Crop | None) -> Thumbnail:
    if isinstance(outcome.clip, Segments):
        return Thumbnail(problem="It was given as segments, which hold no pictures.")
    segments = outcome.example.segments
    clip = _excerpt(video.as_clip(outcome.clip), segments)
    try:
        clip = replace(clip, crop=clip.crop or crop)
        blocks = list(viewable(clip, segments.descriptor.kind, MAX_PIXELS))
        write_webm(encoded := io.BytesIO(), blocks, MAX_RATE)
    except LogcovError as error:  # The figures are still worth having.
        return Thumbnail(problem=str(error))
    pictures = [picture for frames in blocks for picture in frames.pixels]
    return Thumbnail(
        data_address(encoded.getvalue(), "video/webm"),
        data_address(_jpeg(pictures[len(pictures) // 2]), "image/jpeg"),
    )


def _excerpt(clip: Clip, segments: Segments) -> Clip:
    """Return the seconds around the middle segment, where something is sure to be seen."""
    first, last = segments.span
    if last - first <= SECONDS:
        return clip
    middle = float(segments.start[len(segments) // 2])
    start = max(first, min(middle - SECONDS / 2, last - SECONDS))
    return replace(clip, start=start, end=start + SECONDS)


def _jpeg(picture: Pixels) -> bytes:
    frame = converted(picture, "yuvj420p")
    codec = av.CodecContext.create("mjpeg", "w")
    codec.width, codec.height, codec.pix_fmt = frame.width, frame.height, "yuvj420p"
    codec.qmin = codec.qmax = 6
    codec.thread_count = 1
    return b"".join(bytes(packet) for packet in [*codec.encode(frame), *codec.encode(None)])
