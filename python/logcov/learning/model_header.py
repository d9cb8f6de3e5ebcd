"""What a model file's header says, and the checks that it passes before it is believed."""

import os
from collections.abc import Callable
from dataclasses import asdict, fields, replace
from functools import cache, partial
from pathlib import Path
from typing import Annotated, Any, TypeAlias, cast

import numpy as np
from msgspec import Meta, Struct, to_builtins
from numpy.typing import NDArray

from logcov.base.container import Pieces
from logcov.base.errors import LogcovError
from logcov.base.files import name_from
from logcov.features.blocks import Block
from logcov.features.network.network import NETWORK
from logcov.geometry.regulariser import Regulariser
from logcov.learning.examples import Example, check_limits, cropped, is_label, label_problems
from logcov.learning.fingerprints import KnownSegments
from logcov.learning.model import Model
from logcov.learning.model_format import FORMAT
from logcov.segments.descriptor import Descriptor
from logcov.segments.packing import PIECE, Packed, layout_of
from logcov.segments.settings import MAX_TICKS, Settings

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


def write(model: Model, folder: Path) -> tuple[dict[str, Any], dict[str, Pieces]]:
    """Return the header and the arrays for a file in `folder`."""
    name = cache(partial(name_from, folder))
    records = []
    for e in model.examples:
        of = e.segments
        file, source = (name(of.file), None) if of.file else (None, of.source)
        place = {key: getattr(of, key) for key in _OF_SEGMENTS}
        given: dict[str, Any] = {"label": e.label, "group": e.group, "start": e.start, "end": e.end}
        records.append(Record(segments=len(of), file=file, source=source, **given, **place))
    settings, how = _with_folder(model.settings, model.descriptor, name)
    header = {
        "settings": {name: getattr(settings, name) for name in _SETTINGS},
        "descriptor": asdict(how),
        "tuning": model.judge.tuning,
        "clips": to_builtins(records, enc_hook=float),
    }
    clips = [example.segments for example in model.examples]
    arrays = {
        at: [np.asarray(getattr(clip, at), float) for clip in clips] for at in ("start", "end")
    }
    for key in clips[0].blocks:
        arrays |= _arrays(key, [clip.blocks[key] for clip in clips])
    if model.settings.background is not None:
        arrays["background"] = [np.asarray(model.settings.background)]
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
    settings, how = _with_folder(settings, how, lambda name: _located(folder, name)[1])

    n = sum(clip.segments for clip in clips)
    start, end = _numbers(arrays, "start", n), _numbers(arrays, "end", n)
    sizes = {each.name: (each.size, each.size) for each in how.sets}
    if how.network:
        sizes[NETWORK] = how.network.size, 0
    blocks = {name: _block(arrays, name, n, *size, how) for name, size in sizes.items()}
    FORMAT.require(np.all(sum(block.counts for block in blocks.values())), "numbers")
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


def _with_folder(
    settings: Settings, how: Descriptor, rename: Callable[[str], str]
) -> tuple[Settings, Descriptor]:
    """A network's folder is named from the model's own, as the videos are."""
    if not (how.network and how.network.is_folder):
        return settings, how
    network = replace(how.network, name=rename(how.network.name))
    return replace(settings, network=network.name), replace(how, network=network)


def _settings(stored: dict[str, Any], background: NDArray[Any] | None) -> Settings:
    if unknown := sorted(set(stored).difference(_SETTINGS)):  # To ignore one would change answers.
        raise LogcovError(f"this logcov does not know the setting {unknown[0]!r}: upgrade logcov")
    if background is not None:
        is_picture = background.ndim >= 2 and background.shape[2:] in ((), (3,))
        FORMAT.require(is_picture and background.size and background.dtype == "u1", "background")
    views = FORMAT.checked(stored.get("crop_views", ()), tuple[tuple[Count, Count], ...])
    checked: dict[str, Any] = {"crop_views": views, "background": background}
    return Settings(**stored | checked)


def _arrays(name: str, blocks: list[Any]) -> dict[str, Pieces]:
    if all(isinstance(block, Packed) for block in blocks):
        return {f"{name}.packed": [block.codes for block in blocks]}
    return {
        f"{name}.{part}": [np.asarray(getattr(block, part), float) for block in blocks]
        for part in Block._fields
    }


def _block(arrays: Arrays, name: str, n: int, means: int, spreads: int, how: Descriptor) -> Block:
    if (codes := arrays.get(f"{name}.packed")) is not None:
        FORMAT.require(0 < means <= codes.size, "arrays")
        layout = layout_of(means, spreads, how)
        FORMAT.require(codes.dtype == "u1" and codes.shape == (n, layout.itemsize), "arrays")
        block = cast(Block, Packed(codes, layout))
    else:
        shapes = zip(Block._fields, [(n,), (n,), (n, means), (n, spreads, spreads)], strict=True)
        block = Block(*(_numbers(arrays, f"{name}.{part}", *shape) for part, shape in shapes))
    regularise = Regulariser(block.covariances, 1) if codes is None and spreads else None
    for first in range(0, n, PIECE):
        part = block.rows(slice(first, first + PIECE))
        with np.errstate(invalid="ignore"):  # Even to copy a signalling NaN gives a warning.
            counts, changes = part.counts, part.changes
        blank = part.rows(counts == 0)  # Where a block saw nothing, all of its row is 0.
        FORMAT.require(((counts == 0) | (counts >= 1) & (counts < MAX_VALUE)).all(), "numbers")
        FORMAT.require(
            not blank.variances.any() and 0 <= changes.min() <= changes.max() <= 1, "numbers"
        )
        if regularise:
            regularise(part.covariances, 1)  # It refuses non-covariances, which no code stands for.
    return block


def _numbers(arrays: Arrays, name: str, *shape: int) -> NDArray[np.float64]:
    FORMAT.require(name in arrays and arrays[name].shape == shape, "arrays")
    values = np.asarray(arrays[name], float)
    FORMAT.require(
        -MAX_VALUE < values.min(initial=0) <= values.max(initial=0) < MAX_VALUE, "numbers"
    )
    return values


def _located(folder: Path, name: str) -> tuple[str, str]:
    """Return a video's name from the working folder, and its real path."""
    try:
        file = os.path.realpath(folder / os.path.expanduser(name))  # noqa: PTH111
    except ValueError:
        raise LogcovError("the model is damaged: invalid file name") from None
    return name_from(os.curdir, file), file
