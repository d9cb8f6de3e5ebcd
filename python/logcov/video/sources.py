"""Opening any kind of source."""

import re
import stat
import warnings
from collections.abc import Callable, Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path

import numpy as np

from logcov.base.clip import Clip, as_clip, source_name
from logcov.base.errors import LogcovError
from logcov.base.files import StrPath
from logcov.base.threads import thread_count
from logcov.video.arrays import ArrayReader
from logcov.video.files import chapters
from logcov.video.files.folders import PICTURE_SUFFIXES, FolderReader, folder_reader, frame_files
from logcov.video.files.numbering import in_order
from logcov.video.files.stacks import StackReader, is_measurement, is_stack
from logcov.video.files.videos import VideoReader
from logcov.video.frames import DEFAULT_FPS, Reader
from logcov.video.packets.clock import FASTEST_CREDIBLE_FPS
from logcov.video.packets.damage import DamagedVideoError
from logcov.video.packets.decoding import Decoding

_CLIP_SUFFIX = re.compile(
    r"\.(3g[2p]|asf|avi|dv|flv|gif|h?26[45]|hevc|ivf|m2ts|m[24]v|mjpe?g|mkv|mov|mp4|mpe?g|mts"
    r"|mxf|npy|nut|ogv|qt|ts|vob|webm|wmv|y4m)"
)
_THREADS_A_CORE = 4
"""A decoder's threads mostly wait for one another's frames, so it takes more to fill the machine.
On two cores, a timeline of the lab's flies took 2.9 s with two threads, and 2.3 s with eight."""
_told: dict[tuple[Path, int], object] = {}  # the sources whose assumed rate has been warned of


class AssumedRateWarning(UserWarning):
    """A file or folder states no believable frame rate, and none was given."""


class naming:
    """A context that puts the source's name on the errors raised inside."""

    def __init__(self, source: object) -> None:
        self._source = source

    def __enter__(self) -> None:
        pass

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if error:
            _raise_named(error, self._source)


class opened:
    """A context with a source's reader, and its `naming`. The options are those of a `Decoding`."""

    def __init__(self, clip: Clip, threads: int = 1, rough: bool = False) -> None:
        if threads > 1 and threads >= thread_count(None):
            threads *= _THREADS_A_CORE
        self._clip, self._decoding = clip, Decoding(threads, rough)
        self._reader: Reader | None = None

    def __enter__(self) -> Reader:
        clip = self._clip
        try:
            reader = self._reader = _reader(clip, self._decoding)
            if not (clip.fps or isinstance(clip.source, np.ndarray) or _is_clocked(reader)):
                _warn_once(local_path(clip.source), reader)
        except BaseException as error:
            self.__exit__(None, error, None)
            raise
        return reader

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if self._reader:
            self._reader.close()
        if error:
            _raise_named(error, self._clip)


def _raise_named(error: BaseException, source: object) -> None:
    if isinstance(error, DamagedVideoError):
        raise DamagedVideoError(error.cause, error.reached, source_name(source)) from None
    if isinstance(error, LogcovError):
        raise LogcovError(f"{source_name(source)}: {error}") from None
    if isinstance(error, OSError):
        raise LogcovError(f"{source_name(source)}: cannot be read ({error.strerror})") from None


def rates_for(
    sources: Sequence[object], fps: float | None, note: Callable[[str], None] = warnings.warn
) -> list[float | None]:
    """Return each source's rate, when one `fps` is given for them all. A Clip keeps its own.

    If only some of the sources have a clock, `fps` is meant for the others, and `note` is told.
    """
    clips = [as_clip(source) for source in sources]
    names = [source_name(clip) for clip in clips]
    unrated = {name: clip for name, clip in zip(names, clips, strict=True) if not clip.fps}
    clocks = {name: _has_clock(clip) for name, clip in unrated.items() if fps and len(unrated) > 1}
    kept = [name for name, clock in clocks.items() if clock] if False in clocks.values() else []
    if kept:
        others = f" and {len(kept) - 1} more keep their" if len(kept) > 1 else " keeps its"
        note(
            f"the rate of {fps:g} frames a second is used only for the sources that state none: "
            f"{kept[0]}{others} own times"
        )
    rates = dict.fromkeys(unrated, fps) | dict.fromkeys(kept)
    return [clip.fps or rates[name] for name, clip in zip(names, clips, strict=True)]


def is_clip(path: Path) -> bool:
    """Return whether a file is a clip by itself, as a single picture is not.

    A file with a video's suffix counts even if it is damaged, so that it is not lost silently.
    """
    suffix = path.suffix.lower()
    if _CLIP_SUFFIX.fullmatch(suffix):
        return True
    try:
        if is_stack(path):
            return True
        with local_path(path).open("rb") as file:
            head = file.read(4096)
        if suffix in PICTURE_SUFFIXES:  # an animated PNG says so before its pixels
            return suffix == ".png" and b"acTL" in head.partition(b"IDAT")[0]
        if head.startswith((b"%PDF", b"PK")):  # FFmpeg takes a document's JPEGs for a video
            return False
        with closing(VideoReader(path, None, Decoding())) as reader:
            return len(list(islice(reader.pictures(0), 2))) == 2
    except (LogcovError, OSError):
        return False


def join_chapters(files: Sequence[StrPath], path: StrPath) -> Path:
    """Make one recording of `files`, in this order, and return `path`, which is now a source.

    No video is copied: `path` is a list of their names, and must end in `.chapters`.
    """
    path, parts = Path(path), [Path(file) for file in files]
    if not chapters.is_list(path):
        raise LogcovError(f"{path}: the name of a list of chapters must end in {chapters.SUFFIX}")
    with naming(path):
        if len({part.resolve() for part in parts}) < len(parts):
            raise LogcovError("a chapter is given twice")
        as_text = parts == sorted(parts) and len({part.parent for part in parts}) == 1
        if as_text and (numbered := in_order(parts)) != parts:  # as a wildcard gives 1, 10, 2
            early, due = next(
                pair for pair in zip(parts, numbered, strict=True) if len({*pair}) > 1
            )
            raise LogcovError(f"{early.name} comes before {due.name}: name the chapters in order")
        chapters.ChapterReader(parts, None, Decoding(), _file_reader)
    chapters.write_list(path, parts)
    return path


def files_of(path: Path) -> list[Path]:
    """Return the files that hold a source's frames."""
    parts = chapters.read_list(path) if chapters.is_list(path) else [path]
    return [file for part in parts for file in (frame_files(part) if part.is_dir() else [part])]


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


def _reader(clip: Clip, decoding: Decoding) -> Reader:
    if isinstance(clip.source, np.ndarray):
        return ArrayReader(clip.source, clip.fps)
    if chapters.is_list(path := local_path(clip.source)):
        return chapters.ChapterReader(chapters.read_list(path), clip.fps, decoding, _file_reader)
    return _file_reader(path, clip.fps, decoding)


def _file_reader(path: Path, fps: float | None, decoding: Decoding) -> Reader:
    if local_path(path).is_dir():
        return folder_reader(path, fps)
    if path.suffix.lower() == ".npy":
        return ArrayReader(path, fps)
    if is_stack(path) or is_measurement(path):
        return StackReader([path], fps)
    return VideoReader(path, fps, decoding)


def _has_clock(clip: Clip) -> bool | None:
    try:
        with closing(_reader(clip, Decoding())) as reader:
            return _is_clocked(reader)
    except (LogcovError, OSError):
        return None  # whoever reads it will report it


def _is_clocked(reader: Reader) -> bool:
    """Some recorders write one frame for each tick of a millisecond clock."""
    return 0 < (reader.own_fps or 0) <= FASTEST_CREDIBLE_FPS


def _warn_once(path: Path, reader: Reader) -> None:
    mine = object()
    if _told.setdefault((path.resolve(), path.stat().st_mtime_ns), mine) is not mine:
        return
    assumed = f"it states no frame rate, so {DEFAULT_FPS:g} frames a second is assumed"
    if reader.own_fps:
        assumed = f"it is read at the {reader.own_fps:.0f} frames a second that it claims"
    elif isinstance(reader, FolderReader) and reader.stride > 1:
        assumed += (
            f" for a video of which one frame in {reader.stride} was saved, "
            f"so {DEFAULT_FPS / reader.stride:g} of these pictures a second"
        )
    warnings.warn(
        f"{path}: {assumed}. If that is wrong, give the rate with "
        "--fps, a table's fps column or Clip(fps=)",
        AssumedRateWarning,
        stacklevel=2,
    )
