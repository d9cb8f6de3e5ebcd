"""The recordings that a run has finished, kept on disk until its outputs are whole."""

import hashlib
import warnings
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path

from logcov import video
from logcov.base.container import Container
from logcov.base.errors import LogcovError
from logcov.bouts.timeline import Timeline

_FILE = Container("record", b"LOGCOVFN", 1)
_NAMES = "?" * 64 + ".record"


@dataclass(frozen=True)
class _Record:
    key: str
    timelines: list[Timeline]
    warnings: list[str]
    tracks: str
    """The stamps of the files of tracks that the timelines name."""


class Finished:
    """A file with a checksum for each recording, named by all that its timelines depend on."""

    def __init__(self, output: Path) -> None:
        self._folder = output.with_name(f".{output.name[:50]}.finished")
        self.reused = 0

    def get(
        self, question: object, files: Iterable[str], answer: Callable[[], list[Timeline]]
    ) -> list[Timeline]:
        """Return what `answer` gave before, or else gives now. Its warnings are repeated too."""
        key = hashlib.sha256(ascii((version("logcov"), question, _stamps(files))).encode())
        path = self._folder / f"{key.hexdigest()}.record"
        if record := _read(path):
            self.reused += 1
        else:
            with warnings.catch_warnings(record=True) as caught:
                found = answer()
            record = _Record(path.stem, found, [str(w.message) for w in caught], _tracks(found))
            with suppress(OSError, LogcovError):  # A full disk must not cost the result.
                self._folder.mkdir(exist_ok=True)
                _FILE.write(path, asdict(record), {})
        for message in record.warnings:
            warnings.warn(message, stacklevel=2)
        return record.timelines

    def discard(self) -> None:
        with suppress(OSError):
            for path in list(self._folder.glob(_NAMES)):
                path.unlink()
            self._folder.rmdir()


def _read(path: Path) -> _Record | None:
    with suppress(OSError, LogcovError):
        record = _FILE.checked(_FILE.read(path).header, _Record)
        if (record.key, record.tracks) == (path.stem, _tracks(record.timelines)):
            return record
    return None


def _tracks(timelines: list[Timeline]) -> str:
    return _stamps(sorted({each.tracks for each in timelines if each.tracks}))


def _stamps(sources: Iterable[str]) -> str:
    """A copy can preserve the modification time, but not the time of the change itself."""
    stamps: list[object] = []
    for source in sources:
        with suppress(OSError, ValueError, LogcovError):  # Whoever reads it will report it.
            for file in video.files_of(Path(source).resolve()):
                status = file.stat()
                stamps.append((str(file), status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    return ascii(stamps)
