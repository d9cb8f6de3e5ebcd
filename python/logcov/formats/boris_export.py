"""BORIS's aggregated and tabular events, as its `export_observation.py` writes them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from logcov.base import values
from logcov.base.errors import LogcovError
from logcov.base.text import restore
from logcov.base.values import heading
from logcov.formats import boris
from logcov.formats.annotation import Contents
from logcov.formats.boris import Event, Observation
from logcov.formats.boris_offsets import Clocks
from logcov.formats.choices import Choices
from logcov.formats.document import Document, Sheet
from logcov.formats.findings import Findings

# The user's own variables, of any name, stand after these columns and before BORIS's others.
_LEADING = ("observationid", "source", "mediafile", "timeoffsets", "mediadurations", "fpsframes")
_PLAYER = re.compile(r"player\s#1:", re.IGNORECASE)
_KINDS = ("STATE", "POINT", "START", "STOP")


def read(document: Document, findings: Findings, choices: Choices) -> Contents | None:
    if not (sheets := document.tables(_is_header)):
        return None
    observations: dict[object, Observation] = {}
    for row, cell in _rows(sheets, findings):
        with findings.at(row):
            new = _observation(cell)
            # BORIS 7 names only the file of each event, and cut-down tables name no observation.
            files = cell["source"] or (not new.name and str(new.files))
            known = observations.setdefault(
                (new.name, new.offset, cell[boris.VARIABLE], files), new
            )
            if len(known.files) < 2:  # A second is enough to show that lengths are needed.
                known.files += [name for name in new.files if name not in known.files]
            known.events.append(_event(cell, row, choices))
    marks, lengths, clocks = [], {}, Clocks(document.path, findings, choices)
    for observation in boris.chosen(list(observations.values()), findings, choices):
        with findings.at(observation.events[0].row):
            marks += boris.annotations(clocks.settled(observation), findings, choices)
            if "totallength" in observation.variables and not observation.lengths:
                lengths[observation.files[0]] = float(observation.variables["totallength"])
    return Contents(marks, "tool", lengths)


def _is_header(cells: list[str]) -> bool:
    names = set(map(heading, cells))
    if names >= {"time", "mediafilepath", "behavior", "status"}:  # tabular, up to BORIS 7
        return True
    files = names & {"source", "mediafile", "mediafilename"}
    return names >= {"behavior", "behaviortype"} and bool(files and names & {"starts", "time"})


def _rows(sheets: dict[str, Sheet], findings: Findings) -> Iterator[tuple[int, dict[str, str]]]:
    """Yield each row's cells by heading. A workbook may have a sheet for each observation."""
    for title, sheet in sheets.items():
        headings, above = list(map(heading, sheet.header)), _preamble(sheet)
        columns = {name: index for index, name in enumerate(headings)}
        columns |= {name: headings.index(name) for name in _LEADING if name in columns}
        for number, cells in sheet.rows:
            row = findings.name(f"row {number} of {title!r}") if len(sheets) > 1 else number
            if any(cells[len(headings) :]):
                findings.problem(row, "has more cells than the header")
            else:
                yield row, defaultdict(str, above | {name: cells[i] for name, i in columns.items()})


def _preamble(sheet: Sheet) -> dict[str, str]:
    """Up to BORIS 7, what a tabular export's events have in common stands above them."""
    pairs = [(heading(cells[0]), cells[1]) for _, cells in sheet.above if len(cells) > 1]
    if "mediafilepath" not in map(heading, sheet.header):
        return {}
    files = ";".join(text for name, text in pairs if name == "player1")
    return dict(reversed(pairs)) | {"source": files and f"player #1:{files}", "mediafile": ""}


def _observation(cell: dict[str, str]) -> Observation:
    lengths: list[float] = []
    with suppress(LogcovError):  # They may be NA.
        lengths = [_time(x, "length") for x in cell["mediadurations"].split("|")[0].split(";")]
    if player := _PLAYER.match(cell["source"]):
        names = re.split(r"\||\splayer\s#", cell["source"][player.end() :])[0].strip(" ;")
        files = [names] if len(lengths) == 1 else names.split(";")
    elif cell["observationtype"].startswith("Media") and ";" in cell["source"]:  # early BORIS 8
        files = [cell["source"]] if len(lengths) == 1 else cell["source"].split(";")
    else:
        own = cell["mediafilename"] if cell["observationtype"] else cell["mediafile"]
        name = own or cell["mediafilepath"] or cell["mediafilename"] or cell["source"]
        files = [] if name in ("", "NA", "Not found", "LIVE") else [name]
        lengths = lengths if len(lengths) == 1 else []
    variables = {boris.VARIABLE: cell[boris.VARIABLE], "fps": cell["fpsframes"] or cell["fps"]}
    with suppress(LogcovError):
        variables["totallength"] = str(_time(cell["totallength"], "length"))
    # A table with no observations was not left so by BORIS, and has no offset to hide.
    offset = cell["timeoffsets"] or ("" if cell["observationid"] or cell["mediafilepath"] else "0")
    return Observation(
        values.name(cell["observationid"]),
        [restore(name.strip()) for name in files],
        lengths,
        _time(offset, "time offset") if offset else None,
        variables,
    )


def _event(cell: dict[str, str], row: int, choices: Choices) -> Event:
    kind: Any = (
        cell["behaviortype"] if cell["behaviortype"].upper() in _KINDS else cell["status"]
    ).upper()
    if kind not in _KINDS:
        raise LogcovError(f"its type is not one of {', '.join(_KINDS)}")
    aggregated = kind == "STATE" or (kind == "POINT" and cell["starts"] and cell["stops"])
    if kind == "STATE" and "UNPAIRED" in cell["stops"].upper():
        kind = "START"
    frame = re.fullmatch(r"([0-9]{1,12})([.,]0*)?", cell["imageindexstart"] or cell["imageindex"])
    modifiers = [text for name, text in cell.items() if re.fullmatch("modifier(s|[0-9]+)", name)]
    unfilmed = "pictures" in cell["observationtype"] or "images" in cell["observationtype"]
    return Event(
        row,
        values.name(cell["subject"]),
        values.name(cell["behavior"]),
        tuple(values.name(part.strip()) for text in modifiers for part in text.split("|")),
        kind,
        0 if unfilmed else _time(cell["starts" if aggregated else "time"], "start"),
        _time(cell["stops"], "stop") if kind == "STATE" and not unfilmed else 0,
        cell["commentstart"] or cell["comment"],
        int(frame[1]) if frame else None,
        values.name(cell[heading(choices.group_column or "group")]),
    )


def _time(text: str, column: str) -> float:
    negative = text.startswith(("-", "\u2212"))
    return -values.seconds(text[1:], column) if negative else values.seconds(text, column)
