"""Which network a model uses, and loading exactly that one."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import Annotated, Protocol

import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from logcov.base.errors import LogcovError
from logcov.features.network import files
from logcov.video.frames import Pixels

NETWORK = "network"
"""The block's name."""

_LOADING = Lock()


class Encoder(Protocol):
    shape: tuple[int, int]
    """The height and width of the RGB pictures that it takes."""

    def __call__(self, picture: Pixels) -> NDArray[np.float32]: ...


@dataclass(frozen=True)
class Network:
    """All that a model file says of its network. Nothing is loaded until footage is described."""

    name: str = field(compare=False)
    """A name on the hub, or a folder's real path. A copy elsewhere is the same network."""
    revision: Annotated[str, Meta(pattern=r"\A([0-9a-f]{40}|sha256:[0-9a-f]{64})\Z")]
    """The hub's commit, or the digest of the folder's files."""
    size: Annotated[int, Meta(ge=1)]
    """The length of its vectors."""

    @staticmethod
    def named(name: str) -> "Network":
        """Return the network in this folder, or of this name on the hub, as it is now."""
        with _using(name):
            name = files.full_name(name)
            encoder = _load(name, revision := files.present_revision(name))
        return Network(name, revision, len(encoder(np.zeros((*encoder.shape, 3), np.uint8))))

    @property
    def is_folder(self) -> bool:
        return self.revision.startswith(files.DIGEST)

    def is_named(self, name: str | None) -> bool:
        return name is not None and self.name in (name, files.full_name(name))

    def encoder(self) -> Encoder:
        with _using(self.name):
            if self.is_folder and files.digest(Path(self.name)) != self.revision:
                raise LogcovError(
                    "the weights or settings in the folder have changed since training. "
                    "Put the old files back, or train the model again"
                )
            return _load(self.name, self.revision)

    def __str__(self) -> str:
        return f"{self.name} (revision {self.revision.removeprefix(files.DIGEST)[:12]})"


@contextmanager
def _using(name: str) -> Iterator[None]:
    try:
        with _LOADING:
            yield
    except LogcovError as error:
        raise LogcovError(f"the network {name}: {error}") from error
    except ImportError as error:
        raise LogcovError(
            f'the network {name} needs torch and transformers: pip install "logcov[network]"'
        ) from error


@lru_cache(2)  # A judgement: enough to compare two, and each may take gigabytes.
def _load(name: str, revision: str) -> Encoder:
    from logcov.features.network.encoder import PretrainedEncoder

    return PretrainedEncoder(name, revision)
