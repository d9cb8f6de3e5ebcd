"""A network's three files, on the Hugging Face hub or in a folder. No other is ever fetched."""

import hashlib
import os
from functools import cache
from pathlib import Path

from logcov.base.errors import LogcovError

CONFIG, PREPROCESSING, WEIGHTS = "config.json", "preprocessor_config.json", "model.safetensors"
DIGEST = "sha256:"
"""How a folder's revision begins. Any other revision is a commit on the hub."""

_WHY = {WEIGHTS: "logcov loads only safetensors, since other kinds of weights can run code"}


def full_name(name: str) -> str:
    """Return a folder's real path. Any other name is one on the hub, and stays as it is."""
    path = os.path.expanduser(name)  # noqa: PTH111
    return os.path.realpath(path) if os.path.isdir(path) else name  # noqa: PTH112


def present_revision(name: str) -> str:
    """Return the digest of the folder with this full name, or else the hub's latest commit."""
    return digest(Path(name)) if Path(name).is_absolute() else _latest_commit(name)


def digest(folder: Path) -> str:
    if not os.path.isdir(folder):  # noqa: PTH112
        raise LogcovError("there is no such folder")
    files = [folder / file for file in (CONFIG, PREPROCESSING, WEIGHTS)]
    try:
        stats = [(file, file.stat()) for file in files if file.is_file()]
        return _digest(*((file, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for file, s in stats))
    except OSError as error:
        raise LogcovError(f"the folder cannot be read: {error.strerror}") from None


def fetch(name: str, revision: str | None, file: str) -> Path:
    """Return one file. That of a commit comes from the hub's own cache, once it is there."""
    if revision and revision.startswith(DIGEST):
        if not (path := Path(name, file)).is_file():
            raise _lacks(file)
        return path
    from huggingface_hub import errors, hf_hub_download

    try:
        return Path(hf_hub_download(name, file, revision=revision))
    except errors.RemoteEntryNotFoundError:
        raise _lacks(file) from None
    except errors.HFValidationError:
        raise LogcovError("it is no folder, nor a name like facebook/dinov2-small") from None
    except Exception as error:  # The client passes on those of its HTTP library.
        wanted = f"its revision {revision}" if revision else "it is no folder, and it"
        cause = " ".join(str(error).split())
        raise LogcovError(f"{wanted} cannot be had from the Hugging Face hub: {cause}") from error


@cache  # So that all the folds of one search get the same.
def _latest_commit(name: str) -> str:
    return fetch(name, None, CONFIG).parent.name  # The cache's layout is snapshots/COMMIT/FILE.


@cache
def _digest(*stamps: tuple[Path, int, int, int]) -> str:
    """The files are read again only if their sizes or times have changed."""
    whole = hashlib.sha256()
    for path, *_ in stamps:
        with path.open("rb") as file:
            whole.update(path.name.encode() + hashlib.file_digest(file, "sha256").digest())
    return DIGEST + whole.hexdigest()


def _lacks(file: str) -> LogcovError:
    return LogcovError(f"it has no {file}" + (f": {_WHY[file]}" if file in _WHY else ""))
