"""A few moving seconds of a clip, small enough to stand inside a page."""

import io
from dataclasses import dataclass, replace

from logcov.base.clip import Clip, Crop, as_clip, source_name
from logcov.base.errors import LogcovError
from logcov.base.times import Span
from logcov.estimators.evaluation import Outcome
from logcov.report.copies import small_copy
from logcov.report.pages import data_address
from logcov.segments.descriptor import Kind
from logcov.segments.segments import Segments
from logcov.video.writing import encode

# Judgements: enough to recognise an action, in a page that may hold hundreds.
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
    clip = as_clip(outcome.clip).within(crop)
    start, end = segments.span
    if end - start > SECONDS:  # Around the middle segment, where something is sure to be seen.
        middle = float(segments.start[len(segments) // 2])
        start = max(start, min(middle - SECONDS / 2, end - SECONDS))
        end = start + SECONDS
        clip = replace(clip, start=start, end=end)
    return thumbnail_of(clip, segments.descriptor.kind, (start, end))


def thumbnail_of(clip: Clip, kind: Kind, span: Span) -> Thumbnail:
    """Show a clip that covers `span`."""
    try:
        copy = list(small_copy(clip, kind, span, MAX_PIXELS, MAX_RATE))
        encode(video := io.BytesIO(), "webm", copy)
        encode(still := io.BytesIO(), "mjpeg", [copy[len(copy) // 2]])
    except LogcovError as error:  # The figures are still worth having.
        return Thumbnail(problem=str(error).removeprefix(f"{source_name(clip)}: "))
    return Thumbnail(
        data_address(video.getvalue(), "video/webm"), data_address(still.getvalue(), "image/jpeg")
    )
