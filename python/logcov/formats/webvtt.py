"""A recording's bouts as subtitles."""

import html
from collections.abc import Sequence
from pathlib import Path

from logcov.base.text import printable
from logcov.bouts.timeline import Timeline
from logcov.formats.results import player_speed
from logcov.formats.table import cell_text


def write(timelines: Sequence[Timeline], folder: Path) -> str:
    """Return a cue for each bout. Escaping keeps tags, `-->` and blank lines out of a cue."""
    cues = []
    for timeline in timelines:
        speed = player_speed(timeline)
        who = f"{timeline.actor or cell_text(timeline.crop)}: " if len(timelines) > 1 else ""
        for bout in timeline.bouts:
            text = html.escape(printable(f"{who}{bout.label}"), quote=False)
            times = f"{_clock(bout.start * speed)} --> {_clock(bout.end * speed)}"
            cues.append((bout.start * speed, f"{times}\n{text}\n"))
    return "\n".join(["WEBVTT\n", *(cue for _, cue in sorted(cues))])


def _clock(seconds: float) -> str:
    minutes, milliseconds = divmod(round(round(seconds, 3) * 1000), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"
