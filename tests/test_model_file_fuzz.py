"""A mutated model file is refused on loading, or it is a whole model that says what it holds."""

import copy
import hashlib
import json
import random
import struct

import numpy as np
import pytest

from clip_sets import labelled
from logcov import NO_MOTION, LogcovError, Recognizer
from logcov.demo import draw_scene
from logcov.learning import model_file
from model_bytes import SAMPLES, opened, sealed

NUMBERS = [0, -1, 1, 2, 13, 251, 2**31, 2**64, 10**400, 0.5, -0.0, 1e-300, 1e99, 1e308]
WORDS = ["", "flow", "motion", "footage", "sparse", "nearest", "mean", "euclid", "\ud800", "\0"]
OTHERS = [None, True, False, [], {}, [[]], [1, 1], [0, 0, 5, 5], {"a": 1}]
FLOATS = [0, -1, 1e-320, 1e-160, 1e12, 9e99, -9e99, 1e308, float("inf"), float("nan")]


@pytest.fixture(scope="module")
def seeds(tmp_path_factory):
    path = tmp_path_factory.mktemp("fuzz") / "seed"
    files = [(SAMPLES / "v1-thesis.logcov").read_bytes()]
    for recognizer, data in [
        (Recognizer.thesis(), labelled(people=[0])),
        (Recognizer.thesis(classifier="sparse", crop=(0, 0, 96, 72)), labelled(people=[0])),
        (Recognizer.thesis(background=draw_scene(0, (96, 72))), labelled([0], masks=False)),
        (Recognizer(), labelled(people=[0, 1])),
    ]:
        recognizer.set_params(step=0.8).fit(*data).save(path)
        files.append(path.read_bytes())
    return files


def mutate_bytes(content, rng):
    place = min(int(rng.expovariate(rng.choice([0.05, 0.002]))), len(content) - 1)
    noise = rng.randbytes(rng.choice([1, 1, 4, 8]))
    rest = rng.choice([place + len(noise), place + len(noise), place, place + 20, len(content)])
    return content[:place] + noise + content[rest:]


def slots(value):
    """Yield (container, key) for everything inside a JSON value."""
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from slots(value[key])


def mutate_header(header, rng):
    for _ in range(rng.choice([1, 1, 2, 4])):
        every = list(slots(header))
        (container, key), (other, other_key) = rng.choice(every), rng.choice(every)
        if rng.random() < 0.1:
            del container[key]
        else:
            pool = rng.choice([NUMBERS, FLOATS, WORDS, OTHERS, [other[other_key]]])
            container[key] = copy.deepcopy(rng.choice(pool))
    return header


def mutate_numbers(arrays, rng):
    changed = bytearray(arrays)
    run = rng.choice([1, 1, 13, 169, 1000])
    place = 8 * rng.randrange(rng.choice([30, len(arrays) // 8]))
    filler = struct.pack("<d", rng.choice(FLOATS)) * run
    changed[place : place + len(filler)] = filler
    return bytes(changed[: len(arrays)])


def mutate(content, rng):
    """One mutation in five meets the checksum. The others are sealed, to get behind it."""
    (header, arrays), version = opened(content), content[8]
    match rng.randrange(5):
        case 0:
            return mutate_bytes(content, rng)
        case 1:
            return sealed(mutate_bytes(json.dumps(header).encode(), rng), arrays, version)
        case 2:
            return sealed(header, mutate_numbers(arrays, rng), version)
    return sealed(mutate_header(header, rng), arrays, version)


def assert_sound(model, content):
    """What the model holds is what the file says, and could have come from training."""
    assert hashlib.sha256(content[:-32]).digest() == content[-32:]
    records = opened(content)[0]["clips"]
    for example, record in zip(model.examples, records, strict=True):
        assert repr((example.label, example.group)) == repr((record["label"], record.get("group")))
        segments = example.segments
        assert len(segments) == record["segments"] and list(segments.span) == record["span"]
        assert (np.diff(segments.start) > 0).all() and (segments.start < segments.end).all()
        assert sum(block.counts for block in segments.blocks.values()).min() >= 1
        assert 0 <= segments.changes.min() <= 1
        values = np.linalg.eigvalsh(segments.covariances)
        assert (values[:, 0] >= -1e-6 * np.abs(values).max(axis=1)).all()
        prediction = model.predict(segments, n_jobs=1)
        assert prediction.label in (*model.classes, NO_MOTION)
        assert prediction.probabilities.sum() == pytest.approx(1)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("inputs", [600, pytest.param(100_000, marks=pytest.mark.slow)])
def test_fuzz(seeds, tmp_path, inputs):
    path, loaded = tmp_path / "mutant", 0
    for seed in range(inputs):
        rng = random.Random(seed)
        path.write_bytes(content := mutate(rng.choice(seeds), rng))
        try:
            model = model_file.load(path, n_jobs=1)
        except LogcovError as error:
            assert str(error).startswith(f"{path}: "), f"seed {seed}"
            continue
        loaded += 1
        assert_sound(model, content)
        model_file.save(model, path)
        assert_sound(model_file.load(path, n_jobs=1), path.read_bytes())
    assert loaded > 0.02 * inputs  # Or the checks above would see too little.
