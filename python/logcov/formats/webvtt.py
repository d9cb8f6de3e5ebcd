"""A recording's bouts as subtitles. Notes at the end say which video and actors they belong to."""

import html
import re
from collections import Counter
from itertools import pairwise
from pathlib import Path

from logcov.base import sheets, values
from logcov.base.errors import LogcovError
from logcov.base.text import printable
from logcov.formats.annotation import Annotation, Contents
from logcov.formats.choices import Choices
from logcov.formats.document import Document, nfc
from logcov.formats.findings import Findings
from logcov.formats.playing import View, video_beside, views
from logcov.formats.table import cell_text

_NOTE = "NOTE logcov "
_TIMES = re.compile(r"([^\s-]+)\s*-->\s*(\S+).*")
_TAG = re.compile(r"<[^<>]*>")
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)? ([^<>]*)>")


def write(marks: list[Annotation], folder: Path) -> str:
    """Return a cue for each bout. Escaping keeps tags, `-->` and blank lines out of a cue."""
    cues, notes, found = [], [], views(marks, folder)
    for (view, own), who in zip(found, _prefixes([view for view, _ in found]), strict=True):
        notes.append(f"{_NOTE}{view.text()}\n")
        for mark in own:
            lines = (html.escape(printable(x), False) for x in f"{who}{mark.label}".split("\n"))
            times = " --> ".join(map(_clock, mark.span))
            cues.append((mark.span, f"{times}\n{'&#10;'.join(lines)}\n"))
    return "\n".join(["WEBVTT\n", *(cue for _, cue in sorted(cues)), *notes])


def read(document: Document, findings: Findings, choices: Choices) -> Contents | None:
    if not document.text.startswith("WEBVTT"):
        return None
    if max(map(document.text.count, "\r\n")) > sheets.MAX_CELLS:
        raise sheets.too_many(sheets.MAX_CELLS, "lines")
    lines = [*map(str.strip, re.split(r"\r\n?|\n", document.text)), ""]
    notes = (line for above, line in pairwise(lines) if not above and line.startswith(_NOTE))
    noted = [View.parse(note.removeprefix(_NOTE)) for note in notes]
    noted = noted or [View(video_beside(document.path))]
    named = sorted(zip(_prefixes(noted), noted, strict=True), key=lambda each: -len(each[0]))
    marks = []
    for index in (index for index, line in enumerate(lines) if "-->" in line):
        with findings.at(row := findings.name(f"line {index + 1}")):
            if not (times := _TIMES.fullmatch(lines[index])):
                raise LogcovError("is not a cue's start --> end")
            last = next(
                n for n in range(index + 1, len(lines)) if not lines[n] or "-->" in lines[n]
            )
            cue = " ".join(lines[index + 1 : last])
            text, voice = html.unescape(_TAG.sub("", cue)).strip(), _VOICE.match(cue)
            who, view = next((x for x in named if text.startswith(x[0])), named[-1])
            if not text.startswith(who) and len(named) > 1:
                raise LogcovError(f"does not say whose it is, as in {who + text!r}")
            actor = nfc(html.unescape(voice[1])) if voice else view.actor
            start, end = values.seconds(times[1], "start"), values.seconds(times[2], "end")
            mark = Annotation(view.video, nfc(text.removeprefix(who)), start, end, actor, row=row)
            marks.append(view.restore(mark))
    return Contents(marks, "tool")


def _prefixes(found: list[View]) -> list[str]:
    """A cue names its actor, and its region too if that is what tells it from the others."""
    actors, names = Counter(view.actor for view in found), []
    for view in found:
        clear = actors[view.actor] == 1 if view.actor else len(found) == 1
        names.append(f"{view.actor or ''} {'' if clear else cell_text(view.crop)}".strip())
    return [name and f"{name}: " for name in names]


def _clock(seconds: float) -> str:
    minutes, milliseconds = divmod(round(round(seconds, 3) * 1000), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"
