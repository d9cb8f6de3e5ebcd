"""Rows against their videos: where each is, whether it opens, and whether the stretch is in it."""

import os
import unicodedata
from collections import defaultdict
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from logcov import video
from logcov.base.clip import Clip
from logcov.base.errors import LogcovError
from logcov.datasets.checks import check_order
from logcov.formats.rows import Findings, Row

END_ALLOWED = 0.1  # seconds past the end of a video, since people round


def locate(text: str, root: Path, origin: str) -> str:
    """Return the absolute path that a cell names, whether it exists or not."""
    slashed = text.replace("\\", "/")
    places = [
        root / text,
        *(root / unicodedata.normalize(form, slashed) for form in ("NFC", "NFD")),
    ]
    if origin == "timeline":  # which names its videos as they were typed
        places.append(Path(slashed))
    if origin == "boris":  # which names them as they were on the machine that did the marking
        places.append(root / PureWindowsPath(text).name)
    # os.path.exists, unlike Path.exists, answers False for a name that no file can have.
    found = next(filter(os.path.exists, places), root / slashed.replace("\0", "\\0"))
    return str(Path(os.path.realpath(found.parent), found.name))  # a link keeps its own suffix


def check_videos(rows: list[Row], findings: Findings) -> dict[tuple[str, float | None], float]:
    """Open each video once. Return the length, where it is known, of each (video, fps)."""
    users = defaultdict(list)
    for row in rows:
        users[row.video, row.fps].append(row)
    lengths = {}
    for (path, fps), own in users.items():
        try:
            probe = video.probe(Clip(path, fps=fps))
            furthest = max(max(row.start or 0, row.end or 0) for row in own)
            if furthest and (probe.duration is None or furthest >= probe.duration + END_ALLOWED):
                probe = replace(probe, duration=_measure(path, fps, probe.duration or 0, furthest))
        except LogcovError as error:
            others = f" (and {len(own) - 1} more rows name it)" if len(own) > 1 else ""
            findings.problem(own[0].number, f"{error}{others}")
            continue
        if probe.duration is not None:
            lengths[path, fps] = probe.duration
        for row in own:
            with findings.at(row.number):
                _check_fit(row, probe)
    return lengths


def _measure(path: str, fps: float | None, stated: float, furthest: float) -> float | None:
    """Return the length by the timestamps, or None if the video goes on well past `furthest`.

    A browser's recording states no length, and recordings joined end to end state too little.
    """
    tail = Clip(path, max(0, stated - 1), furthest + 1, fps)
    length = max((block.end for block in video.read(tail, "grey", max_pixels=4096)), default=stated)
    return length if length < furthest + 0.5 else None


def _check_fit(row: Row, probe: video.Probe) -> None:
    if (length := probe.duration) is not None:
        for column, time, allowed in (("start", row.start, 0), ("end", row.end, END_ALLOWED)):
            if time is not None and time >= length + allowed:
                raise LogcovError(
                    f"{column} {time:g} s is past the end of {row.video}, which lasts {length:g} s"
                )
    if row.crop:
        x, y, width, height = row.crop
        if x + width > probe.width or y + height > probe.height:
            raise LogcovError(
                f"the crop {x},{y},{width},{height} reaches outside {row.video}, "
                f"which is {probe.width}x{probe.height}"
            )


def frame_times(path: str, fps: float | None) -> list[float]:
    """When each frame starts, and then when the last one ends."""
    times: list[float] = []
    end = 0.0
    for block in video.read(Clip(path, fps=fps), "grey", max_pixels=4096):
        times += block.times.tolist()
        end = block.end
    return [*times, end]


def time_frames(rows: list[Row], findings: Findings) -> list[Row]:
    """Turn frame numbers into the frames' own times, which holds at any frame rate."""
    clocks: dict[tuple[str, float | None], list[float]] = {}
    timed = []
    for row in rows:
        with findings.at(row.number):
            if row.frames == (None, None):
                timed.append(row)
                continue
            if (row.video, row.fps) not in clocks:
                clocks[row.video, row.fps] = frame_times(row.video, row.fps)
            timed.append(_timed(row, clocks[row.video, row.fps]))
    return timed


def _timed(row: Row, clock: list[float]) -> Row:
    count = len(clock) - 1
    times = {}
    for column, frame, last in zip(("start", "end"), row.frames, (count - 1, count), strict=True):
        if frame is None:
            continue
        if frame > last:
            raise LogcovError(
                f"{column}_frame {frame} is past the end of {row.video}, which has {count} frames"
            )
        stated = getattr(row, column)
        if stated is not None and abs(stated - clock[frame]) > 1.5 * clock[-1] / count:
            raise LogcovError(
                f"{column} is {stated:g} s, but {column}_frame {frame} is at {clock[frame]:g} s"
            )
        times[column] = clock[frame] if stated is None else stated
    start, end = times.get("start", row.start), times.get("end", row.end)
    check_order(start, end)
    return replace(row, start=start, end=end, frames=(None, None))
