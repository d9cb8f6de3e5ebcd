"""Outputs that are written whole, by one run at a time, and never over an input."""

import errno
import os
import re
import secrets
import shutil
from collections.abc import Callable, Iterable, Iterator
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


@contextmanager
def locked(path: StrPath, waiting: Callable[[], object] = lambda: None) -> Iterator[None]:
    """Keep other runs from changing `path` during the block. `waiting` is called if one is."""
    from filelock import FileLock, Timeout

    require_writable(path)
    target = Path(os.path.realpath(path))
    name = target.with_name(f".{target.name[:50]}.lock")  # Cut to fit any file system.
    # A singleton, so that one block may hold another.
    lock, timeout = FileLock(name, is_singleton=True, on_acquired=_require_linked), 0
    while True:
        try:
            lock.acquire(timeout)
            break
        except Timeout:
            waiting()
            timeout = -1
        except _DeletedError:
            continue
        except OSError as error:
            if error.errno in (errno.ENOSYS, errno.ENOTSUP, errno.ENOLCK):
                break  # A disk with no locks. Saving a model still notices another's change.
            raise LogcovError(f"{path}: cannot be locked: {error.strerror or error}") from error
    try:
        yield
    finally:
        if lock.lock_counter <= 1:
            with suppress(OSError):
                name.unlink()
        lock.release()


class _DeletedError(Exception):
    """The lock's last holder deleted its file just after this run had opened it."""


def _require_linked(descriptor: int) -> None:
    if os.fstat(descriptor).st_nlink == 0:
        raise _DeletedError


def name_from(folder: StrPath, path: str) -> str:
    """Name the real `path` from `folder`, with `~` for a home folder that the name would show.

    `Path(folder, os.path.expanduser(name))` leads back to it.
    """
    start, own = Path(os.path.realpath(folder)), str(Path.home().resolve())
    # Another person's, too: a model of format 1 has the paths of whoever trained it.
    other = re.match(r"(?i)(.*?/(?:home|users)/[^/]+|/root)/", path.replace("\\", "/"))
    for home in (own, other and path[: other.end(1)]):
        inside = home and path.startswith((f"{home}/", f"{home}\\"))
        if home and inside and not start.is_relative_to(home):
            return "~" + path[len(home) :].replace("\\", "/")
    try:
        name = Path(os.path.relpath(path, start)).as_posix()
    except ValueError:  # another drive
        return path
    return f"./{name}" if name.startswith("~") else name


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
