"""Spoilt files give a LogcovError, or else tracks and regions that keep their rules."""

import random
import re

import numpy as np
import pytest

from logcov import LogcovError
from logcov.actors.regions import read_arenas, read_zones
from logcov.actors.track_files import read_tracks
from logcov.actors.whereabouts import AWAY
from pose_files import TIMES, VIDEO, WRITERS, sleap_hdf5, walk

TOKENS = [
    *b"nan inf -1 0 1e300 1e-300 999999999 1,000 x y time coords a.x single".split(),
    *(b'"', b"'", b",", b";", b"\xff", b"\0", b"", b" ", b"\n", b"\r", b"\t"),
]
TEXTS = {
    "own": "actor,time,x,y,width,height,heading,state\n"
    + "".join(f"a,{n / 25},{n},9,20,30,45,seen\n" for n in range(8)),
    "mot": "".join(f"{n},{n % 2},5,6,20,30,1,-1,-1,-1\n" for n in range(1, 9)),
    "arenas": "arena,x,y,width,height\na,0,0,50,50\nb,50,0,50,50\n",
    "zones": 'zone,x,y,width,height,points\na,0,0,5,5\nb,0,0\nb,9,0\nb,0,9\nc,,,,,"1,1 5,1 1,5"\n',
}


def spoil(data, chance, binary):
    if binary:
        data = bytearray(data)
        for _ in range(chance.randint(1, 4)):
            data[chance.randrange(len(data))] = chance.randrange(256)
        return bytes(data)
    pieces = re.split(rb"([,\n])", data)
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(len(pieces))
        pieces[at] = chance.choice([chance.choice(TOKENS), chance.choice(pieces)])
    return b"".join(pieces[: chance.choice([None, None, None, at])])


def check(kind, path):
    if kind == "arenas":
        assert all(min(box) >= 0 and min(box[2:]) > 0 for box in read_arenas(path).values())
    elif kind == "zones":
        assert all(len(each) > 2 and np.isfinite(each).all() for each in read_zones(path).values())
    else:
        found = read_tracks(path, VIDEO[:8]).at(TIMES[:8])
        seen = found.states < AWAY
        assert np.isfinite(found.boxes[seen]).all() and (found.boxes[seen][:, 2:] > 0).all()
        assert np.isnan(found.boxes[~seen]).all()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("rounds", [60, pytest.param(3000, marks=pytest.mark.slow)])
@pytest.mark.parametrize("kind", [*TEXTS, *WRITERS])
def test_spoilt_files(tmp_path, kind, rounds):
    path, chance, refused = tmp_path / "file", random.Random(0), 0
    if kind in TEXTS:
        path.write_text(TEXTS[kind])
    else:
        kind(path, {"a": walk(frames=8)[2], "b": walk(y=170, frames=8)[2]})
    check(kind, path)
    clean = path.read_bytes()
    for _ in range(rounds):
        path.write_bytes(spoil(clean, chance, binary=kind is sleap_hdf5))
        try:
            check(kind, path)
        except LogcovError as error:
            assert str(error).startswith(f"{path}: ")
            refused += 1
    assert 0 < refused < rounds
