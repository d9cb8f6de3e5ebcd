"""Tables as people save them give the rows of the clean table."""

import datetime
import json
import zipfile

import pytest
from openpyxl import Workbook

from logcov import LogcovError
from logcov.base import sheets, workbooks
from logcov.base.text import protect
from logcov.datasets import read_table

CLEAN = "video,label,start,end\nday 1/a.mp4,hüpfen,1.5,62.25\nb.mp4,01,0,3723.125\n"
ROWS = [("day 1/a.mp4", "hüpfen", 1.5, 62.25), ("b.mp4", "01", 0, 3723.125)]
HEADER = ["video", "label", "start", "end"]


def rows_of(path, **options):
    return [(row.video, row.label, row.start, row.end) for row in read_table(path, **options)]


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "clips.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return rows_of(path, **options)

    return read


@pytest.fixture
def workbook(tmp_path):
    def save(*tables, formats=()):
        book = Workbook()
        for rows in tables:
            sheet = book.create_sheet()
            for row in rows:
                sheet.append(row)
        for cell, number_format in dict(formats).items():
            sheet[cell].number_format = number_format
        book.save(tmp_path / "clips.xlsx")
        return tmp_path / "clips.xlsx"

    return save


SAVED_AS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons": "video;label;start;end\nday 1/a.mp4;hüpfen;1,5;62,25\nb.mp4;01;0;3723,125\n",
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "unicode text": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "old mac": CLEAN.replace("\n", "\r"),
    "header": "END (s),Label,Start,VIDEO\n62.25,hüpfen,1.5,day 1/a.mp4\n3723.125,01,0,b.mp4",
    "spaces": CLEAN.replace(",", " ,  ").replace("\n", "\xa0\n"),
    "quotes": CLEAN.replace(",hüpfen,", ', "hüpfen" ,'),
    "empty rows": "\n" + CLEAN.replace("\n", "\n,,,\n\n"),
    "title": 'sep=,\nVideo labels; week 3\n"By: A, B",,\n\n' + CLEAN,
    "title of two lines": '"Week 3\nCage 2";;\n' + CLEAN.replace(",", ";"),
    "json": json.dumps([dict(zip(HEADER, row, strict=True)) for row in ROWS], indent=2),
    "json lines": "\n".join(json.dumps(dict(zip(HEADER, row, strict=True))) for row in ROWS),
    "header again": CLEAN.replace("b.mp4", "video,label,start,end\nb.mp4"),
    "extra columns": (
        'class,video,label,start,end,notes\nx,day 1/a.mp4,hüpfen,1.5,62.25,"two\nlines"\n'
        "y,b.mp4,01,0,3723.125\n"
    ),
    "windows paths": CLEAN.replace("/", "\\"),
    "decomposed accent": CLEAN.replace("ü", "u\u0308"),
    "joined words": CLEAN.replace("video,label,start,end", "FileName,Label,StartTime,endtime"),
    "time format": CLEAN.replace("62.25", "12:01:02.25 AM").replace("3723.125", "1:02:03.125 AM"),
    "thousands": CLEAN.replace("3723.125", '"3,723.125"').replace("1.5", "\uff11.\uff15"),
    "clock": CLEAN.replace("62.25", "1:02.25").replace("3723.125", "01:02:03.125"),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_every_form_gives_the_clean_rows(read, form):
    assert read(SAVED_AS[form]) == ROWS


def test_excels_plain_csv_is_read_if_its_accents_are_in_other_columns(read):
    assert read("video;label;Prüfer\r\na.mp4;x;Jörg\r\n".encode("cp1252")) == [
        ("a.mp4", "x", None, None)
    ]


@pytest.mark.parametrize(
    ("headings", "cells"),
    [
        ("start,finish", "30,90"),
        ("in,out", "30,90"),
        ("From,To", "0:30,1:30"),
        ("onset,offset", "30,90"),
        ("t_start,t_end", "30,90"),
        ("Begin Time - ss.msec,End Time - ss.msec", "30.000,90.000"),
        ("start,length", "30,60"),
        ("onset (s),duration (ms)", "30,60000"),
        ("Start [ms],Stop [ms]", "30000,90000"),
        ("start_min,end_min", "0.5,1.5"),
        ("start in minutes,end in minutes", "0:30,1:30"),
        ("onset (frames),offset (frames),frame rate", "300,900,10"),
        ("frame_start,duration_frames,fps", "300,600,10"),
        ("start,end,duration", "30,,60"),
        ("start,end,length,from,to,offset", "30,90,12 cm,nest,feeder,3"),
    ],
)
def test_the_usual_names_and_units_of_times(read, headings, cells):
    assert read(f"video,label,{headings}\na,x,{cells}\n") == [("a", "x", 30, 90)]


@pytest.mark.parametrize(
    ("headings", "cells", "cause"),
    [
        ("start,bis", "30,90", "'bis' may hold times"),
        ("start,offset", "30,90", "'offset' may hold times"),
        ("time,duration", "30,60", "'time' may hold times"),
        ("Anfang,Ende", "30,90", "'Anfang' may hold times"),
        ("a,b", "1.5,90", "'b' may hold times"),
        ("first,last", "25,50", "'last' may hold times"),
        ("when", '"[1.0, 2.0]"', "'when' may hold times"),
        ("when", "1 to 2", "'when' may hold times"),
        ("start,end,cx,cy,width,height", "1,2,4,4,8,8", "'cx' may hold a region"),
        ("when", "30-90", "'when' may hold times"),
        ("start (h),end (h)", "1,2", "may hold times"),
        ("first frame,last frame", "1,20", "may hold times"),
        ("start,length (frames)", "1,20", "may hold times"),
        ("start (ms),end", "30,90", "only one of the columns .* has a unit"),
        ("start (ms),end (ms)", "500,1.500", "1.500 is ambiguous"),
        ("start,end", '"1,100","1,250"', "1,100 is ambiguous"),
        ("start,end,x,y,w,h", "1,2,0,0,8,8", "'x' may hold a region"),
        ("start,end,arena", "1,2,0 0 8 8", "'arena' may hold a region"),
        ("start,end,camera fps", "1,2,30", "'camera fps' may hold a frame rate"),
    ],
)
def test_what_may_be_in_an_unread_column_is_refused(read, headings, cells, cause):
    with pytest.raises(LogcovError, match=cause):
        read(f"video,label,{headings}\na,x,{cells}\n")


@pytest.mark.parametrize(
    ("headings", "cells"),
    [
        ("mouse,weight,timepoint,body length,date,heart rate", "1,23.5,2,9,2024-01-05,600"),
        ("width,height,frames,from", "180,144,75,the zoo"),
        ("duration,x,rate,start,end,crop,fps", "12,3,5,,,,"),
    ],
)
def test_other_columns_are_passed_over(read, headings, cells):
    assert read(f"video,label,{headings}\na,x,{cells}\n") == [("a", "x", None, None)]


def test_a_workbook_with_time_cells_gives_the_clean_rows(workbook):
    rows = [
        ["Week 3"],
        [],
        HEADER,
        ["day 1/a.mp4", "hüpfen ", 1.5, datetime.time(0, 1, 2, 250_000), None, "a remark"],
        ["b.mp4", 1, datetime.time(0), datetime.timedelta(seconds=3723.125)],
    ]
    assert rows_of(workbook([["Notes"]], rows, formats={"B5": "00"})) == ROWS


def test_labels_stay_text(read, workbook):
    labels = ["1", "01", "1.0", "NA", "None", "nan", "=SUM(A1)", "-", "'=1", "<b>"]
    table = "video,label\n" + "".join(f"a.mp4,{protect(label)}\n" for label in labels)
    assert [row[1] for row in read(table)] == labels
    cells = [1, "01", 2.5, True, "None", "=SUM(A1)"]
    rows = rows_of(workbook([HEADER, *(["a.mp4", cell] for cell in cells)]))
    assert [row[1] for row in rows] == ["1", "01", "2.5", "TRUE", "None", "=SUM(A1)"]


def test_crop_group_and_fps(tmp_path):
    path = tmp_path / "clips.csv"
    path.write_text('video,label,group,crop,fps\na,x,07,"1,2,30,40",30000/1001\nb,x,7,1 2 3 4,\n')
    assert [(row.group, row.crop, row.fps) for row in read_table(path)] == [
        ("07", (1, 2, 30, 40), 30000 / 1001),
        ("7", (1, 2, 3, 4), None),
    ]


def test_frames_at_a_given_rate_need_no_video(read):
    assert read("video,label,start_frame,end_frame\na,x,5,20\n", fps=10) == [("a", "x", 0.5, 2)]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("b,Walk,1,2", "'Walk' differs from 'walk' of row 2"),
        ("b,run,5,2", "end 2 is before start 5"),
        ("b,run,2,2", "end 2 is the same as start 2"),
        ("b,run,-1,2", "start -1 is negative"),
        ("b,run,nan,2", "'nan' is not a time"),
        ("b,run,1,1:75", "'1:75' is not a time"),
        ("b,run,1,0:01:02:03", "is not a time"),
        ('b,run,1,"1,250"', "1,250 is ambiguous"),
        ("b,run,1,5,7,5", "more cells than the header"),
        ("b,,1,2", "has no label"),
        (",run,1,2", "has no video"),
    ],
)
def test_a_bad_row_is_named_with_its_cause(read, row, cause):
    with pytest.raises(LogcovError, match=rf"clips\.csv: row 4: .*{cause}"):
        read(f"video,label,start,end\na,walk,0.5,1\n\n{row}\n")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no header row"),
        ("a.mp4,walk\nb.mp4,run\n", "no header row"),
        ("video,lable\nmy a.mp4,1\nmy b.mp4,2\n", "no header row.* begins 'video,lable'"),
        ("video,label,Label\n", "two columns are named 'label'"),
        (CLEAN.encode("cp1252"), 'row 2 is not UTF-8.*"CSV UTF-8"'),
        ('video,label,notes\na,x,"tall\nb,y,\n', "line 2 has a quotation mark"),
        (b"PK\x03\x04 cut", "damaged"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "old .xls workbook, or has a password"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(read, content, cause):
    with pytest.raises(LogcovError, match=rf"clips\.csv: .*{cause}"):
        read(content)


def test_what_is_ambiguous_in_a_workbook(workbook):
    with pytest.raises(LogcovError, match="several sheets"):
        read_table(workbook([HEADER], [HEADER]))
    with pytest.raises(LogcovError, match=r"row 2: end '=C2\+1' is not a time"):
        read_table(workbook([HEADER, ["a", "x", 1, "=C2+1"]]))


def test_minutes_and_seconds_that_excel_took_for_hours_and_minutes(workbook):
    rows = [HEADER, ["a", "x", datetime.time(0), datetime.time(1, 2)]]
    assert rows_of(workbook(rows, formats={"C2": "h:mm", "D2": "h:mm:ss"})) == [("a", "x", 0, 3720)]
    with pytest.raises(LogcovError, match=r"row 2: end 1:02 is ambiguous.* Type 0:1:02"):
        read_table(workbook(rows, formats={"D2": "h:mm"}))


def test_an_empty_time_is_noted(read):
    with pytest.warns(UserWarning, match="row 2: start is empty"):
        assert read("video,label,start,end\na,x,,2\n") == [("a", "x", None, 2)]


@pytest.mark.parametrize(
    ("row", "count", "limit"),
    [
        ("a,x\n", 1000, "rows"),
        ("\n", 2**21, "rows"),
        (",", sheets.MAX_LINE + 1, "characters"),
        ("x" * 1024, 2**12, "MiB"),
    ],
    ids=["rows", "empty rows", "line", "bytes"],
)
def test_text_past_a_limit_is_refused(read, monkeypatch, row, count, limit):
    monkeypatch.setattr(sheets, "MAX_ROWS", 1000)
    monkeypatch.setattr(sheets, "MAX_BYTES", 2**22)
    with pytest.raises(LogcovError, match=f"limit of .* {limit}"):
        read("video,label\n" + row * count)


@pytest.mark.parametrize(
    ("piece", "count", "limit"),
    [
        ("x" * 1024, 2**16, "MiB"),
        ("<row></row>", workbooks.MAX_ROWS + 1, "rows"),
        ("<c/>", workbooks.MAX_ELEMENTS, "XML elements"),
    ],
    ids=["bytes", "rows", "elements"],
)
def test_a_workbook_past_a_limit_is_refused(workbook, piece, count, limit):
    path = workbook([HEADER])
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/worksheets/sheet9.xml", piece * count)
    with pytest.raises(LogcovError, match=f"limit of .* {limit}"):
        read_table(path)
