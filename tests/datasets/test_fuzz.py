"""Whatever a table holds, it gives sound rows or a LogcovError that is safe to print."""

import io
import math
import random
import re
import zipfile

import numpy as np
import pytest
from openpyxl import Workbook

from logcov import LogcovError
from logcov.base.text import printable
from logcov.datasets import read_dataset, read_table

pytestmark = pytest.mark.filterwarnings("ignore::logcov.video.AssumedRateWarning")

SEEDS = [
    b'video,label,group,start,end,crop,fps\na.npy,x,p,0.5,1,"0,0,8,8",25\na.npy,y,q,0:01,2,,25\n',
    b"Title\n\nVideo;Label;start_frame;end_frame;start\n.\\a.npy;1;0;20;0,0\na.npy;01;20;40;\n",
    b"video\tstart\tend\tlabel\tconfidence\na.npy\t0\t1\t(unknown)\t1\na.npy\t1\t2\t'=x\t1\n",
    b"Observation id,Source,Time offset (s),Media duration (s),Behavior,Behavior type,Start (s),"
    b"Stop (s)\nd,player #1:a.npy;a.npy,0.5,4.0;4.0,x,STATE,5,6\nd,a.npy,0,4,y,POINT,1,1\n",
    b'[{"video": "a.npy", "start": 0.0, "end": 1.5, "label": "=x", "confidence": null}]',
    b"file,action,onset (ms),length (min),x,roi\na.npy,x,500,0.02,,\n",
    b"a.npy 1\n./a.npy 1\nframes 163 2\nYoYo/v_YoYo_g01_c01.avi\n",
]
PIECES = [
    *(bytes([byte]) for byte in b"\0\r\n\t\x1b\xff \"',;|:./\\-019"),
    *b"nan inf 1e99 1e-99 .. PK\x03\x04 \xef\xbb\xbf \xff\xfe \xed\xa0\x80 video label fps".split(),
    *(text.encode() for text in ("٣", "²", "\u2028", "\x85", "İ", "9" * 400, "a" * 5000)),
]


def mutated(data, chance):
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(len(data) + 1)
        donor = chance.choice(SEEDS)[chance.randrange(60) :][: chance.randrange(30)]
        insert = chance.choice([b"", donor, chance.choice(PIECES), chance.choice(PIECES)])
        data = data[:at] + insert + data[at + chance.choice([0, 0, 1, 3, 12]) :]
    return data


def workbook_parts():
    book, file = Workbook(), io.BytesIO()
    for row in (["video", "label", "start", "end"], ["a.npy", 1, 0.5, 2], ["a.npy", "y", 2, "=1"]):
        book.active.append(row)
    book.save(file)
    with zipfile.ZipFile(file) as archive:
        return {name: archive.read(name) for name in archive.namelist() if "docProps" not in name}


def mutated_workbook(parts, chance):
    sheet, file = "xl/worksheets/sheet1.xml", io.BytesIO()
    start, end = chance.choice([m.span() for m in re.finditer(rb'(?<=[>"])[\w.]+', parts[sheet])])
    changed = parts[sheet][:start] + chance.choice(PIECES) + parts[sheet][end:]
    with zipfile.ZipFile(file, "w") as archive:
        for name, part in (parts | {sheet: changed}).items():
            archive.writestr(zipfile.ZipInfo(name), part)
    return file.getvalue() if chance.random() < 0.8 else mutated(file.getvalue(), chance)


def accepted(path, data):
    path.write_bytes(data)
    notes = []
    try:
        for row in read_table(path, note=notes.append):
            assert row.video and row.label
            assert 0 <= (row.start or 0) < (math.inf if row.end is None else row.end), data
        dataset = read_dataset(path, "rest", note=notes.append)
        assert dataset.clips and all(dataset.labels) and all(dataset.groups or []), data
    except LogcovError as error:
        assert str(error).startswith(str(path)), data
        assert all(printable(line) == line for line in notes + str(error).split("\n")), data
        return False
    return True


@pytest.fixture
def path(tmp_path):
    np.save(tmp_path / "a.npy", np.zeros((100, 16, 16), np.uint8))
    return tmp_path / "table"


@pytest.mark.parametrize("count", [1000, pytest.param(100_000, marks=pytest.mark.slow)])
def test_mutated_tables(path, count):
    chance, parts = random.Random(count), workbook_parts()
    outcomes = [
        accepted(
            path,
            mutated(chance.choice(SEEDS), chance) if n % 20 else mutated_workbook(parts, chance),
        )
        for n in range(count)
    ]
    assert 0.01 < np.mean(outcomes) < 0.9  # the inputs reach both ends of the reader


FINDS = {
    "seconds after the end frame": b"video,label,start,end_frame\na.npy,x,3,20",
    "the same, at a given rate": b"video,label,start,end_frame,fps\na.npy,x,3,20,25",
}


@pytest.mark.parametrize("find", FINDS)
def test_what_fuzzing_found(path, find):
    assert not accepted(path, FINDS[find])
