"""A model as one file. See docs/model-file.md."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from logcov.base import files
from logcov.base.container import CHECKSUM_BYTES
from logcov.base.errors import LogcovError
from logcov.learning import format_1, model_header
from logcov.learning.model import Model
from logcov.learning.model_format import FORMAT


def save(model: Model, path: files.StrPath) -> Model:
    """Write the model whole, or leave `path` as it was. Return the model with its new `path`."""
    real = _real(path)
    with files.locked(path):
        if model.edited and model.path == real and _checksum(real) not in (None, model.checksum):
            raise LogcovError(
                f"{path}: another run has changed it since this model was read, and that work "
                "would be lost. Load it again and repeat the change, or save under another name"
            )
        checksum = FORMAT.write(Path(path), *model_header.write(model, real.parent))
    return replace(model, path=real, checksum=checksum, edited=False)


def load(path: files.StrPath, n_jobs: int | None = None) -> Model:
    """Read a model of any format so far."""
    real = _real(path)
    try:
        version, header, data, checksum = FORMAT.read(real)
        if version == 1:
            header = format_1.upgraded(header, real.parent)
        arrays = FORMAT.arrays(header.get("arrays"), data)
        model = model_header.read(header, arrays, real.parent, n_jobs)
    except OSError as error:
        raise LogcovError(f"{path}: cannot read the model: {error.strerror}") from None
    except LogcovError as error:
        raise LogcovError(f"{path}: {error}") from None
    return replace(model, path=real, checksum=checksum)


def _checksum(path: Path) -> bytes | None:
    try:
        with path.open("rb") as file:
            file.seek(-CHECKSUM_BYTES, os.SEEK_END)
            return file.read()
    except OSError:
        return None


def _real(path: Any) -> Path:
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise LogcovError(f"a model's path must be a file name, not {path!r}")
    return Path(os.path.realpath(path))
