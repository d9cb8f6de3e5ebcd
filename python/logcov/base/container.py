"""A JSON header and named arrays in one file with a checksum. See docs/model-file.md."""

import hashlib
import json
import math
import stat
import struct
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, TypeAlias, TypeVar

import msgspec
import numpy as np
from numpy.typing import NDArray

from logcov.base import files
from logcov.base.errors import LogcovError

# Judgements: room for the most clips that a model holds, at 20 s each, with their actors' trails.
MAX_HEADER_BYTES = 1 << 30
MAX_FILE_BYTES = 16 << 30
CHECKSUM_BYTES = hashlib.sha256().digest_size

# The magic, the format's version, and the sizes of the header and of the arrays.
_PREFIX = struct.Struct("<8sIIQ")
Schema = TypeVar("Schema")
Pieces: TypeAlias = list[NDArray[Any]]
"""The rows of one array, which need not be joined to be written."""


class _Array(msgspec.Struct):
    type: Literal["<f8", "<f4", "<f2", "<i8", "<i4", "|i1", "|u1"]
    shape: Annotated[
        list[Annotated[int, msgspec.Meta(ge=0, le=MAX_FILE_BYTES)]], msgspec.Meta(max_length=4)
    ]


class Contents(NamedTuple):
    version: int
    header: dict[str, Any]
    data: memoryview
    checksum: bytes


@dataclass(frozen=True)
class Container:
    """One kind of file. Nothing in it is run, and nothing is allocated on its word alone."""

    noun: str
    magic: bytes
    version: int

    def write(
        self, path: Path, header: dict[str, Any], arrays: Mapping[str, NDArray[Any] | Pieces]
    ) -> bytes:
        """Write the file whole, or leave `path` as it was. Return its checksum."""
        listing, parts = {}, []
        for name, array in arrays.items():
            pieces = array if isinstance(array, list) else [array]
            dtype, rows = pieces[0].dtype.newbyteorder("<"), sum(map(len, pieces))
            listing[name] = {"type": dtype.str, "shape": (rows, *pieces[0].shape[1:])}
            parts += [np.ascontiguousarray(piece, dtype) for piece in pieces]
        text = json.dumps(header | {"arrays": listing}, allow_nan=False).encode()
        text += b" " * (-len(text) % 8)
        size = sum(part.nbytes for part in parts)
        self._check_limits(len(text), size)
        prefix, checksum = _PREFIX.pack(self.magic, self.version, len(text), size), hashlib.sha256()
        with files.whole(path) as temporary, temporary.open("wb") as file:
            for data in chain([memoryview(prefix + text)], (part.data for part in parts)):
                checksum.update(data)
                file.write(data)
            file.write(checksum.digest())
        return checksum.digest()

    def read(self, path: Path) -> Contents:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):  # Opening a pipe would wait for ever.
            raise LogcovError(f"not a logcov {self.noun}: it is not a file")
        with path.open("rb") as file:
            prefix = file.read(_PREFIX.size)
            version, header_size, array_size = self._sizes(prefix, status.st_size)
            try:
                text, data = file.read(header_size), file.read(array_size)
            except MemoryError:
                raise self._error("is too large for this computer's memory") from None
            checksum = hashlib.sha256(prefix + text)
            checksum.update(data)
            if file.read(CHECKSUM_BYTES) != checksum.digest():
                raise self._error("has been altered or damaged: its checksum does not match")
        try:
            header = json.loads(text.decode())  # msgspec refuses file names that are not Unicode.
        except (ValueError, RecursionError):
            raise self._error("is damaged: its header is not JSON") from None
        header = self.checked(header, dict[str, Any])
        return Contents(version, header, memoryview(data), checksum.digest())

    def arrays(self, listing: object, data: memoryview) -> dict[str, NDArray[Any]]:
        """Return views of `data`, as the header's `arrays` lists them."""
        listed, arrays, offset = self.checked(listing, dict[str, _Array]), {}, 0
        for name, each in listed.items():
            end = offset + np.dtype(each.type).itemsize * math.prod(each.shape)
            self.require(end <= len(data) and sum(each.shape) <= len(data), "arrays")
            arrays[name] = np.frombuffer(data[offset:end], each.type).reshape(each.shape)
            offset = end
        self.require(offset == len(data), "arrays")
        return arrays

    def checked(self, value: object, schema: type[Schema]) -> Schema:
        try:
            return msgspec.convert(value, schema)
        except (msgspec.ValidationError, UnicodeError) as error:
            raise self._error(f"is damaged: invalid header: {error}") from None

    def require(self, condition: object, what: str) -> None:
        if not condition:
            raise self._error(f"is damaged: invalid {what}")

    def _sizes(self, prefix: bytes, actual: int) -> tuple[int, int, int]:
        if not prefix or not self.magic.startswith(prefix[: len(self.magic)]):
            raise LogcovError(f"not a logcov {self.noun}")
        if len(prefix) < _PREFIX.size:
            raise self._error(f"is cut short, after {actual} bytes")
        _, version, header_size, array_size = _PREFIX.unpack(prefix)
        if version > self.version:
            raise self._error(
                f"has format version {version}, which is newer than the {self.version} "
                "that this logcov reads: upgrade logcov"
            )
        self.require(version >= 1, "format version")
        self._check_limits(header_size, array_size)
        stated = _PREFIX.size + header_size + array_size + CHECKSUM_BYTES
        if actual != stated:
            fault = "is cut short" if actual < stated else "has been altered"
            raise self._error(f"{fault}: it has {actual} bytes, and should have {stated}")
        return version, header_size, array_size

    def _check_limits(self, header_size: int, array_size: int) -> None:
        if header_size > MAX_HEADER_BYTES or header_size + array_size > MAX_FILE_BYTES:
            raise self._error(
                f"is past the limit of {MAX_FILE_BYTES >> 30} GiB, "
                f"or of {MAX_HEADER_BYTES >> 30} GiB for its header"
            )

    def _error(self, fault: str) -> LogcovError:
        return LogcovError(f"the {self.noun} {fault}")
