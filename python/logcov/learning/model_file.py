"""A model as one file: a JSON header, plain arrays and a checksum. See docs/model-file.md."""

import hashlib
import json
import os
import stat
import struct
from pathlib import Path
from typing import Any

import numpy as np

from logcov.base import files
from logcov.base.errors import LogcovError
from logcov.learning import model_header
from logcov.learning.model import Model
from logcov.segments.segments import join

MAGIC = b"\x89LOGCOV\n"
FORMAT_VERSION = 1
MAX_HEADER_BYTES = 64 << 20
MAX_FILE_BYTES = 4 << 30

# The magic, the format's version, and the sizes of the header and of the arrays.
_PREFIX = struct.Struct("<8sIIQ")
_CHECKSUM_BYTES = hashlib.sha256().digest_size


def save(model: Model, path: str | os.PathLike[str]) -> None:
    """Write the model whole, or leave `path` as it was."""
    path = _checked_path(path)
    header = json.dumps(model_header.write(model), allow_nan=False).encode()
    header += b" " * (-len(header) % 8)
    segments = join([example.segments for example in model.examples])
    arrays = [np.ascontiguousarray(getattr(segments, name), "<f8") for name in model_header.ARRAYS]
    if model.settings.background is not None:
        arrays.append(np.ascontiguousarray(model.settings.background))
    size = sum(array.nbytes for array in arrays)
    _check_limits(len(header), size)
    prefix, checksum = _PREFIX.pack(MAGIC, FORMAT_VERSION, len(header), size), hashlib.sha256()
    with files.whole(path) as temporary, temporary.open("wb") as file:
        for part in (memoryview(prefix + header), *(array.data for array in arrays)):
            checksum.update(part)
            file.write(part)
        file.write(checksum.digest())


def load(path: str | os.PathLike[str], n_jobs: int | None = None) -> Model:
    """Read a model. Nothing in the file is run, and nothing is allocated on its word alone."""
    path = _checked_path(path)
    try:
        header, arrays = _read(path)
        return model_header.read(header, arrays, n_jobs)
    except OSError as error:
        raise LogcovError(f"{path}: cannot read the model: {error.strerror}") from None
    except LogcovError as error:
        raise LogcovError(f"{path}: {error}") from None


def _read(path: Path) -> tuple[Any, memoryview]:
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):  # Opening a pipe would wait for ever.
        raise LogcovError("not a logcov model: it is not a file")
    with path.open("rb") as file:
        prefix = file.read(_PREFIX.size)
        header_size, array_size = _sizes(prefix, status.st_size)
        header, arrays = file.read(header_size), file.read(array_size)
        checksum = hashlib.sha256(prefix + header)
        checksum.update(arrays)
        if file.read(_CHECKSUM_BYTES) != checksum.digest():
            raise LogcovError("the model has been altered or damaged: its checksum does not match")
    try:
        return json.loads(header.decode()), memoryview(arrays)
    except (ValueError, RecursionError):
        raise LogcovError("the model is damaged: its header is not JSON") from None


def _sizes(prefix: bytes, actual: int) -> tuple[int, int]:
    if not prefix or not MAGIC.startswith(prefix[: len(MAGIC)]):
        raise LogcovError("not a logcov model")
    if len(prefix) < _PREFIX.size:
        raise LogcovError(f"the model is cut short, after {actual} bytes")
    _, version, header_size, array_size = _PREFIX.unpack(prefix)
    if version > FORMAT_VERSION:
        raise LogcovError(
            f"the model has format version {version}, which is newer than the {FORMAT_VERSION} "
            "that this logcov reads: upgrade logcov"
        )
    if version < 1:
        raise LogcovError("the model is damaged: it has no format version")
    _check_limits(header_size, array_size)
    stated = _PREFIX.size + header_size + array_size + _CHECKSUM_BYTES
    if actual != stated:
        fault = "is cut short" if actual < stated else "has been altered"
        raise LogcovError(f"the model {fault}: it has {actual} bytes, and should have {stated}")
    return header_size, array_size


def _check_limits(header_size: int, array_size: int) -> None:
    if header_size > MAX_HEADER_BYTES or header_size + array_size > MAX_FILE_BYTES:
        raise LogcovError(
            f"the model is past the limit of {MAX_FILE_BYTES >> 30} GiB, "
            f"or of {MAX_HEADER_BYTES >> 20} MiB for its header"
        )


def _checked_path(path: Any) -> Path:
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise LogcovError(f"a model's path must be a file name, not {path!r}")
    return Path(path)
