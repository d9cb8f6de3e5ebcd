"""What the names of a folder's pictures say about their order and their times."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from itertools import pairwise
from pathlib import Path

import numpy as np

from logcov.base.errors import LogcovError
from logcov.video.files.spacing import Values
from logcov.video.packets.clock import FASTEST_CREDIBLE_FPS

_DATE = re.compile(
    r"(?<!\d)((?:19|20)\d\d)\D?(\d\d)\D?(\d\d)\D{0,4}?(\d\d)\D?(\d\d)\D?(\d\d)"
    r"(?:\.(\d+)|\D?(\d{3}|\d{6}|\d{9}))?\D*$"
)
# Unix time from 2001 to 2033, in seconds or down to nanoseconds.
_UNIX = re.compile(r"(?<![\d.])(1\d{9})((?:\d{3}){0,3})\D*$")
_ELAPSED = re.compile(r"(?<![\d.])(\d+(?:\.\d+)?)[ _]?(ms|s|sec)$|(?<![\d.])(\d+\.\d+)\D*$")


def in_order(paths: list[Path]) -> list[Path]:
    """Sort by number, so that 2 comes before 10, or by time, so that 1.04 comes before 1.2."""
    paths = sorted(paths, key=lambda path: (_parts(path), path.name))
    times = _named_times(paths)
    return paths if times is None else [paths[index] for index in np.argsort(times)]


def named_times(paths: list[Path]) -> Values | None:
    """Return the seconds from the first picture, if the pictures are named by their times."""
    times = _named_times(paths)
    return None if times is None else np.round(times - times[0], 6)


def frame_numbers(paths: list[Path]) -> Values:
    """Return the pictures' numbers. Where a new take starts, the numbering just goes on."""
    steps = []
    for (one, ours), (other, theirs) in pairwise((path, _parts(path)) for path in paths):
        if ours == theirs:
            raise LogcovError(f"{one.name} and {other.name} have the same frame number")
        # A number that stays while the text changes is no frame of the same series either.
        if len(ours) > 1 and (ours[0] != theirs[0] or ours[1::2] == theirs[1::2]):
            raise LogcovError(
                f"{one.name} and {other.name} belong to two series: give each its own folder"
            )
        changes = [
            int(b) - int(a) for a, b in zip(ours[1::2], theirs[1::2], strict=False) if a != b
        ]
        steps.append(changes[0] if len(changes) == 1 and changes[0] > 0 else np.nan)
    known = np.array(steps, float)
    usual = np.nanquantile(known, 0.5, method="lower") if np.isfinite(known).any() else 1
    return np.append(0.0, np.nan_to_num(known, nan=usual).cumsum())


def _named_times(paths: list[Path]) -> Values | None:
    found = [_named_time(path.stem.casefold()) for path in paths]
    if len(paths) < 2 or None in found or len({each[0] for each in found if each}) > 1:
        return None
    times = np.array([each[1] for each in found if each])
    steps = np.diff(np.sort(times))
    # 1.1 beside 1.10 is a take and its frames, and so is 1.001 beside 1.002.
    return times if steps.all() and np.median(steps) * FASTEST_CREDIBLE_FPS > 0.99 else None


def _named_time(stem: str) -> tuple[str, float] | None:
    """Return what comes before the time in a name, and the time in seconds."""
    if found := _DATE.search(stem):
        with suppress(ValueError):
            moment = datetime.strptime("".join(found.groups()[:6]), "%Y%m%d%H%M%S")
            seconds = moment.replace(tzinfo=UTC).timestamp()
            return _series(found), seconds + float(f"0.{found[7] or found[8] or 0}")
    if found := _UNIX.search(stem):
        return _series(found), float(f"{found[1]}.{found[2]}")
    if found := _ELAPSED.search(stem):
        return _series(found), float(found[1] or found[3]) / (1000 if found[2] == "ms" else 1)
    return None


def _series(found: re.Match[str]) -> str:
    return re.sub(r"\d", "", found.string[: found.start()])


def _parts(path: Path) -> list[str | int]:
    parts = re.split(r"(\d+)", path.stem.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]
