"""A BORIS project, in its format 7.0. BORIS opens ours, or imports its observations."""

import json
import os
import warnings
from dataclasses import replace
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Struct, field

from logcov.base.errors import LogcovError
from logcov.base.values import heading
from logcov.formats import boris
from logcov.formats.annotation import Annotation, Contents, merged, split
from logcov.formats.boris import STEP, Event, Observation
from logcov.formats.choices import Choices
from logcov.formats.document import Document, nfc
from logcov.formats.findings import Findings
from logcov.formats.playing import View, player, views
from logcov.formats.results import name_from
from logcov.formats.table import cell_text
from logcov.video.files.chapters import is_list, read_list

_PLAYERS = "12345678"
_Seconds = Annotated[float, msgspec.Meta(ge=-(2**31), le=2**32)]  # BORIS's own limit, and dates


class _Event(Struct, array_like=True):
    time: _Seconds
    subject: str
    code: str
    modifier: str = ""
    comment: str = ""


class _Media(Struct):
    length: dict[str, _Seconds] = {}
    media_creation_time: dict[str, _Seconds] = {}


class _Observation(Struct):
    type: str = "MEDIA"
    file: dict[str, list[str]] | list[str] = {}
    offset: _Seconds | None = field(name="time offset", default=0.0)
    events: list[list[Any]] = []
    independent_variables: dict[str, Any] = {}
    media_info: _Media = field(default_factory=_Media)
    media_creation_date_as_offset: bool = False


class _Behaviour(Struct):
    code: str
    type: str


class _Project(Struct):
    behaviors_conf: dict[str, _Behaviour]
    observations: dict[str, _Observation]


def read(document: Document, findings: Findings, choices: Choices) -> Contents | None:
    if (found := observations(document, findings)) is None:
        return None
    if empty := [repr(each.name) for each in found if not each.events]:
        findings.note(0, f"observations with no events are left out: {', '.join(empty)}")
    marks = []
    for each in boris.chosen(found, findings, choices):
        each.variables["observationid"] = each.name
        marks += boris.annotations(each, findings, choices)
    return Contents(marks, "tool")


def observations(document: Document, findings: Findings) -> list[Observation] | None:
    if len(document.objects) != 1 or "behaviors_conf" not in document.objects[0]:
        return None
    try:
        project = msgspec.convert(document.objects[0], _Project, strict=False)
        kinds = {each.code: each.type for each in project.behaviors_conf.values()}
        return [_read(nfc(name), x, kinds, findings) for name, x in project.observations.items()]
    except (msgspec.ValidationError, UnicodeError) as error:
        raise LogcovError(f"is not a sound BORIS project: {error}") from error


def _read(name: str, own: _Observation, kinds: dict[str, str], findings: Findings) -> Observation:
    files = own.file.get("1", []) if own.type == "MEDIA" and isinstance(own.file, dict) else []
    variables = {heading(key): nfc(str(x).strip()) for key, x in own.independent_variables.items()}
    lengths, dates = own.media_info.length, own.media_info.media_creation_time
    known = [lengths[file] for file in files] if lengths.keys() >= {*files} else []
    found = Observation(name, files, known, own.offset or 0.0, variables)
    if own.media_creation_date_as_offset:
        if not dates.keys() >= {*files}:
            raise LogcovError(f"the observation {name!r} lacks the dates of its media files")
        found.created = [dates[file] for file in files]
    for cells in own.events:
        # An event among pictures may have no time.
        event = msgspec.convert(cells if files else [0, *cells[1:]], _Event, strict=False)
        row = findings.name(f"the observation {name!r} at {event.time:.3f} s")
        if event.code not in kinds:
            findings.note(row, f"{event.code!r} is not in the ethogram: left out")
            continue
        modifiers = tuple(nfc(part.strip()) for part in event.modifier.split("|"))
        kind: Any = "EDGE" if kinds[event.code].lower().startswith("state") else "POINT"
        names = nfc(event.subject.strip()), nfc(event.code.strip())
        found.events.append(Event(row, *names, modifiers, kind, event.time, comment=event.comment))
    return found


def write(marks: list[Annotation], folder: Path) -> str:
    """Each label is a state behaviour, and each actor a subject in its video's observation."""
    now = datetime.now().isoformat(timespec="seconds")
    found: dict[str, dict[str, Any]] = {}
    for own in split(marks, lambda m: (m.video, m.crop, m.fps, m.tracks, m.group)):
        title, observation = _observation(own, folder)
        title = next(x for n in count(1) if (x := f"{title} {n}" if n > 1 else title) not in found)
        found[title] = observation | {"date": now}
    used = {name for each in found.values() for name in each["independent_variables"]}
    labels = sorted({mark.label for mark in marks})
    actors = dict.fromkeys(mark.actor for mark in marks if mark.actor)
    project = {
        "project_format_version": "7.0",
        "project_name": "logcov",
        "project_description": "Written by logcov.",
        "project_date": now,
        "time_format": "hh:mm:ss",
        "behaviors_conf": _entries(
            [{"type": "State event", "code": label, "modifiers": {}} for label in labels],
            blank=("key", "description", "color", "category", "excluded", "coding map"),
        ),
        "subjects_conf": _entries([{"name": actor} for actor in actors], ("key", "description")),
        "independent_variables": _entries(
            [{"label": name, "type": "text"} for name in sorted(used)],
            blank=("description", "default value", "possible values"),
        ),
        "observations": found,
        "behavioral_categories": [],
        "behavioral_categories_config": {},
        "coding_map": {},
        "behaviors_coding_map": [],
        "converters": {},
    }
    return json.dumps(project) + "\n"  # in ASCII, since BORIS reads it in the locale's encoding


def _entries(items: list[dict[str, Any]], blank: tuple[str, ...]) -> dict[str, Any]:
    return {str(number): item | dict.fromkeys(blank, "") for number, item in enumerate(items)}


def _observation(marks: list[Annotation], folder: Path) -> tuple[str, dict[str, Any]]:
    first, subjects = marks[0], views(marks, folder)
    view = subjects[0][0]
    events: list[list[Any]] = []
    for _, own in subjects:
        # Starts and stops alternate, so a behaviour cannot overlap itself even in another zone.
        states = merged([replace(m, zone=None, layer=boris.comment(m)) for m in own])
        begun = {round(mark.span[0], 3) for mark in states}
        for mark in states:
            start, stop = (round(time, 3) for time in mark.span)
            state = [mark.actor or "", mark.label, ""]
            events.append([start, *state, mark.layer])
            events.append([max(start, round(stop - STEP * (stop in begun), 3)), *state, ""])
    events.sort(key=lambda event: event[:3])  # as BORIS keeps them
    noted = View(crop=view.crop, fps=view.fps, speed=view.speed, tracks=view.tracks)
    if is_list(source := Path(first.video)) and os.path.lexists(source):
        noted.video = view.video
        media = {name_from(folder, x): player(x, first.fps) for x in map(str, read_list(source))}
    else:
        played = player(first.video, first.fps)
        media = {view.video: played._replace(length=max(played.length or 0.0, events[-1][0]))}
    # BORIS's `full_path` knows paths from the project, but no tilde.
    if far := [name for name in media if name.startswith("~/")]:
        warnings.warn(f"BORIS will not find {far[0]}: write the project near it", stacklevel=2)
    noted.seen = view.seen if all(each.seen == view.seen for each, _ in subjects) else None
    variables = {boris.VARIABLE: noted != View() and noted.text(), "group": first.group}
    return " ".join(filter(None, (view.video, cell_text(view.crop), first.group))), {
        "type": "MEDIA",
        "file": {number: list(media) if number == "1" else [] for number in _PLAYERS},
        "description": "",
        "time offset": 0.0,
        "observation time interval": [0, 0],
        "independent_variables": {name: text for name, text in variables.items() if text},
        "close_behaviors_between_videos": False,
        "events": events,
        "media_info": {
            "length": {name: own.length or 0.0 for name, own in media.items()},
            "fps": {name: own.rate or first.mean_fps or 0.0 for name, own in media.items()},
            "hasVideo": dict.fromkeys(media, True),
            "hasAudio": dict.fromkeys(media, False),
            "offset": {"1": 0.0},
        },
    }
