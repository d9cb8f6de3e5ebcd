"""What a model file's header says, and the checks that it passes before it is believed."""

import math
from dataclasses import fields
from types import NoneType
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from logcov.base.clip import as_crop
from logcov.base.errors import LogcovError
from logcov.features.blocks import Block
from logcov.geometry.matching import Regulariser
from logcov.learning.examples import Example, label_problems
from logcov.learning.model import Model
from logcov.segments.descriptor import Descriptor, Kind
from logcov.segments.segments import Segments
from logcov.segments.settings import MAX_TICKS, Settings

MAX_CLIPS = 200_000
MAX_CLASSES = 10_000
# Far above any time, count or covariance, and far enough below overflow to be squared.
MAX_VALUE = 1e100

_SETTINGS = [
    field.name for field in fields(Settings) if field.name not in ("background", "crop_views")
]
ARRAYS = ("covariances", "means", "start", "end", "counts", "changes")
_NUMBER = (int, float)


def write(model: Model) -> dict[str, Any]:
    background: Any = model.settings.background
    _check_counts(len(model.examples), len(model.classes))
    return {
        "settings": {name: getattr(model.settings, name) for name in _SETTINGS},
        "descriptor": {
            name: getattr(model.descriptor, name)
            for name in ("features", "kind", "length", "step", "centre", "version")
        },
        "dimension": model.descriptor.lead.size,
        "background": None if background is None else background.shape,
        "tuning": model.judge.tuning,
        "clips": [
            {
                "source": example.source,
                "file": example.segments.file,
                "recording": example.recording,
                "start": example.start,
                "end": example.end,
                "crop": example.crop,
                "label": example.label,
                "group": example.group,
                "span": example.segments.span,
                "segments": len(example.segments),
            }
            for example in model.examples
        ],
    }


def read(header: Any, data: memoryview, n_jobs: int | None) -> Model:
    """Return the model that `header` and the arrays in `data` stand for."""
    descriptor = _descriptor(_get(header, "descriptor", dict))
    size = descriptor.lead.size
    _require(_get(header, "dimension", int) == size, "dimension")
    clips = _get(header, "clips", list)
    labels = [_get(clip, "label", str, bool, *_NUMBER) for clip in clips]
    _check_counts(len(clips), len(set(labels)))
    _require(not label_problems(labels), "label")
    counts = [_get(clip, "segments", int) for clip in clips]
    _require(min(counts, default=0) > 0, "segments")

    arrays, background = _arrays(data, sum(counts), size, _background_shape(header))
    stored = _get(header, "settings", dict)
    _require(sorted(stored) == sorted(_SETTINGS), "settings")
    settings = Settings(**stored, background=background)
    _require(settings.allows(descriptor), "settings")

    examples, row = [], 0
    for clip, count in zip(clips, counts, strict=True):
        rows = {name: array[row : row + count] for name, array in arrays.items()}
        examples.append(_example(clip, rows, descriptor))
        row += count
    tuning = _get(header, "tuning", dict)
    return Model.from_examples(examples, settings, tuning=tuning, n_jobs=n_jobs)


def _descriptor(stored: dict[str, Any]) -> Descriptor:
    features, kind = _get(stored, "features", str), _get(stored, "kind", str)
    _require(kind in get_args(Kind), "descriptor")
    length, step = _get(stored, "length", int), _get(stored, "step", int)
    _require(2 <= length <= MAX_TICKS and 1 <= step <= MAX_TICKS, "descriptor")
    centre, version = _get(stored, "centre", bool), _get(stored, "version", int)
    return Descriptor(((features, version),), kind, length, step, centre)


def _background_shape(header: Any) -> list[int] | None:
    shape: list[int] | None = _get(header, "background", list, NoneType)
    if shape is not None:
        _require(len(shape) >= 2 and shape[2:] in ([], [3]), "background")
        _require(all(type(side) is int and side > 0 for side in shape), "background")
    return shape


def _arrays(
    data: memoryview, n: int, d: int, picture: list[int] | None
) -> tuple[dict[str, NDArray[np.float64]], NDArray[np.uint8] | None]:
    """Return views of `data`, once its size is known to be the one that the header implies."""
    shapes = {name: [n] for name in ARRAYS} | {"covariances": [n, d, d], "means": [n, d]}
    sizes = [math.prod(shape) for shape in shapes.values()]
    size = 8 * sum(sizes)
    _require(size + (math.prod(picture) if picture else 0) == len(data), "segments")
    values = np.frombuffer(data[:size], "<f8")
    _require(bool(values.min() > -MAX_VALUE and values.max() < MAX_VALUE), "numbers")
    parts = np.split(values, np.cumsum(sizes)[:-1])
    arrays = {name: part.reshape(shapes[name]) for name, part in zip(shapes, parts, strict=True)}
    counts, changes = arrays["counts"], arrays["changes"]
    _require(bool(counts.min() >= 1 and 0 <= changes.min() <= changes.max() <= 1), "numbers")
    covariances = arrays["covariances"]
    Regulariser(n_jobs=1).fit(covariances)(covariances)  # It refuses what is no covariance.
    return arrays, np.frombuffer(data[size:], np.uint8).reshape(picture) if picture else None


def _example(clip: Any, rows: dict[str, Any], descriptor: Descriptor) -> Example:
    span, source = _get(clip, "span", list), _get(clip, "source", str)
    _require(len(span) == 2 and all(_has_type(time, _NUMBER) for time in span), "span")
    file = _get(clip, "file", str, NoneType)
    return Example(
        source,
        _get(clip, "start", NoneType, *_NUMBER),
        _get(clip, "end", NoneType, *_NUMBER),
        as_crop(_get(clip, "crop", list, NoneType)),
        clip["label"],
        _get(clip, "group", str, bool, NoneType, *_NUMBER),
        Segments(
            {descriptor.features: Block(*(rows[name] for name in Block._fields))},
            rows["start"],
            rows["end"],
            descriptor,
            source,
            tuple(span),
            file,
            as_crop(clip["crop"]),
        ),
        _get(clip, "recording", str),
    )


def _check_counts(clips: int, classes: int) -> None:
    if clips > MAX_CLIPS or classes > MAX_CLASSES:
        raise LogcovError(
            f"the model is past the limit of {MAX_CLIPS} clips in {MAX_CLASSES} classes"
        )


def _get(record: Any, key: str, *types: type) -> Any:
    _require(isinstance(record, dict) and key in record and _has_type(record[key], types), key)
    return record[key]


def _has_type(value: Any, types: tuple[type, ...]) -> bool:
    return type(value) in types and (type(value) not in _NUMBER or abs(value) < MAX_VALUE)


def _require(condition: bool, what: str) -> None:
    if not condition:
        raise LogcovError(f"the model is damaged: invalid {what}")
