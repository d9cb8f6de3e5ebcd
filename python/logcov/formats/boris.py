"""BORIS's observations, from a project or an export, as annotations.

BORIS times an event from the start of the observation: the first player's files play one after
another, and the observation's time offset is added. logcov times it from the start of its file.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import accumulate
from math import inf
from typing import Literal

from logcov.base import sheets
from logcov.base.errors import LogcovError
from logcov.base.values import heading
from logcov.formats.annotation import Annotation
from logcov.formats.choices import NO_ACTOR, Choices
from logcov.formats.findings import Findings
from logcov.formats.playing import View

VARIABLE = "logcov"  # holds a View. BORIS hands an observation's variables on to its exports.
STEP = 0.001  # BORIS's unit of time. It stops a state this long before one that excludes it.
_COMMENT = re.compile(r"(?:confidence ([01]\.[0-9]+))?(?:(?:^|; )zone (.+))?", re.DOTALL)


@dataclass(frozen=True)
class Event:
    """A state from `time` to `stop`, a point, or an edge: a state's start or its stop."""

    row: int
    subject: str
    behaviour: str
    modifiers: tuple[str, ...]
    kind: Literal["STATE", "POINT", "START", "STOP", "EDGE"]
    time: float
    stop: float = 0.0
    comment: str = ""
    frame: int | None = None
    group: str = ""


@dataclass
class Observation:
    name: str
    files: list[str]
    lengths: list[float]  # of each file; empty if they are not known
    offset: float | None
    variables: dict[str, str] = field(default_factory=dict)
    events: list[Event] = field(default_factory=list)
    created: list[float] | None = None  # when each file begins, if its date counts as an offset

    @property
    def starts(self) -> list[float]:
        return self.created or [0.0, *accumulate(self.lengths[:-1])]


def comment(mark: Annotation) -> str:
    sure = "" if mark.confidence is None else f"confidence {mark.confidence:.3f}"
    return "; ".join(filter(None, [sure, mark.zone and f"zone {mark.zone}"]))


def chosen(
    observations: list[Observation], findings: Findings, choices: Choices
) -> list[Observation]:
    """Return the observations that have a video and chosen events, with only those events."""
    for each in observations:
        each.events = [
            event
            for event in each.events
            if choices.keeps(_actor(event), each.name, _label(event, choices))
        ]
    unfilmed = [repr(each.name) for each in observations if each.events and not each.files]
    filmed = [each for each in observations if each.events and each.files]
    if unfilmed:
        report = findings.note if filmed else findings.problem
        report(
            0, f"live or picture observations have no media file: {', '.join(unfilmed)} left out"
        )
    return filmed


def annotations(observation: Observation, findings: Findings, choices: Choices) -> list[Annotation]:
    view = View.parse(observation.variables.get(VARIABLE))
    if view.video:  # The player was given this recording's chapters, and has one clock for them.
        observation = replace(observation, files=[view.video], lengths=[], created=None)
    group = observation.variables.get(heading(choices.group_column or "group"))
    events = sorted(_paired(observation.events, findings), key=lambda event: event.row)
    begun = {(event.subject, round(event.time, 3)) for event in events if event.kind == "STATE"}
    if len(events) * len(observation.files) > sheets.MAX_CELLS:
        raise sheets.too_many(sheets.MAX_CELLS, "events times media files")
    marks = []
    for event in events:
        stop = event.stop
        if event.kind == "POINT":
            stop = event.time + (choices.point_length or 0) * view.speed
        elif (event.subject, round(stop + STEP, 3)) in begun:
            stop += STEP
        if stop == event.time:
            point = event.kind == "POINT"
            what = f"{'point event' if point else 'state'} {event.behaviour!r} at {stop:.3f} s"
            advice = ". --point-length gives it one" * point
            findings.note(event.row, f"the {what} has no length: left out{advice}")
            continue
        noted = _COMMENT.fullmatch(event.comment)
        mark = Annotation(
            "",
            _label(event, choices),
            actor=_actor(event),
            group=event.group or group or None,
            confidence=float(noted[1]) if noted and noted[1] else None,
            zone=noted[2] if noted else None,
            row=event.row,
            layer=observation.name,
        )
        with findings.at(event.row):
            for video, start, end in _pieces(observation, event, stop):
                marks.append(view.restore(replace(mark, video=video, start=start, end=end)))
    return marks


def _actor(event: Event) -> str | None:
    return None if event.subject in ("", NO_ACTOR) else event.subject


def _label(event: Event, choices: Choices) -> str:
    kept = [each for each in event.modifiers if choices.modifiers and each not in ("", "None")]
    return f"{event.behaviour} ({', '.join(kept)})" if kept else event.behaviour


def _paired(events: list[Event], findings: Findings) -> Iterator[Event]:
    """Starts and stops alternate, for each subject, behaviour and choice of modifiers."""
    waiting: dict[object, Event] = {}
    unpaired = []
    for event in sorted(events, key=lambda event: event.time):
        key = event.subject, event.behaviour, event.modifiers
        if event.kind in ("STATE", "POINT"):
            yield event
        elif event.kind == ("START" if key in waiting else "STOP"):
            unpaired.append(event)
        elif start := waiting.pop(key, None):
            yield replace(start, kind="STATE", stop=event.time)
        else:
            waiting[key] = event
    for event in [*unpaired, *waiting.values()]:
        findings.problem(
            event.row,
            f"the starts and stops of {event.behaviour!r} do not pair up. "
            'Use "Fix unpaired events" in BORIS',
        )


def _pieces(
    observation: Observation, event: Event, stop: float
) -> Iterator[tuple[str, float, float]]:
    """Yield the part of a state that lies in each file."""
    offset, lengths = observation.offset or 0, observation.lengths or [inf]
    if len(observation.files) != len(lengths):
        raise LogcovError(
            "the observation has several media files, and does not say how long each is. Give "
            "the .boris project, after saving it from a current BORIS"
        )
    files = sorted(zip(observation.starts, lengths, observation.files, strict=True))
    if stop < event.time:
        raise LogcovError(f"the stop, {stop:.3f} s, is before the start, {event.time:.3f} s")
    if event.time - offset < files[0][0] - STEP:
        raise LogcovError(f"the event starts before its video, given the offset of {offset:.13g} s")
    for index, (begin, length, video) in enumerate(files, 1):
        start, end = (round(time - offset - begin, 6) for time in (event.time, stop))
        if index == len(files) and not (event.kind == "POINT" and start < length):
            length = inf  # so that a state past the end is checked against the video itself
        if start < length and end > 0:
            yield video, max(0.0, start), min(end, length)
