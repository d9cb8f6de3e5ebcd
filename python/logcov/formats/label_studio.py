"""Label Studio's video timelines. Frames count from 1, at the labelling setup's `frameRate`.

A range includes its last frame. The file does not hold the rate, which need not be the video's.
"""

import json
import re
import warnings
from collections import Counter
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import quote, unquote

import msgspec
from msgspec import Struct

from logcov.base.errors import LogcovError
from logcov.base.values import heading
from logcov.formats.annotation import Annotation, Contents
from logcov.formats.choices import Choices
from logcov.formats.document import Document, nfc
from logcov.formats.findings import Findings
from logcov.formats.playing import View, views

RATE_NEEDED = (
    "Label Studio counts frames at the frameRate of its labelling setup, which the file does not "
    "hold. It is 24 unless you set it, whatever the video's rate. Give it with --label-studio-fps"
)
_LOCAL = "/data/local-files/?d="
_UPLOAD = re.compile(r".*\bupload/[0-9]+/[0-9a-f]{8}-")  # from its `upload_name_generator`
_VIDEO = re.compile(r"\.(mp4|m4v|webm|mov|ogv|mkv|avi)\b", re.IGNORECASE)
_Frame = Annotated[int, msgspec.Meta(ge=1, le=10**12)]


class _Range(Struct):
    start: _Frame | None = None
    end: _Frame | None = None


class _Value(Struct):
    ranges: list[_Range] = []
    timelinelabels: Annotated[list[str], msgspec.Meta(max_length=100)] = []  # one, as a rule


class _Result(Struct):
    value: _Value = msgspec.field(default_factory=_Value)  # a relation has none
    score: float | None = None


class _Work(Struct):
    """One person's annotation of a task, or one model's prediction."""

    result: list[_Result] = []
    was_cancelled: bool = False
    completed_by: int | dict[str, Any] | None = None
    model_version: str | None = None

    @property
    def author(self) -> str:
        who = self.completed_by
        who = who.get("email") or who.get("id") if isinstance(who, dict) else who
        return str(who or self.model_version or "unknown")


class _Task(Struct):
    data: dict[str, Any]
    annotations: list[_Work] = []
    predictions: list[_Work | int] = []  # an export may give only their numbers


def read(document: Document, findings: Findings, choices: Choices) -> Contents | None:
    if not re.search(r'"timelinelabels"+\s*:', document.text):
        return None
    try:
        tasks = msgspec.convert(list(map(_as_task, document.objects)), list[_Task], strict=False)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise LogcovError(f"is not Label Studio's full JSON export: {error}") from error
    if not tasks:
        raise LogcovError("is from Label Studio. Export the project as JSON, and give that")
    if not (rate := choices.label_studio_fps):
        raise LogcovError(RATE_NEEDED)
    # Once people have begun, a guess that nobody has checked must not pass for their work.
    begun = any(task.annotations for task in tasks)
    if not begun:
        findings.note(0, "has no annotations, so its predictions are read")
    marks, skipped = [], Counter[str]()
    for number, (task, video) in enumerate(zip(tasks, _videos(tasks), strict=True), 1):
        view = View.parse(str(task.data.get("logcov", "")))
        cells = {heading(key): nfc(str(x)) for key, x in task.data.items() if x is not None}
        actor, group = cells.get("actor"), cells.get(heading(choices.group_column or "group"))
        done = task.annotations if begun else task.predictions
        works = [work for work in done if isinstance(work, _Work) and not work.was_cancelled]
        skipped["tasks with no annotation"] += not works
        for work, result in ((each, result) for each in works for result in each.result):
            labels = [nfc(label.strip()) for label in result.value.timelinelabels] or [""]
            for label, frames in ((x, frames) for x in labels for frames in result.value.ranges):
                if not choices.keeps(actor, work.author, label):
                    continue
                if not (label and frames.start):
                    skipped["regions with no label or no start"] += 1
                    continue
                mark = Annotation(
                    video,
                    label,
                    (frames.start - 1) / rate,
                    frames.end and frames.end / rate,
                    actor or None,
                    group or None,
                    confidence=result.score,
                    row=findings.name(f"task {number} at frame {frames.start}"),
                    layer=work.author,
                )
                marks.append(view.restore(mark))
    for what, count in (+skipped).items():
        findings.note(0, f"{what} are left out: {count}")
    return Contents(marks, "tool", rate=rate)


def _as_task(item: dict[str, Any]) -> dict[str, Any]:
    """A webhook sends an annotation beside its task, and cloud storage keeps the task inside."""
    if isinstance(item.get("task"), dict):
        return {"data": item["task"].get("data"), "annotations": [item.get("annotation", item)]}
    return item


def _videos(tasks: list[_Task]) -> list[str]:
    """Return file names for addresses. An upload loses its prefix, if that keeps it distinct."""
    names = []
    for task in tasks:
        texts = [text for text in task.data.values() if isinstance(text, str)]
        url = str(task.data.get("video") or next(filter(_VIDEO.search, texts), ""))
        _, local, name = url.partition(_LOCAL)
        remote = re.match(r"(?:\w+://[^/]*/|(?=/data/upload/))([^?#]*)", url)
        names.append(unquote(name) if local else unquote(remote[1]) if remote else url)
    short = {name: _UPLOAD.sub("", name) if _UPLOAD.match(name) else name for name in names}
    users = Counter(short.values())
    return [short[name] if users[short[name]] == 1 else name for name in names]


def write(marks: list[Annotation], folder: Path, rate: float) -> str:
    """Return a task for each video and actor, with the marks as a prediction."""
    tasks = []
    for view, own in views(marks, folder):
        results = []
        for number, mark in enumerate(own, 1):
            before, last = (round(time * rate) for time in mark.span)
            if last > before:
                ranges = [{"start": before + 1, "end": last}]
                results.append(
                    {
                        "id": f"logcov{number}",
                        "type": "timelinelabels",
                        "from_name": "videoLabels",  # the names in Label Studio's own template
                        "to_name": "video",
                        "value": {"ranges": ranges, "timelinelabels": [mark.label]},
                    }
                    | ({} if mark.confidence is None else {"score": round(mark.confidence, 3)})
                )
        if brief := len(own) - len(results):
            warnings.warn(f"{view.video}: bouts under a frame are left out: {brief}", stacklevel=2)
        data = {"video": _LOCAL + quote(view.video, errors="replace"), "logcov": view.text()}
        data |= {"actor": view.actor} if view.actor else {}
        tasks.append(
            {"data": data, "predictions": [{"model_version": "logcov", "result": results}]}
        )
    return json.dumps(tasks, indent=1) + "\n"
