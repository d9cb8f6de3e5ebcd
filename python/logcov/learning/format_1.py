"""The header that logcov 0.1 wrote, turned into today's."""

import os
import re
from itertools import product
from os.path import exists
from pathlib import Path
from typing import Any

from msgspec import Struct

from logcov.learning.model_format import FORMAT
from logcov.learning.model_header import Record


class _Header(Struct):
    settings: dict[str, Any]
    descriptor: dict[str, Any]
    dimension: int
    background: list[int] | None
    clips: list[Record]


def upgraded(header: dict[str, Any], folder: Path) -> dict[str, Any]:
    """`folder` holds the model's file."""
    old = FORMAT.checked(header, _Header)
    block = name, _ = old.descriptor.get("features"), old.descriptor.get("version")
    n, d = sum(clip.segments for clip in old.clips), old.dimension
    shapes = {f"{name}.covariances": [n, d, d], f"{name}.means": [n, d], "start": [n], "end": [n]}
    shapes |= {f"{name}.counts": [n], f"{name}.changes": [n]}
    arrays = {key: {"type": "<f8", "shape": shape} for key, shape in shapes.items()}
    if old.background is not None:
        arrays["background"] = {"type": "|u1", "shape": old.background}
    clips, numbers = [], dict[str, int]()
    moved = _moved({clip.file for clip in old.clips if clip.file}, folder)
    for clip, stored in zip(old.clips, header["clips"], strict=True):
        changes = {"region": stored.get("crop") or old.settings.get("crop")}
        if clip.file is not None:
            # Its recording was its absolute path, which must not be saved again.
            changes["recording"] = f"file {numbers.setdefault(clip.recording, len(numbers))}"
            changes["file"] = moved.get(clip.file, clip.file)
        clips.append(stored | changes)
    descriptor = old.descriptor | {"blocks": [block]}
    return header | {"descriptor": descriptor, "clips": clips, "arrays": arrays}


def _moved(files: set[str], folder: Path) -> dict[str, str]:
    """Return where missing videos are now, if they have moved together with the model.

    One old folder stands for the project, so that videos of one name are never taken for each
    other. The model may lie in the project's folder, or in one within it.
    """
    lost = {file: re.split(r"[/\\]", file) for file in files if not exists(file)}  # noqa: PTH110
    shared = os.path.commonprefix([parts[:-1] for parts in lost.values()])  # noqa: RUF071
    for depth, root in product(range(1, len(shared) + 1), (folder, folder.parent)):
        places = {file: str(root.joinpath(*parts[depth:])) for file, parts in lost.items()}
        if any(map(exists, places.values())):
            return places
    return {}
