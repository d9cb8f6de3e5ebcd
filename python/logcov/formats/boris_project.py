"""Timelines as a BORIS project, in its format 7.0. BORIS opens it, or imports its observations."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from logcov.bouts.timeline import Timeline

_PLAYERS = "12345678"


def boris_project(timelines: Sequence[Timeline]) -> dict[str, Any]:
    """Return a project with a state behaviour for each label, and an observation a recording."""
    labels = sorted({str(bout.label) for timeline in timelines for bout in timeline.bouts})
    now = datetime.now().isoformat(timespec="seconds")
    return {
        "project_format_version": "7.0",
        "project_name": "logcov",
        "project_description": "Bouts found by logcov.",
        "project_date": now,
        "time_format": "hh:mm:ss",
        "behaviors_conf": {str(i): _behaviour(label) for i, label in enumerate(labels)},
        "observations": {timeline.source: _observation(timeline, now) for timeline in timelines},
        "subjects_conf": {},
        "behavioral_categories": [],
        "behavioral_categories_config": {},
        "independent_variables": {},
        "coding_map": {},
        "behaviors_coding_map": [],
        "converters": {},
    }


def _behaviour(label: str) -> dict[str, Any]:
    blank = dict.fromkeys(("key", "description", "color", "category", "excluded", "coding map"), "")
    return {"type": "State event", "code": label, "modifiers": {}, **blank}


def _observation(timeline: Timeline, date: str) -> dict[str, Any]:
    video = str(Path(timeline.source).absolute())
    events = []
    for bout in timeline.bouts:
        # An event is time, subject, behaviour, modifier and comment. A state's events alternate
        # between its start and its stop, which BORIS puts a millisecond before the next start.
        comment = f"confidence {bout.confidence:.3f}"
        stop = bout.end if bout is timeline.bouts[-1] else bout.end - 0.001
        events.append([round(bout.start, 3), "", str(bout.label), "", comment])
        events.append([round(stop, 3), "", str(bout.label), "", ""])
    return {
        "type": "MEDIA",
        "file": {player: [video] if player == "1" else [] for player in _PLAYERS},
        "date": date,
        "description": "",
        "time offset": 0.0,
        "observation time interval": [0, 0],
        "independent_variables": {},
        "close_behaviors_between_videos": False,
        "events": events,
        "media_info": {
            "length": {video: timeline.bouts[-1].end if timeline.bouts else 0.0},
            "fps": {video: timeline.fps or 0.0},
            "hasVideo": {video: True},
            "hasAudio": {video: False},
            "offset": {"1": 0.0},
        },
    }
