"""The page of discovered kinds, with a few playing examples of each."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from logcov.base import files
from logcov.base.labels import NO_MOTION, NO_SIGNAL
from logcov.base.threads import Progress, on_threads
from logcov.base.times import Span
from logcov.bouts.timeline import Bout, Timeline
from logcov.discovery.index import Index
from logcov.discovery.recordings import Recording
from logcov.formats import name_from
from logcov.report import palette
from logcov.report.pages import write_page
from logcov.report.thumbnails import SECONDS, Thumbnail, thumbnail_of

EXAMPLES = 5
"""A judgement: one row on a laptop's screen."""


class _Example(NamedTuple):
    recording: Recording
    span: Span


def write_kinds(
    index: Index, found: Sequence[Timeline], path: Path, progress: Progress | None = None
) -> None:
    """Write the page for what `index.discover` found. It reads only the examples' video."""
    kinds, bouts = found[0].classes, defaultdict(list)
    for recording, timeline in zip(index.recordings, found, strict=True):
        for bout in timeline.bouts:
            bouts[bout.label].append((recording, bout))
    examples = {kind: _examples(bouts[kind]) for kind in kinds}
    shown = [each for kind in kinds for each in examples[kind]]
    pictures = on_threads(lambda each, *_: _picture(*each), shown, index.n_jobs, progress)
    labels = [*kinds, *(label for label in (NO_MOTION, NO_SIGNAL) if bouts[label])]
    with files.whole(path) as page:
        write_page(
            page,
            "kinds.html",
            examples=examples,
            pictures=dict(zip(shown, pictures, strict=True)),
            names={each: name_from(path.parent, each.source) for each in index.recordings},
            seconds={label: sum(bout.duration for _, bout in bouts[label]) for label in labels},
            bouts={label: len(bouts[label]) for label in labels},
            holders={label: len({each for each, _ in bouts[label]}) for label in labels},
            colours=palette.colours(kinds),
        )


def _examples(bouts: list[tuple[Recording, Bout]]) -> list[_Example]:
    """Take the middles of the clearest bouts, from as many recordings as have any."""
    taken, ranked = Counter[Recording](), []
    for recording, bout in sorted(bouts, key=lambda pair: -_clarity(pair[1])):
        spare = max(bout.duration - SECONDS, 0) / 2
        ranked.append(
            (taken[recording], _Example(recording, (bout.start + spare, bout.end - spare)))
        )
        taken[recording] += 1
    return [example for _, example in sorted(ranked, key=lambda pair: pair[0])[:EXAMPLES]]


def _clarity(bout: Bout) -> float:
    return (bout.confidence or 0) * min(bout.duration, SECONDS)


def _picture(recording: Recording, span: Span) -> Thumbnail:
    if clip := recording.clip(*span):
        return thumbnail_of(clip, recording.outline.descriptor.kind, span)
    return Thumbnail(problem="The index has no way back to its video.")
