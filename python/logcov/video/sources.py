"""Opening any kind of source."""

import stat
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

from logcov.base.clip import Clip, source_name
from logcov.base.errors import LogcovError
from logcov.video.arrays import ArrayReader
from logcov.video.damage import DamagedVideoError
from logcov.video.decoding import VideoReader
from logcov.video.folders import FolderReader
from logcov.video.frames import DEFAULT_FPS, Reader


@contextmanager
def naming(source: object) -> Iterator[None]:
    """Put the source's name on the errors raised inside."""
    try:
        yield
    except DamagedVideoError as error:
        raise DamagedVideoError(error.cause, error.reached, source_name(source)) from None
    except LogcovError as error:
        raise LogcovError(f"{source_name(source)}: {error}") from None
    except OSError as error:
        raise LogcovError(f"{source_name(source)}: cannot be read ({error.strerror})") from None


@contextmanager
def opened(clip: Clip, threads: int = 1) -> Iterator[Reader]:
    with naming(clip), closing(_reader(clip, threads)) as reader:
        yield reader


def local_path(source: object) -> Path:
    """Return the path of a folder, or of an ordinary file with something in it."""
    path = Path(source)  # type: ignore[arg-type]
    try:
        status = path.stat() if source else None
    except (FileNotFoundError, ValueError):
        status = None
    if status is None:
        raise LogcovError("no such file or folder")
    if not stat.S_ISDIR(status.st_mode):
        if not stat.S_ISREG(status.st_mode):
            raise LogcovError("not an ordinary file: `logcov watch` reads cameras and pipes")
        if status.st_size == 0:
            raise LogcovError("the file is empty")
    return path


def _reader(clip: Clip, threads: int) -> Reader:
    fps = clip.fps or DEFAULT_FPS
    if isinstance(clip.source, np.ndarray):
        return ArrayReader(clip.source, fps)
    path = local_path(clip.source)
    if path.is_dir():
        return FolderReader(path, fps)
    if path.suffix.lower() == ".npy":
        return ArrayReader(path, fps)
    return VideoReader(path, clip.fps, threads)
