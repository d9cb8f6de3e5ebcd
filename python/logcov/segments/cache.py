"""The `memory` keyword: results for each clip, kept until its file changes."""

from collections.abc import Callable, Sequence
from functools import cache
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

import numpy as np

from logcov.base.clip import Clip
from logcov.base.errors import LogcovError
from logcov.segments.stream import file_of

if TYPE_CHECKING:
    import joblib

Memory: TypeAlias = "joblib.Memory | str | PathLike[str] | None"
Result = TypeVar("Result")


class Cache:
    """A `joblib.Memory`, or its folder, that is asked about all of a file's clips at once."""

    def __init__(self, memory: Memory) -> None:
        self._recall = None
        if memory is not None:
            import joblib

            if not isinstance(memory, joblib.Memory | str | PathLike):
                raise LogcovError(f"memory must be a joblib.Memory or a folder, not {memory!r}")
            try:
                is_folder = isinstance(memory, str | PathLike)
                store: Any = joblib.Memory(fspath(memory), verbose=0) if is_folder else memory
                self._recall = store.cache(_recall, ignore=["compute"])
            except (OSError, ValueError) as error:
                raise LogcovError(f"memory: cannot keep a cache in {memory}: {error}") from None

    def get(
        self,
        purpose: object,
        clips: Sequence[Clip],
        compute: Callable[[Sequence[Clip]], list[Result | LogcovError]],
    ) -> list[Result | LogcovError]:
        """Return a result for each clip of one file. `compute` gets those that are not kept."""
        recall = self._recall
        if recall is None or (stamp := _stamp(clips[0])) is None:
            return compute(clips)
        keys = [(purpose, stamp, clip.start, clip.end, clip.fps, clip.crop) for clip in clips]
        missing = [i for i, key in enumerate(keys) if not recall.check_call_in_cache(key, None)]

        @cache
        def fresh() -> dict[int, Result | LogcovError]:
            return dict(zip(missing, compute([clips[i] for i in missing]), strict=True))

        def result(index: int) -> Any:
            def work() -> Result:
                found = fresh()[index] if index in missing else compute([clips[index]])[0]
                if isinstance(found, LogcovError):
                    raise found  # Failures are not kept.
                return found

            try:
                return recall(keys[index], work)
            except LogcovError as error:
                return error

        return [result(index) for index in range(len(clips))]


def _recall(key: object, compute: Callable[[], Result]) -> Result:
    return compute()


def _stamp(clip: Clip) -> object:
    """Return what changes when the source does, or None if it cannot be read."""
    if isinstance(clip.source, np.ndarray):
        import joblib

        return joblib.hash(clip.source)
    path = Path(str(file_of(clip)))
    try:
        files = sorted(path.iterdir()) if path.is_dir() else [path]
        stats = [(str(file), file.stat()) for file in files]
    except (OSError, ValueError):
        return None
    # A copy can preserve the modification time, but not the time of the change itself.
    return [(name, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for name, stat in stats]
