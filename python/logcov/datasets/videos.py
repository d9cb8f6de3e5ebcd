"""Annotations against their videos: whether each opens, and whether the stretch is in it."""

from collections import defaultdict
from dataclasses import replace
from functools import cache

from logcov import video
from logcov.base.clip import Clip
from logcov.base.errors import LogcovError
from logcov.datasets.checks import check_order
from logcov.formats.annotation import Annotation
from logcov.formats.findings import Findings

END_ALLOWED = 0.1  # seconds past the end of a video, since people round to tenths
_PIXELS = 4096  # a judgement: only the times are wanted, so the pictures may be tiny


def check_videos(
    marks: list[Annotation], findings: Findings
) -> dict[tuple[str, float | None], float]:
    """Open each video once. Return the length, where it is known, of each (video, fps)."""
    users = defaultdict(list)
    for mark in marks:
        users[mark.video, mark.fps].append(mark)
    lengths = {}
    for (path, fps), own in users.items():
        try:
            probe = video.probe(Clip(path, fps=fps))
            furthest = max(max(mark.start or 0, mark.end or 0) for mark in own)
            if furthest and (probe.duration is None or furthest >= probe.duration + END_ALLOWED):
                probe = replace(probe, duration=measure(path, fps, probe.duration or 0, furthest))
        except LogcovError as error:
            others = f" (and {len(own) - 1} more rows name it)" if len(own) > 1 else ""
            findings.problem(own[0].row, f"{error}{others}")
            continue
        if probe.duration is not None:
            lengths[path, fps] = probe.duration
        for mark in own:
            with findings.at(mark.row):
                _check_fit(mark, probe)
    return lengths


def measure(path: str, fps: float | None, stated: float, furthest: float) -> float | None:
    """Return the length by the timestamps, or None if the video goes on well past `furthest`.

    A browser's recording states no length, and recordings joined end to end state too little.
    """
    tail = Clip(path, max(0, stated - 1), furthest + 1, fps)
    length = max(
        (block.end for block in video.read(tail, "grey", max_pixels=_PIXELS)), default=stated
    )
    return length if length < furthest + 0.5 else None


def _check_fit(mark: Annotation, probe: video.Probe) -> None:
    if (length := probe.duration) is not None:
        for column, time, allowed in (("start", mark.start, 0), ("end", mark.end, END_ALLOWED)):
            if time is not None and time >= length + allowed:
                raise LogcovError(
                    f"{column} {time:g} s is past the end of {mark.video}, which lasts {length:g} s"
                )
    if mark.crop:
        x, y, width, height = mark.crop
        if x + width > probe.width or y + height > probe.height:
            raise LogcovError(
                f"the crop {x},{y},{width},{height} reaches outside {mark.video}, "
                f"which is {probe.width}x{probe.height}"
            )


def frame_times(path: str, fps: float | None) -> list[float]:
    """When each frame starts, and then when the last one ends."""
    times: list[float] = []
    end = 0.0
    for block in video.read(Clip(path, fps=fps), "grey", max_pixels=_PIXELS):
        times += block.times.tolist()
        end = block.end
    return [*times, end]


def time_frames(marks: list[Annotation], findings: Findings) -> list[Annotation]:
    """Turn frame numbers into the frames' own times, which holds at any frame rate."""
    clock_of = cache(frame_times)
    timed = []
    for mark in marks:
        if mark.frames == (None, None):
            timed.append(mark)
            continue
        with findings.at(mark.row):
            timed.append(_timed(mark, clock_of(mark.video, mark.fps)))
    return timed


def _timed(mark: Annotation, clock: list[float]) -> Annotation:
    count = len(clock) - 1
    times = {}
    for column, frame, last in zip(("start", "end"), mark.frames, (count - 1, count), strict=True):
        if frame is None:
            continue
        if frame > last:
            raise LogcovError(
                f"{column}_frame {frame} is past the end of {mark.video}, which has {count} frames"
            )
        stated = getattr(mark, column)
        if stated is not None and abs(stated - clock[frame]) > 1.5 * clock[-1] / count:
            raise LogcovError(
                f"{column} is {stated:g} s, but {column}_frame {frame} is at {clock[frame]:g} s"
            )
        times[column] = clock[frame] if stated is None else stated
    start, end = times.get("start", mark.start), times.get("end", mark.end)
    check_order(start, end)
    return replace(mark, start=start, end=end, frames=(None, None))
