"""The header that logcov 0.1 wrote, turned into today's."""

import os
from pathlib import Path
from typing import Any

from msgspec import Struct

from logcov.learning.model_header import FORMAT, Record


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
    for clip, stored in zip(old.clips, header["clips"], strict=True):
        changes = {"region": stored.get("crop") or old.settings.get("crop")}
        if clip.file is not None:
            # Its recording was its absolute path, which must not be saved again.
            changes["recording"] = f"file {numbers.setdefault(clip.recording, len(numbers))}"
            moved = os.path.join(folder, clip.source or clip.file)  # noqa: PTH118
            if not os.path.exists(clip.file) and os.path.exists(moved):  # noqa: PTH110
                changes["file"] = moved
        clips.append(stored | changes)
    descriptor = old.descriptor | {"blocks": [block]}
    return header | {"descriptor": descriptor, "clips": clips, "arrays": arrays}
