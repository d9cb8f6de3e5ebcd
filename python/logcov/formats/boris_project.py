"""Timelines as a BORIS project, in its format 7.0. BORIS opens it, or imports its observations."""

import json
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from logcov.bouts.timeline import Timeline
from logcov.formats.results import name_from, player_speed
from logcov.formats.table import cell_text

# BORIS hands an observation's variables on to its exports, where `boris_export` reads these.
VARIABLES = ("logcov crop", "logcov fps", "logcov speed")
_PLAYERS = "12345678"


def write(timelines: Sequence[Timeline], folder: Path) -> str:
    """Each label is a state behaviour, each actor a subject, and each timeline an observation."""
    labels = sorted({str(bout.label) for timeline in timelines for bout in timeline.bouts})
    actors = dict.fromkeys(timeline.actor for timeline in timelines if timeline.actor)
    now = datetime.now().isoformat(timespec="seconds")
    observations = dict(_observation(timeline, folder, now) for timeline in timelines)
    used = {name for each in observations.values() for name in each["independent_variables"]}
    project = {
        "project_format_version": "7.0",
        "project_name": "logcov",
        "project_description": "Bouts found by logcov.",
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
        "observations": observations,
        "behavioral_categories": [],
        "behavioral_categories_config": {},
        "coding_map": {},
        "behaviors_coding_map": [],
        "converters": {},
    }
    return json.dumps(project) + "\n"  # in ASCII, since BORIS reads it in the locale's encoding


def _entries(items: list[dict[str, Any]], blank: Sequence[str]) -> dict[str, Any]:
    return {str(number): item | dict.fromkeys(blank, "") for number, item in enumerate(items)}


def _observation(timeline: Timeline, folder: Path, date: str) -> tuple[str, dict[str, Any]]:
    video, speed = name_from(folder, timeline.source), player_speed(timeline)
    title = " ".join(filter(None, (video, cell_text(timeline.crop), timeline.actor)))
    if video.startswith("~/"):  # BORIS's `full_path` knows paths from the project, but no tilde
        video = timeline.source
    events = []
    for bout in timeline.bouts:
        # An event is time, subject, behaviour, modifier and comment. A state's events alternate
        # between its start and its stop, which BORIS puts a millisecond before the next start.
        state = [timeline.actor or "", str(bout.label), ""]
        stop = bout.end * speed - (0 if bout is timeline.bouts[-1] else 0.001)
        events.append([round(bout.start * speed, 3), *state, f"confidence {bout.confidence:.3f}"])
        events.append([round(stop, 3), *state, ""])
    given = zip(VARIABLES, (timeline.crop, timeline.given_fps, speed != 1 and speed), strict=True)
    return title, {
        "type": "MEDIA",
        "file": {player: [video] if player == "1" else [] for player in _PLAYERS},
        "date": date,
        "description": "",
        "time offset": 0.0,
        "observation time interval": [0, 0],
        "independent_variables": {name: cell_text(value) for name, value in given if value},
        "close_behaviors_between_videos": False,
        "events": events,
        "media_info": {
            "length": {video: timeline.bouts[-1].end * speed if timeline.bouts else 0.0},
            "fps": {video: (timeline.fps or 0.0) / speed},
            "hasVideo": {video: True},
            "hasAudio": {video: False},
            "offset": {"1": 0.0},
        },
    }
