"""Several files as one recording. A text file lists them, and is the recording's name."""

import os
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import lru_cache
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np

from logcov.base import sheets
from logcov.base.errors import LogcovError
from logcov.base.files import name_from, whole
from logcov.video.files.spacing import Values
from logcov.video.frames import SAME_TIME, Loss, Picture, Reader
from logcov.video.geometry import displayed_size
from logcov.video.packets.damage import DamagedVideoError
from logcov.video.packets.decoding import Decoding

SUFFIX = ".chapters"

Opener: TypeAlias = Callable[[Path, float | None, Decoding], Reader]
"""Opens one chapter, given its path, its true rate and how to decode it."""


def is_list(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX and not path.is_dir()


def read_list(path: Path) -> list[Path]:
    """Return the files in order. Each line names one, from the list's own folder."""
    names = filter(None, map(str.strip, sheets.text_lines(sheets.read_bytes(path))))
    return [path.resolve().parent / os.path.expanduser(name) for name in names]  # noqa: PTH111


def write_list(path: Path, files: Sequence[Path]) -> None:
    names = (name_from(path.resolve().parent, str(file.resolve())) for file in files)
    with whole(path) as temporary:
        temporary.write_bytes("".join(f"{name}\n" for name in names).encode(errors="replace"))


class ChapterReader:
    """Each chapter begins when the last frame of the one before it stops being shown."""

    seekable = True

    def __init__(self, files: list[Path], fps: float | None, how: Decoding, opener: Opener) -> None:
        if not files:
            raise LogcovError("the list names no file")
        self._files = files
        self._open: Callable[[Path], closing[Reader]] = lambda f: closing(opener(f, fps, how))
        facts: list[_Facts] = []
        for file in files:
            with _naming(file):
                stamp = file.stat().st_ctime_ns if file.exists() else 0
                facts.append(_facts(opener, file, stamp, fps, measured=file is not files[-1]))
                if facts[-1].size != facts[0].size:
                    sizes = ("{}x{}".format(*each.size) for each in (facts[-1], facts[0]))
                    raise LogcovError("its frames are {}, but the first's are {}".format(*sizes))
        *self._starts, self.end = accumulate((each.length or 0 for each in facts), initial=0.0)
        self.duration = self.end if facts[-1].length else None
        self.own_fps = facts[0].fps if all(each.fps for each in facts) else None
        with self._open(files[0]) as reader:
            self.first = reader.first

    def pictures(self, start: float) -> Iterator[tuple[float, Picture | Loss]]:
        first = max(bisect_right(self._starts, start + SAME_TIME) - 1, 0)
        for file, offset in zip(self._files[first:], self._starts[first:], strict=True):
            with _naming(file, offset), self._open(file) as reader:
                for time, picture in reader.pictures(max(start - offset, 0)):
                    yield offset + time, picture
                self.end = offset + reader.end

    def frame_times(self) -> Values:
        times = []
        for file, offset in zip(self._files, self._starts, strict=True):
            with _naming(file, offset), self._open(file) as reader:
                times.append(offset + reader.frame_times())
        return np.concatenate(times)

    def close(self) -> None:
        """A chapter is open only while it is read."""


class _Facts(NamedTuple):
    size: tuple[int, int]
    fps: float | None
    length: float | None


@lru_cache(maxsize=4096)  # A judgement: a day of one-minute files, and room to spare.
def _facts(opener: Opener, file: Path, stamp: int, fps: float | None, measured: bool) -> _Facts:
    """A stated length may be the sound's, so one on which later times rest is `measured`."""
    with closing(opener(file, fps, Decoding())) as reader:
        length = reader.duration
        if measured:
            try:
                for _ in reader.pictures(max((length or 0) - 1, 0)):
                    pass
            except DamagedVideoError as error:
                raise LogcovError(
                    f"is cut after {error.reached:.2f} s ({error.cause}), so the times of the "
                    "chapters after it are unknown. Make it the last of its recording"
                ) from None
        return _Facts(
            displayed_size(reader.first), reader.own_fps, reader.end if measured else length
        )


@contextmanager
def _naming(file: Path, offset: float | None = None) -> Iterator[None]:
    """Name the chapter in an error. With its `offset`, damage gets the recording's time."""
    try:
        yield
    except DamagedVideoError as error:
        if offset is None:
            raise LogcovError(f"the chapter {file.name}: {error.cause}") from None
        raise DamagedVideoError(f"{file.name}: {error.cause}", offset + error.reached) from None
    except LogcovError as error:
        raise LogcovError(f"the chapter {file.name}: {error}") from None
