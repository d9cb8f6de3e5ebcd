"""The stretches of a recording that no row marks."""

from dataclasses import replace
from functools import cache
from math import inf

from logcov.datasets.checks import by_view
from logcov.datasets.videos import frame_times
from logcov.formats.annotation import Annotation
from logcov.formats.playing import part_seen

SHORTEST = 0.5  # seconds, a judgement. A shorter gap is the slack between two marks.


def unmarked_stretches(
    marks: list[Annotation], label: str, lengths: dict[tuple[str, float | None], float]
) -> list[Annotation]:
    """Each gap takes its group from the row after it, and the last gap from the row before."""
    gaps, clock_of = [], cache(frame_times)
    for view in by_view(marks):
        reached, until = part_seen(view) or (0.0, None)
        for mark in view:
            start, end = mark.span
            if start - reached >= SHORTEST:
                gaps.append(replace(mark, label=label, start=reached, end=start))
            reached = max(reached, end)
        last = view[-1]
        if reached < inf:
            of = last.video, last.fps
            length = until or lengths.get(of) or clock_of(*of)[-1]
            if length - reached >= SHORTEST:
                gaps.append(replace(last, label=label, start=reached, end=until))
    return gaps
