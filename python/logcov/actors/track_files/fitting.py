"""Giving a file's tracks the times and pixels of their video, if they can belong to it."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from logcov.actors.track_files.contents import Contents
from logcov.actors.tracks import Samples
from logcov.base.clip import Clip, as_clip, source_name
from logcov.base.errors import LogcovError
from logcov.base.sheets import too_many
from logcov.video.geometry import Orientation, displayed_size
from logcov.video.sources import opened

MAX_SAMPLES = 50_000_000
"""Frames of all the actors together. A judgement: a day of 20 actors, in 1.5 GB."""

# All judgements.
_SPARE_FRAMES = 2  # decoders disagree about a frame or two at the end of a video
_MOST_OUTSIDE = 0.02  # of the boxes: a tracker may coast past the edge for a moment
_SAME_RATE = 0.02  # 29.97 is often written as 30
_LEAST_OF_EVERY_FRAME = 0.9  # of the video, which a format with a row for every frame must reach
_LEAST_OF_SOME_FRAMES = 0.02  # for the others, since people track a part, and actors leave
_FRACTIONS = 2  # boxes that all end below this are in fractions of the view


@dataclass(frozen=True)
class View:
    """What a video says of itself."""

    clip: Clip
    size: tuple[int, int]
    stretch: tuple[float, float]
    """Displayed pixels for each stored one, across and down."""
    times: NDArray[np.float64]


def view_of(source: object) -> View:
    clip = as_clip(source)
    with opened(clip) as reader:
        aspect, turned = reader.first.pixel_aspect, Orientation.of(reader.first).transposed
        stretch = (1, aspect) if turned else (aspect, 1)
        return View(clip, displayed_size(reader.first), stretch, reader.frame_times())


def fitted(contents: Contents, view: View) -> dict[str, Samples]:
    """Return samples at the video's times. An actor is missing wherever it is out of the view."""
    actors = contents.actors
    if actors and (cause := _stated_misfit(contents, view) or _length_misfit(contents, view)):
        raise _refusal(view, cause)
    if contents.counts_frames:
        if sum(np.ptp(each.times) for each in actors.values()) > MAX_SAMPLES:
            raise too_many(MAX_SAMPLES, "frames, counting each actor's")
        actors = {name: _timed(each, view) for name, each in actors.items()}
    _keep_within(actors, view)
    return actors


def _refusal(view: View, cause: str) -> LogcovError:
    return LogcovError(f"does not fit {source_name(view.clip)}: {cause}")


def _stated_misfit(contents: Contents, view: View) -> str | None:
    count, (width, height) = len(view.times), view.size
    stored = round(width / view.stretch[0]), round(height / view.stretch[1])
    if contents.size and contents.size not in (view.size, stored):
        return "it is for a view of {}x{}, not {}x{}".format(*contents.size, *view.size)
    if contents.frames and abs(contents.frames - count) > _SPARE_FRAMES:
        return f"it is for {contents.frames} frames, but the video has {count}"
    if contents.fps and not view.clip.fps and count > 1:
        fps = (count - 1) / (view.times[-1] - view.times[0])
        if not math.isclose(contents.fps, fps, rel_tol=_SAME_RATE):
            return (
                f"it is for {contents.fps:g} frames a second, but the video is read at {fps:.4g}. "
                "If it is the right video, give its true rate with --fps or Clip(fps=)"
            )
    return None


def _length_misfit(contents: Contents, view: View) -> str | None:
    count, last = len(view.times), max(np.max(each.times) for each in contents.actors.values())
    step = (view.times[-1] - view.times[0]) / (count - 1) if count > 1 else 0
    if contents.counts_frames:
        reached, lengths = last + 1, f"it has {last + 1:.0f} frames, but the video has {count}"
    else:
        # Past the last frame, count on at the mean rate.
        beyond = max(last - view.times[-1], 0) / (step or 1)
        reached = np.searchsorted(view.times, last, "right") + round(beyond)
        lengths = f"it ends at {last:g} s, but the video ends at {view.times[-1] + step:g} s"
        samples = max(np.size(each.times) for each in contents.actors.values())
        gap = min(np.diff(each.times).min(initial=math.inf) for each in contents.actors.values())
        hurried = gap < step * (1 - _SAME_RATE) and reached < _LEAST_OF_EVERY_FRAME * count
        if hurried and abs(samples - count) <= _SPARE_FRAMES:
            return f"{lengths}, though it has every frame. Give the --fps that it was made with"
    wanted = np.searchsorted(view.times, view.clip.end or math.inf)
    least = _LEAST_OF_EVERY_FRAME if contents.every_frame else _LEAST_OF_SOME_FRAMES
    return None if least * wanted <= reached <= count + _SPARE_FRAMES else lengths


def _timed(samples: Samples, view: View) -> Samples:
    """Give every frame a sample, so that a frame that the file leaves out counts as missing."""
    frames = np.asarray(samples.times).astype(np.intp)
    times = view.times[frames[0] : frames[-1] + 2]
    boxes, headings = np.full((len(times), 4), np.nan, "f4"), np.full(len(times), np.nan, "f4")
    kept = frames < len(view.times)
    rows, (across, down) = frames[kept] - frames[0], view.stretch
    # Other programs measure in stored pixels, which need not be square.
    boxes[rows] = np.asarray(samples.boxes)[kept] * (2 * view.stretch)
    if samples.headings is not None:
        angles = np.asarray(samples.headings)[kept]
        headings[rows] = np.arctan2(down * np.sin(angles), across * np.cos(angles))
    shown = np.diff(times, prepend=-1) > 0  # of frames with one stamp, only the first is read
    return Samples(times[shown], boxes[shown], headings[shown])


def _keep_within(actors: dict[str, Samples], view: View) -> None:
    """Blank the boxes that lie wholly outside the view, unless they are too many."""
    known = strayed = 0
    reach, example = 0.0, ""
    for name, samples in actors.items():
        boxes = np.asarray(samples.boxes)
        ends = boxes[:, :2] + boxes[:, 2:]
        outside = np.flatnonzero(((boxes[:, :2] >= view.size) | (ends <= 0)).any(axis=1))
        if len(outside) and not example:
            time, (x, y) = np.asarray(samples.times)[outside[0]], boxes[outside[0], :2]
            example = f"at {time:g} s, {name!r} is at x {x:.0f} and y {y:.0f}"
        known, strayed = known + int(np.isfinite(ends[:, 0]).sum()), strayed + len(outside)
        reach = np.fmax.reduce(ends, axis=None, initial=reach)
        boxes[outside] = np.nan
    if strayed > _MOST_OUTSIDE * known:
        width, height = view.size
        raise _refusal(
            view,
            f"{strayed / known:.0%} of its boxes are outside the {width}x{height} view "
            f"({example}). Was it made from a video of another size?",
        )
    if 0 < reach < _FRACTIONS:
        raise _refusal(view, "its positions seem to be fractions of the view, and not pixels")
