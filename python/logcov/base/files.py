"""Outputs that are written whole or not at all, and never over an input."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeAlias

from logcov.base.errors import LogcovError

StrPath: TypeAlias = str | os.PathLike[str]


@contextmanager
def whole(path: StrPath) -> Iterator[Path]:
    """Give a temporary path, with the same suffix, that replaces `path` if the block succeeds."""
    target = Path(os.path.realpath(path))  # write through a link, as open() would
    require_writable(path)
    temporary = target.with_name(f".logcov-{secrets.token_hex(6)}{target.suffix[:16]}")
    try:
        yield temporary
        with temporary.open("rb+") as file:
            os.fsync(file.fileno())  # or a power cut could leave the new name on an empty file
        if target.exists():
            shutil.copymode(target, temporary)
        temporary.replace(target)
    except OSError as error:
        raise LogcovError(f"{path}: cannot be written: {error.strerror or error}") from error
    finally:
        with suppress(OSError):
            temporary.unlink()


def require_writable(path: StrPath) -> None:
    """Refuse a place where no file can be written."""
    target = Path(os.path.realpath(path))
    try:
        if target.is_dir():
            cause = "it is a folder"
        elif target.exists() and not target.is_file():
            cause = "it is not a regular file"
        elif not target.parent.is_dir():
            cause = "its folder does not exist"
        elif target.exists() and not os.access(target, os.W_OK):
            cause = "it is read-only"
        elif not os.access(target.parent, os.W_OK):
            cause = "its folder is read-only"
        else:
            return
    except OSError as error:
        cause = error.strerror or str(error)
    raise LogcovError(f"{path}: cannot be written: {cause}")


def refuse_overwriting(outputs: Iterable[StrPath | None], inputs: Iterable[object]) -> None:
    """Check, before the long work, that each output can be written and is not an input.

    Links and other spellings of a path count as the path. An input that is a folder of frames
    stands for the files in it. Inputs that are no paths, and outputs that are None, are skipped.
    """
    wanted = [output for output in outputs if output is not None]
    places = [Path(os.path.realpath(output)) for output in wanted]
    given = {_identity(source) for source in inputs if isinstance(source, str | os.PathLike)}
    for output, place in zip(wanted, places, strict=True):
        require_writable(output)
        if places.count(place) > 1:
            raise LogcovError(f"{output}: is named for two outputs. Give each its own name")
        if place.exists() and (_identity(place) in given or _identity(place.parent) in given):
            raise LogcovError(f"{output}: would overwrite an input. Choose another name")


def _identity(path: StrPath) -> tuple[int, int] | None:
    try:
        status = Path(path).stat()
    except (OSError, ValueError):
        return None
    return status.st_dev, status.st_ino
