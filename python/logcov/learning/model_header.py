"""What a model file's header says, and the checks that it passes before it is believed."""

import os
from dataclasses import asdict, fields
from functools import cache, partial
from pathlib import Path
from typing import Annotated, Any, TypeAlias

import numpy as np
from msgspec import Meta, Struct, to_builtins
from numpy.typing import NDArray

from logcov.base.container import Container
from logcov.base.errors import LogcovError
from logcov.base.files import name_from
from logcov.features.blocks import Block
from logcov.geometry.regulariser import Regulariser
from logcov.learning.examples import Example, check_limits, cropped, is_label, label_problems
from logcov.learning.fingerprints import KnownSegments
from logcov.learning.model import Model
from logcov.segments.descriptor import Descriptor
from logcov.segments.segments import join
from logcov.segments.settings import MAX_TICKS, Settings

FORMAT = Container("model", b"\x89LOGCOV\n", version=2)
# Far above any time, count or covariance, and far enough below overflow to be squared.
MAX_VALUE = 1e100

Arrays: TypeAlias = dict[str, NDArray[Any]]
Time: TypeAlias = Annotated[float, Meta(gt=-MAX_VALUE, lt=MAX_VALUE)]
Count: TypeAlias = Annotated[int, Meta(ge=1)]
Offset: TypeAlias = Annotated[int, Meta(ge=0)]
Place: TypeAlias = Annotated[int, Meta(gt=-(2**31), lt=2**31)]
Length: TypeAlias = Annotated[int, Meta(ge=1, lt=2**31)]
_OF_SEGMENTS = ("recording", "span", "region", "actor", "view", "fps", "trail")
_SETTINGS = [field.name for field in fields(Settings) if field.name != "background"]


class Record(Struct, omit_defaults=True):
    """One training clip. A field that is added later needs a default."""

    label: str | bool | int | float
    recording: str
    span: tuple[Time, Time]
    segments: Count
    file: str | None = None
    source: str | None = None
    group: str | bool | int | float | None = None
    start: Time | None = None
    end: Time | None = None
    region: tuple[Offset, Offset, Count, Count] | None = None
    actor: str | None = None
    view: tuple[Count, Count] | None = None
    fps: Annotated[float, Meta(ge=1e-3, le=1e5)] | None = None
    trail: tuple[tuple[Time, Place, Place, Length], ...] = ()


class Header(Struct):
    settings: dict[str, Any]
    descriptor: Descriptor
    tuning: dict[str, Any]
    clips: list[Record]


def write(model: Model, folder: Path) -> tuple[dict[str, Any], Arrays]:
    """Return the header and the arrays for a file in `folder`."""
    name = cache(partial(name_from, folder))
    records = []
    for e in model.examples:
        of = e.segments
        file, source = (name(of.file), None) if of.file else (None, of.source)
        place = {key: getattr(of, key) for key in _OF_SEGMENTS}
        given: dict[str, Any] = {"label": e.label, "group": e.group, "start": e.start, "end": e.end}
        records.append(Record(segments=len(of), file=file, source=source, **given, **place))
    header = {
        "settings": {name: getattr(model.settings, name) for name in _SETTINGS},
        "descriptor": asdict(model.descriptor),
        "tuning": model.judge.tuning,
        "clips": to_builtins(records),
    }
    rows = join([example.segments for example in model.examples])
    arrays = {"start": rows.start, "end": rows.end}
    for block, values in rows.blocks.items():
        arrays |= {f"{block}.{part}": array for part, array in values._asdict().items()}
    arrays = {key: np.asarray(array, float) for key, array in arrays.items()}
    if model.settings.background is not None:
        arrays["background"] = np.asarray(model.settings.background)
    return header, arrays


def read(stored: dict[str, Any], arrays: Arrays, folder: Path, n_jobs: int | None) -> Model:
    """Return the model that a header and its arrays stand for, in a file in `folder`."""
    header = FORMAT.checked(stored, Header)
    how, clips = header.descriptor, header.clips
    FORMAT.require(2 <= how.length <= MAX_TICKS and 1 <= how.step <= MAX_TICKS, "descriptor")
    FORMAT.require(0 < len(how.blocks) == len(dict(how.blocks)), "descriptor")
    check_limits(labels := [clip.label for clip in clips])
    FORMAT.require(labels and not label_problems(labels), "label")
    FORMAT.require(all(clip.group is None or is_label(clip.group) for clip in clips), "group")
    settings = _settings(header.settings, arrays.get("background"))
    FORMAT.require(settings.allows(how), "settings")

    n = sum(clip.segments for clip in clips)
    start, end = _numbers(arrays, "start", n), _numbers(arrays, "end", n)
    blocks = {each.name: _block(arrays, each.name, n, each.size) for each in how.sets}
    FORMAT.require(blocks[how.features].counts.any(), "numbers")
    examples, row, locate = [], 0, cache(partial(_located, folder))
    for clip in clips:
        rows = slice(row, row := row + clip.segments)
        FORMAT.require(clip.span[0] < clip.span[1] and (clip.file or clip.source), "clip")
        ordered = np.diff(start[rows], prepend=-np.inf) > 0
        FORMAT.require(ordered.all() and (start[rows] < end[rows]).all(), "times")
        name, file = locate(clip.file) if clip.file else (clip.source or "", None)
        own = {key: block.rows(rows) for key, block in blocks.items()}
        place = {key: getattr(clip, key) for key in _OF_SEGMENTS}
        segments = KnownSegments(own, start[rows], end[rows], how, name, file=file, **place)
        FORMAT.require(cropped(segments, settings) is segments, "region")
        examples.append(Example(clip.start, clip.end, clip.label, clip.group, segments))
    return Model.from_examples(examples, settings, tuning=header.tuning, n_jobs=n_jobs)


def _settings(stored: dict[str, Any], background: NDArray[Any] | None) -> Settings:
    if unknown := sorted(set(stored).difference(_SETTINGS)):  # To ignore one would change answers.
        raise LogcovError(f"this logcov does not know the setting {unknown[0]!r}: upgrade logcov")
    if background is not None:
        is_picture = background.ndim >= 2 and background.shape[2:] in ((), (3,))
        FORMAT.require(is_picture and background.size and background.dtype == "u1", "background")
    views = FORMAT.checked(stored.get("crop_views", ()), tuple[tuple[Count, Count], ...])
    checked: dict[str, Any] = {"crop_views": views, "background": background}
    return Settings(**stored | checked)


def _block(arrays: Arrays, name: str, n: int, d: int) -> Block:
    shapes = zip(Block._fields, [(n,), (n,), (n, d), (n, d, d)], strict=True)
    block = Block(*(_numbers(arrays, f"{name}.{part}", *shape) for part, shape in shapes))
    seen = block.counts >= 1  # Where a block saw nothing, all of its row is 0.
    FORMAT.require(not block.counts[~seen].any(), "numbers")
    FORMAT.require(not block.covariances[~seen].any(), "numbers")
    FORMAT.require(0 <= block.changes.min() <= block.changes.max() <= 1, "numbers")
    Regulariser(block.covariances, 1)(block.covariances, 1)  # It refuses non-covariances.
    return block


def _numbers(arrays: Arrays, name: str, *shape: int) -> NDArray[np.float64]:
    FORMAT.require(name in arrays and arrays[name].shape == shape, "arrays")
    values = np.asarray(arrays[name], float)
    FORMAT.require(values.min() > -MAX_VALUE and values.max() < MAX_VALUE, "numbers")
    return values


def _located(folder: Path, name: str) -> tuple[str, str]:
    """Return a video's name from the working folder, and its real path."""
    try:
        file = os.path.realpath(folder / os.path.expanduser(name))  # noqa: PTH111
    except ValueError:
        raise LogcovError("the model is damaged: invalid file name") from None
    return name_from(os.curdir, file), file
