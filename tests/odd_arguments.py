"""Calls every public function, and everything in the core, with odd arguments.

test_odd_arguments.py runs this as a script, so that a crash ends only this process. Each call is
printed before it is made. Usage: odd_arguments.py public|core ROUNDS
"""

import inspect
import random
import re
import sys
import warnings
from functools import partial
from pathlib import Path
from types import WrapperDescriptorType

import numpy as np

import logcov
from clip_sets import labelled
from logcov import _core

RANDOM = np.random.default_rng(0)
ROOTS = RANDOM.normal(size=(6, 3, 3))
MATRICES = ROOTS @ ROOTS.swapaxes(1, 2) + np.eye(3)
PIXELS = RANDOM.integers(0, 256, (12, 20, 24), np.uint8)

INTEGERS = [0, 1, 1, 2, 2, 3, 8, -1, 251, 2**31 - 1, -(2**31), 2**63, 10**400]
FLOATS = [0.0, 0.04, 0.5, 1.0, -1.0, 1e-320, 3e9, 1e308, float("inf"), float("nan")]
TEXTS = ["riemann", "logeuclid", "euclid", "", ".", "x" * 5000, "a\0b", "\ud800"]
BYTES = [
    *(PIXELS, PIXELS[:2], PIXELS[0], PIXELS[..., :3], PIXELS[::-1, ::-1], PIXELS[..., ::-2]),
    *(PIXELS[:, :1, :1], PIXELS[:, :0], PIXELS[:0], PIXELS[0, :1], PIXELS > 99, PIXELS.T),
    np.broadcast_to(np.uint8(9), (12, 20, 24)),
    np.broadcast_to(np.uint8(9), (2, 3, 20000)),
]
NUMBERS = [
    *(MATRICES, MATRICES, MATRICES[0], MATRICES[:, 0], MATRICES[0, 0], MATRICES[:0], ROOTS),
    *(MATRICES * scale for scale in (0, -1, 1e-310, 1e300, np.inf, np.nan)),
    *(MATRICES[::-1, ::-1, ::-1], MATRICES[:, :2], MATRICES[:, :1, :1], MATRICES.astype(">f4")),
    *(np.empty(shape) for shape in [(0,), (3, 0), (0, 3), (2, 0, 0)]),
    *(np.arange(12) * step for step in (0.04, 0.04, 0, -1, 1e-9, 3e8, np.nan)),
    *(np.arange(6) * step for step in (1, 0, -1, 2**40)),
    *(np.array([0, 0.04]), np.array(1.0), np.eye(40)[None]),
]
OBJECTS = [None, True, b"x", 1j, object(), [], [[]], [None], [[1], [2, 3]], {}, (1, 2, 3, 4)]
OBJECTS += [np.array(["a"] * 6), np.array([None] * 6), MATRICES + 1j, np.zeros((9, 9, 9), "M8[s]")]
ANYTHING = [*INTEGERS, *FLOATS, *TEXTS, *BYTES, *NUMBERS, *OBJECTS]


def attempt(name, function, *arguments):
    print(name, *(getattr(a, "shape", None) or ascii(a)[:30] for a in arguments), flush=True)
    try:
        result = function(*arguments)
    except (TypeError, ValueError, OverflowError):
        return None  # Fair for a value of the wrong type. Any other error is a fault of ours.
    print("accepted", name)
    return result


def public_calls():
    """Return (function, valid keywords) for each public function."""
    sources, labels, groups = labelled(people=[0, 1])
    data = {"sources": sources, "labels": labels, "groups": groups}
    model = logcov.Recognizer.thesis().fit(sources, labels)
    model.save("model")
    fit = {"X": MATRICES, "y": [0, 1] * 3}

    def estimator(cls, fit):
        """Try each keyword of the constructor, and each argument of the main methods."""

        def run(X, y, query, **keywords):
            fitted = cls(**keywords).fit(X, y)
            return getattr(fitted, "predict", None) and fitted.predict(query)

        run.__qualname__ = cls.__name__
        return run, cls().get_params() | fit | {"query": fit["X"]}

    def of_clip(source, start=None, end=None, fps=None, crop=None):
        return logcov.describe(logcov.Clip(source, start, end, fps, crop), "flow")

    def streamed(frame, fps=25, time=None):
        stream = model.stream(fps)
        return stream.push(sources[0][0]), stream.push(frame, time), stream.close()

    def summed(dimension, samples, other):
        sums = logcov.Covariance(dimension)
        sums.update(samples)
        sums.merge(other)
        return sums.covariance

    def loaded(method):
        return lambda **keywords: getattr(logcov.load("model"), method)(**keywords)

    by_position = [
        (logcov.describe, sources[0]),
        (logcov.describe_many, sources),
        (logcov.evaluate, sources, labels, groups, logcov.Settings(thesis=True)),
        (logcov.load, "model"),
        (model.explain, sources[0]),
        (model.timeline, sources[0]),
        (model.predict_proba, sources),
        (model.score, sources, labels),
        (model.save, "copy"),
        (logcov.LogCovariance().fit(sources).transform, sources),
        (logcov.NearestClassifier().fit(**fit).kneighbors, MATRICES),
        (logcov.SparseClassifier().fit(**fit).residuals, MATRICES),
        *((getattr(logcov.spd, name), MATRICES) for name in ("logm", "expm", "mean", "tangent")),
        (logcov.spd.distances, MATRICES, MATRICES),
        (logcov.sparse.solve, MATRICES[:, 0], MATRICES[:, 1], 0.1),
        (of_clip, sources[0]),
        (streamed, sources[0][1]),
        (summed, 3, MATRICES[:, 0], logcov.Covariance(3)),
    ]
    return [
        *((function, bound(function, values)) for function, *values in by_position),
        (loaded("add"), data),
        (loaded("remove"), {"sources": sources[:1]}),
        estimator(logcov.Recognizer, {"X": sources[:2], "y": labels[:2]}),
        estimator(logcov.LogCovariance, {"X": sources[:2], "y": None}),
        estimator(logcov.NearestClassifier, fit),
        estimator(logcov.SparseClassifier, fit),
    ]


def bound(function, values):
    call = inspect.signature(function).bind(*values)
    call.apply_defaults()
    named = call.signature.parameters
    return {k: v for k, v in call.arguments.items() if named[k].kind != named[k].VAR_KEYWORD}


def try_public(rng, rounds):
    """One argument at a time is odd."""
    for function, valid in public_calls():
        function(**valid)
        for name in valid:
            for value in rng.sample(ANYTHING, min(rounds, len(ANYTHING))):
                odd = [value] if isinstance(valid[name], list) and rng.random() < 0.3 else value
                where = f"{function.__qualname__}({name}={' '.join(ascii(odd)[:60].split())})"
                attempt(where, partial(function, **valid | {name: odd}))


def core_arguments(function, rng, others):
    """Draw mostly values that suit the signature, so that calls get deep into the core."""
    signature = rng.choice(re.findall(r"\((.*)\) ->", function.__doc__))
    fitting = [MATRICES, MATRICES, MATRICES[0], MATRICES[:, 0], np.ones(3), np.arange(6) % 2]
    lists = {n: [[1] * n, [0, 0, 24, 20, 2][-n:], [2**31 - 1] * n, [np.nan] * n] for n in (2, 4, 5)}
    pools = {
        **{f"FixedSize({n})": (each, OBJECTS) for n, each in lists.items()},
        "Sequence[bool]": ([[True] * 2, [False] * 12], OBJECTS),
        "Sequence[typing.SupportsFloat": ([[1.0], [9.0, 40.0, 2.0]], NUMBERS),
        "uint8": ([PIXELS, PIXELS[:2], PIXELS[0], PIXELS[..., :3]], BYTES),
        "times": ([np.arange(n) / 25 + rng.randrange(9) for n in (2, 12)], NUMBERS),
        "numpy": (fitting, NUMBERS),
        "Float": ([0.04, 9.0], FLOATS),
        "Int": ([1, 2, 3, 8], INTEGERS),
        "bool": ([True, False], OBJECTS),
        "str": (["riemann", "logeuclid", *_core.available_paths()], TEXTS),
        "logcov": (others or OBJECTS, OBJECTS),
        "": ([None, MATRICES[0]], ANYTHING),
    }
    arguments = []
    for parameter in re.findall(r"(\w+: .*?)(?=, \w+: |$)", signature):
        usual, odd = next(pool for word, pool in pools.items() if word in parameter)
        if not parameter.startswith("self"):
            arguments.append(rng.choice(rng.choices([usual, odd, ANYTHING], [15, 4, 1])[0]))
    return arguments


def try_core(rng, rounds):
    def call(name, function, signed, others=()):
        return attempt(name, function, *core_arguments(signed, rng, others))

    modules = [_core, *filter(inspect.ismodule, vars(_core).values())]
    members = [(f"{m.__name__}.{n}", v) for m in modules for n, v in vars(m).items() if n[0] != "_"]
    for name, member in members:
        if inspect.isclass(member) and isinstance(member.__init__, WrapperDescriptorType):
            continue  # It has no constructor: only the core makes one.
        made = []
        for _ in range(rounds):
            if inspect.isroutine(member):
                call(name, member, member)
            elif inspect.isclass(member) and (instance := call(name, member, member.__init__)):
                made.append(instance)
                methods = [method for method in vars(member) if method[0] != "_"]
                for method in rng.choices(methods, k=6):
                    if callable(function := getattr(instance, method)):
                        call(f"{name}.{method}", function, function, made)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    assert not any(Path().iterdir()), "run this in an empty folder: odd names become files"
    {"public": try_public, "core": try_core}[sys.argv[1]](random.Random(0), int(sys.argv[2]))
