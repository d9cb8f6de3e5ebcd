"""The time offset of an observation whose export does not state it.

BORIS has always added the offset to the times, but states it in a column only from 8.22.17. No
export states the dates of its files, which may count as an offset too.
"""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from statistics import median_low

from logcov.base import values
from logcov.base.errors import LogcovError
from logcov.formats import boris_project
from logcov.formats.boris import STEP, Observation
from logcov.formats.choices import Choices
from logcov.formats.document import Document
from logcov.formats.findings import Findings

_DATE = 7 * 24 * 3600  # BORIS's DATE_CUTOFF: it takes a time past a week for a date
_SLACK = 2  # frames, a judgement: the index is the player's estimate, and may count from 1
_MOST = 0.9  # a judgement: an event whose time was typed in may keep its old frame index


class Clocks:
    def __init__(self, export: Path, findings: Findings, choices: Choices) -> None:
        self._export, self._findings, self._given = export, findings, choices.time_offset

    def settled(self, seen: Observation) -> Observation:
        """Return the observation with its offset, and with its files if its project is at hand."""
        times = [event.time for event in seen.events]
        dated = min(times) - (seen.offset or 0) > _DATE + sum(seen.lengths)
        unknown = seen.offset is None or dated
        if (unknown or not seen.lengths) and (project := self._project_of(seen)):
            name, own = project
            seen = replace(seen, files=own.files, lengths=own.lengths)
            if unknown and self._given is None:
                return self._found(replace(seen, created=own.created), own.offset or 0, name)
        if not unknown:
            return seen
        if self._given is not None:
            return replace(seen, offset=self._given)
        if (offset := _by_frames(seen)) is not None:
            return self._found(seen, offset, "its frame indices")
        # All the events lie within the media, which leaves the offset only so much room.
        length = sum(seen.lengths) or float(seen.variables.get("totallength", "inf"))
        stops = [event.stop for event in seen.events if event.kind == "STATE"]
        least, most = max(times + stops) - length, min(times)
        if abs(most - least) <= 2 * STEP:
            return self._found(seen, most, "events that fill the media")
        cause = "has dates for times" if dated else "is from a BORIS before 8.22.17"
        room = f"from {least:.3f} to {most:.3f} s here, as events lie outside the media"
        raise LogcovError(
            f"the observation {seen.name!r} {cause}, and does not state the time offset that its "
            "times include. Put the .boris project beside this file, or give --time-offset "
            f"SECONDS. That is {'0 unless you set one' if least <= STEP and most >= 0 else room}"
        )

    def _found(self, seen: Observation, offset: float, source: str) -> Observation:
        self._findings.note(0, f"the time offset of {seen.name!r} is {offset:.13g} s, by {source}")
        return replace(seen, offset=offset)

    def _project_of(self, seen: Observation) -> tuple[str, Observation] | None:
        """BORIS shifts the events when an offset is changed, so equal times vouch for a project."""
        times = {round(event.time, 3) for event in seen.events}
        alike = [
            (name, own)
            for name, own in self._beside
            if own.name == seen.name
            and own.files
            and 2 * len(times & {round(event.time, 3) for event in own.events}) > len(times)
        ]
        return alike[0] if len({own.offset for _, own in alike}) == 1 else None

    @cached_property
    def _beside(self) -> list[tuple[str, Observation]]:
        found = []
        for path in sorted(filter(Path.is_file, self._export.parent.glob("*.boris*"))):
            with suppress(LogcovError):
                own = boris_project.observations(Document(path), Findings(path, lambda note: None))
                found += [(path.name, each) for each in own or []]
        return found


def _by_frames(seen: Observation) -> float | None:
    """An event's time, less that of its frame, is the offset and the start of one of the files."""
    try:
        [rate] = {values.rate(text) for text in seen.variables["fps"].split("|")[0].split(";")}
    except ValueError:  # no rate, or several
        return None
    ahead = [event.time - event.frame / rate for event in seen.events if event.frame is not None]
    if not ahead:
        return None
    slack, middle, starts = _SLACK / rate, median_low(ahead), seen.starts

    def fits(offset: float) -> bool:
        near = sum(any(abs(x - offset - start) <= slack for start in starts) for x in ahead)
        return near >= _MOST * len(ahead)

    if fits(0):
        return 0.0
    fitting = [middle - start for start in starts if fits(middle - start)]
    if len(fitting) != 1:
        return None
    return round(fitting[0], 0 if fits(round(fitting[0])) else 3)  # People type whole seconds.
