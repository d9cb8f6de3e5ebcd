"""Whatever a tool's file holds, it gives sound bouts or a LogcovError that is safe to print."""

import gzip
import math
import random
import re

import pytest

from formats.test_boris import TABULAR_7, TABULAR_9, old
from logcov import Bout, LogcovError, Timeline, read_timelines
from logcov.base.text import printable
from logcov.formats import write

PIECES = [
    *b'null true NaN Infinity -1 1e308 1e-300 -0.001 [] {} [[]] "" "x" "\\ud800" "\\u0000"'.split(),
    *b"&#0; &#27; &x; < > --> <v ts1 a1 START STOP POINT NA ; | \xff \x1b \0 ~/ ../ %00".split(),
    *(b"", b"\n", b"\n\n", b"\t", b"9" * 400, b"[" * 5000, b"a" * 5000),
]
TOKEN = re.compile(rb'"[^"]*"|[\w.]+|\[[^][]*\]|\{[^{}]*\}|<[^<>]*/>|\W')
WORD = re.compile(rb"[\w.]+")


def seeds(folder):
    bouts = [Bout(0, 1, "x", 0.5, "nest"), Bout(1, 2.5, "y", 1), Bout(2, 3, "z", 1)]
    timeline = Timeline("a.mp4", bouts, 25, (0, 0, 8, 8), "male", 10, tracks="t.csv")
    for suffix in (".vtt", ".boris", ".eaf", ".json"):
        rate = 24 if suffix == ".json" else None
        write([timeline], path := folder / f"seed{suffix}", label_studio_fps=rate)
        yield path.read_bytes()
    for lines in (TABULAR_7, TABULAR_9, old((72, 73, 50), (18, 19, 200), files="a;b")):
        yield "\n".join(lines).replace("~", "\t").encode()


def mutated(data, chance):
    for _ in range(chance.randint(1, 2)):
        tokens = list(chance.choice([TOKEN, WORD]).finditer(data))
        start, end = chance.choice(tokens).span()
        data = data[:start] + chance.choice([*PIECES, *[chance.choice(tokens)[0]] * 9]) + data[end:]
    if chance.random() < 0.05:
        packed = bytearray(gzip.compress(data, mtime=0))
        packed[chance.randrange(len(packed))] ^= chance.randrange(2)
        return packed[: chance.choice([None, -9])]
    return data


def accepted(path, data, suffix):
    path.write_bytes(data)
    notes = []
    try:
        found = read_timelines(path, note=notes.append, label_studio_fps=24, point_length=1)
    except LogcovError as error:
        assert str(error).startswith(str(path)), data
        assert all(printable(line) == line for line in notes + str(error).split("\n")), data
        return False
    for bout in (bout for timeline in found for bout in timeline.bouts):
        assert bout.label and 0 <= bout.start < bout.end < math.inf, data
    write(found[:1], path.with_suffix(suffix))
    return True


@pytest.mark.parametrize("count", [300, pytest.param(100_000, marks=pytest.mark.slow)])
def test_mutated_files(tmp_path, count):
    chance, sound = random.Random(count), list(seeds(tmp_path))
    (tmp_path / "in").mkdir()
    suffixes = [".csv", ".vtt", ".boris", ".eaf", ".json"]
    taken = sum(
        accepted(tmp_path / "in/x", mutated(chance.choice(sound), chance), chance.choice(suffixes))
        for _ in range(count)
    )
    assert 0.05 < taken / count < 0.9  # the inputs reach both ends of the readers


def test_half_a_character_where_a_number_belongs(tmp_path):
    _, project, _, tasks, *_ = seeds(tmp_path)
    for data, number in ((project, b'"time offset": 0.0'), (tasks, b'"start": 1')):
        spoilt = data.replace(number, number.split(b":")[0] + b': "\\ud800"')
        assert not accepted(tmp_path / "x", spoilt, ".csv")
