"""From one format of annotations to another."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from logcov import formats
from logcov.base.errors import LogcovError
from logcov.base.files import refuse_overwriting
from logcov.datasets.tables import read_file, resolved
from logcov.datasets.timelines import read_timelines
from logcov.formats.annotation import split
from logcov.formats.choices import Choices
from logcov.formats.findings import Findings
from logcov.formats.label_studio import RATE_NEEDED


def convert(
    source: Path,
    output: Path,
    *,
    to_label_studio: bool,
    fps: float | None,
    root: Path | None,
    label_studio_fps: float | None,
    note: Callable[[str], Any],
    **choices: Any,
) -> list[Path]:
    """Write the annotations of `source` in the format of `output`, and return the files written.

    Here `fps` is only the rate at which frame numbers count, Label Studio's too. It never moves a
    time that is given in seconds.
    """
    formats.plan([output], [])  # which refuses a suffix before the work
    findings, rate = Findings(source, note), fps if label_studio_fps is None else label_studio_fps
    if to_label_studio and rate is None:
        raise LogcovError(RATE_NEEDED)
    contents = read_file(source, findings, Choices(label_studio_fps=rate, **choices))
    counted = any(mark.frames != (None, None) for mark in contents.annotations)
    if to_label_studio or contents.rate:
        note(f"Frames count at {rate:g} a second, which must be Label Studio's frameRate")
    elif label_studio_fps is not None or (fps is not None and not counted):
        raise LogcovError(
            f"{source}: has no frame numbers for that rate to count. Leave it out or, to write "
            "for Label Studio, add --to label-studio"
        )
    marks = resolved(contents, root or source.parent, fps := fps if counted else None, findings)
    if choices.get("only_labels") and any(mark.confidence is not None for mark in marks):
        # A model's bouts show what time it saw, and the chosen ones alone would not.
        whole = read_timelines(
            source, fps, root=root, note=lambda _: None, label_studio_fps=rate, **choices
        )
        spans = {(each.source, each.crop, each.actor): each.span for each in whole}
        marks = [replace(mark, seen=spans[mark.video, mark.crop, mark.actor]) for mark in marks]
    videos = {own[0].video: own for own in split(marks, lambda mark: mark.video)}
    files = formats.plan([output], list(videos))
    inputs = {source, *videos, *(mark.tracks for mark in marks)}
    refuse_overwriting([path for path, _ in files], inputs)
    for path, wanted in files:
        own = marks if len(files) == 1 else videos[wanted[0]]
        formats.write_annotations(own, path, label_studio_fps=rate if to_label_studio else None)
    return [path for path, _ in files]
