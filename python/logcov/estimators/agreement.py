"""Scoring a table of bouts against a table of marked stretches."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import takewhile
from operator import eq
from os.path import realpath
from pathlib import Path, PurePosixPath

from logcov.base.errors import LogcovError
from logcov.base.files import StrPath
from logcov.bouts.scoring import Score, score
from logcov.datasets import Row, read_table


def score_tables(
    timeline: StrPath,
    truth: StrPath,
    *,
    unmarked: str | None = None,
    fps: float | None = None,
    note: Callable[[str], object] = lambda sentence: None,
) -> dict[str, Score]:
    """Return the score of each recording in `timeline`. A mark without times covers all of it."""
    found, marked = (_by_video(read_table(path, fps, note=note)) for path in (timeline, truth))
    if not found:
        raise LogcovError(f"{timeline}: has no bouts")
    scores: dict[str, Score] = {}
    used: dict[str, str] = {}
    for video, bouts in found.items():
        if untimed := [row for row in bouts if row.start is None or row.end is None]:
            raise LogcovError(f"{timeline}: {untimed[0].place}: a bout needs a start and an end")
        name = _same_video(video, marked, Path(timeline), Path(truth))
        if used.setdefault(name, video) != video:
            raise LogcovError(f"{truth}: {name} could be {used[name]} or {video}")
        last = max(row.end or 0 for row in bouts)
        marks = [(row.start or 0, row.end or last, row.label) for row in marked[name]]
        try:
            scores[video] = score(bouts, marks, unmarked=unmarked)
        except LogcovError as error:
            raise LogcovError(f"{video}: {error}") from None
    if len(used) < len(marked):
        note(f"{truth}: {len(marked) - len(used)} of its videos have no timeline, and are left out")
    wanted = {row.label for name in used for row in marked[name]}
    if absent := wanted - {row.label for bouts in found.values() for row in bouts}:
        note(f"{truth}: no bout has the label {' or '.join(map(repr, sorted(absent)))}")
    return scores


def _by_video(rows: Iterable[Row]) -> dict[str, list[Row]]:
    videos = defaultdict(list)
    for row in rows:
        videos[str(PurePosixPath(row.video))].append(row)
    return videos


def _same_video(video: str, names: Iterable[str], timeline: Path, truth: Path) -> str:
    """Return the name of the same file or, as tables get moved, the one that ends most alike."""
    places = realpath(video), realpath(timeline.parent / video)

    def likeness(name: str) -> tuple[bool, int]:
        alike = map(eq, reversed(name.split("/")), reversed(video.split("/")))
        return realpath(truth.parent / name) in places, sum(takewhile(bool, alike))

    likenesses = {name: likeness(name) for name in names}
    best = max(likenesses.values(), default=(False, 0))
    matches = [name for name in likenesses if likenesses[name] == best]
    if best == (False, 0):
        raise LogcovError(f"{truth}: has no rows for {video}")
    if len(matches) > 1:
        raise LogcovError(f"{truth}: {video} could be {matches[0]} or {matches[1]}")
    return matches[0]
