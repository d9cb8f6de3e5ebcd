"""ELAN's files, both ways against pympi-ling."""

import pytest
from pympi import Eaf

from logcov import Bout, LogcovError, Timeline
from logcov.datasets import read_table
from logcov.formats import write


def marks(path, **options):
    return [(m.video, m.actor, m.label, m.start, m.end) for m in read_table(path, **options)]


def test_pympi_reads_ours_and_we_read_its_corrections(tmp_path):
    male = Timeline("v/a.mp4", [Bout(0, 1.2346, "<é>"), Bout(1, 3, "sing")], actor="male")
    write([male, Timeline("v/a.mp4", [Bout(0, 2, "01")], actor="female")], tmp_path / "x.eaf")
    eaf = Eaf(tmp_path / "x.eaf")
    assert {tier: eaf.get_annotation_data_for_tier(tier) for tier in eaf.get_tier_names()} == {
        "male": [(0, 1235, "<é>")],
        "male 2": [(1000, 3000, "sing")],
        "female": [(0, 2000, "01")],
    }
    assert eaf.get_linked_files()[0]["RELATIVE_MEDIA_URL"] == "./v/a.mp4"
    eaf.add_annotation("female", 2000, 2500, "rest")
    eaf.to_file(tmp_path / "y.eaf")
    assert marks(tmp_path / "y.eaf") == [
        ("v/a.mp4", "male", "<é>", 0, 1.235),
        ("v/a.mp4", "male", "sing", 1, 3),
        ("v/a.mp4", "female", "01", 0, 2),
        ("v/a.mp4", "female", "rest", 2, 2.5),
    ]


def test_a_renamed_tier_keeps_its_region_or_is_refused(tmp_path):
    arenas = [Timeline("a", [Bout(0, 1, "x")], None, (n, 0, 8, 8), str(n)) for n in (1, 2)]
    write(arenas, path := tmp_path / "x.eaf")
    path.write_text(path.read_text().replace('TIER_ID="2"', 'TIER_ID="right"'))
    assert [mark.crop for mark in read_table(path)] == [arena.crop for arena in arenas]
    path.write_text(path.read_text().replace('PARTICIPANT="2"', ""))
    with pytest.raises(LogcovError, match="its region is unknown"):
        read_table(path)


@pytest.fixture
def eaf():
    eaf = Eaf()
    eaf.add_linked_file("file:///C:/lab/sound.wav", time_origin=9000)
    eaf.add_linked_file("file:///C:/lab/day%201.mp4", time_origin=500)
    eaf.add_annotation("default", 0, 1000, " walk ")
    return eaf


def test_we_read_pympis_tiers(eaf, tmp_path):
    (tmp_path / "day 1.mp4").touch()
    eaf.add_linguistic_type("gloss", "Symbolic_Association", timealignable=False)
    eaf.add_tier("posture", part="Ann")
    eaf.add_tier("kind", "gloss", parent="posture")
    eaf.add_annotation("posture", 2000, 3000, "")
    eaf.add_ref_annotation("kind", "posture", 2500, "sit")
    eaf.to_file(path := tmp_path / "x.eaf")
    with pytest.warns(UserWarning, match="no text are left out of the tier 'posture': 1"):
        found = marks(path)
    video = str(tmp_path / "day 1.mp4")
    assert found == [(video, None, "walk", 0.5, 1.5), (video, "Ann", "sit", 2.5, 3.5)]
    assert marks(path, only_layers=["kind"]) == found[1:]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("?>", '?><!DOCTYPE a [<!ENTITY x "y">]>', "DOCTYPE"),
        ("?>", '?><!DOCTYPE a SYSTEM "outside.dtd">', "DOCTYPE"),
        (" walk ", "&x;", "not sound XML"),
        ("milliseconds", "PAL-frames", "milliseconds"),
        ('TIME_VALUE="1000"', 'TIME_VALUE="soon"', "the tier 'default' at 0 ms: .* not a time"),
    ],
)
def test_what_is_refused(eaf, tmp_path, old, new, cause):
    eaf.header["TIME_UNITS"] = "milliseconds"
    eaf.to_file(path := tmp_path / "x.eaf")
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(LogcovError, match=cause):
        marks(path)
