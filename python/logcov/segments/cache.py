"""The `memory` keyword: results for each clip, kept until its file changes."""

from __future__ import annotations

import hashlib
import pickle
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib.metadata import version
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from logcov import video
from logcov.base.clip import Clip
from logcov.base.errors import LogcovError
from logcov.base.files import whole

if TYPE_CHECKING:
    import joblib

Memory: TypeAlias = "joblib.Memory | str | PathLike[str] | None"
Result = TypeVar("Result")


class Cache:
    """Entries in the folder of a `joblib.Memory`. Each has a checksum, which joblib's own lack."""

    def __init__(self, memory: Memory) -> None:
        self._folder = None
        if memory is not None:
            import joblib

            if not isinstance(memory, joblib.Memory | str | PathLike):
                raise LogcovError(f"memory must be a joblib.Memory or a folder, not {memory!r}")
            try:
                is_folder = isinstance(memory, str | PathLike)
                store: Any = joblib.Memory(fspath(memory)) if is_folder else memory
            except (OSError, ValueError) as error:
                raise LogcovError(f"memory: cannot keep a cache in {memory}: {error}") from None
            if store.store_backend is not None:
                self._folder = Path(store.store_backend.location, "logcov", version("logcov"))

    def get(
        self,
        purpose: object,
        clips: Sequence[Clip],
        compute: Callable[[Sequence[Clip], Callable[[int, Any], Any]], list[Result | LogcovError]],
        usable: Callable[[Result], bool] = lambda result: True,
        keep: Callable[[Result], Result] = lambda result: result,
    ) -> list[Result | LogcovError]:
        """Return what `keep` makes of the result for each clip of one file.

        `compute` gets the clips that have no entry. So as not to hold all their results, it may
        exchange each for the kept one at once, by calling its second argument with its place too.
        """
        paths = self._paths(purpose, clips)
        results: dict[int, Result | LogcovError] = {
            i: keep(found) for i, path in enumerate(paths) for found in _read(path) if usable(found)
        }
        missing = [index for index in range(len(clips)) if index not in results]

        def done(place: int, result: Result | LogcovError) -> Result | LogcovError:
            if (index := missing[place]) not in results and not isinstance(result, LogcovError):
                if paths:
                    _write(paths[index], result)
                result = keep(result)
            return results.setdefault(index, result)

        if missing:
            for place, result in enumerate(compute([clips[index] for index in missing], done)):
                done(place, result)
        return [results[index] for index in range(len(clips))]

    def _paths(self, purpose: object, clips: Sequence[Clip]) -> list[Path]:
        if self._folder is None or (stamp := stamp_of(clips[0])) is None:
            return []
        import joblib

        shared = joblib.hash((purpose, stamp))
        tracks = {each: joblib.hash(each) for each in {clip.tracks for clip in clips}}
        keys = [(shared, c.start, c.end, c.fps, c.crop, c.actor, tracks[c.tracks]) for c in clips]
        # Laid out as joblib's entries are, so that its `clear` and `reduce_size` cover them.
        return [self._folder / joblib.hash(repr(key)) / "output.pkl" for key in keys]


def _read(path: Path) -> list[Any]:
    """Return the entry's one value, or nothing if it is missing or damaged."""
    with suppress(OSError):
        content = path.read_bytes()
        if hashlib.sha256(path.parent.name.encode() + content[32:]).digest() == content[:32]:
            return [pickle.loads(content[32:])]
    return []


def _write(path: Path, value: object) -> None:
    content = pickle.dumps(value)
    with suppress(OSError, LogcovError):  # A full or read-only cache must not cost the result.
        path.parent.mkdir(parents=True, exist_ok=True)
        with whole(path) as temporary:
            checksum = hashlib.sha256(path.parent.name.encode() + content).digest()
            temporary.write_bytes(checksum + content)


def stamp_of(clip: Clip) -> object:
    """Return what changes when the source does, or None if it cannot be read."""
    if clip.file is None:
        return clip.source
    path = Path(clip.file)
    try:
        files = sorted(path.iterdir()) if path.is_dir() else [path, *video.files_of(path)]
        stats = [(str(file), file.stat()) for file in files]
    except (OSError, ValueError):
        return None
    # A copy can preserve the modification time, but not the time of the change itself.
    return [(name, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for name, stat in stats]
