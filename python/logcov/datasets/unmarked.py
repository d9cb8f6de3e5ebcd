"""The stretches of a recording that no row marks."""

from dataclasses import replace
from math import inf

from logcov.datasets.checks import by_view, span
from logcov.datasets.videos import frame_times
from logcov.formats.rows import Row

SHORTEST = 0.5  # seconds. A shorter gap is the slack between two marks, not an activity.


def unmarked_rows(
    rows: list[Row], label: str, lengths: dict[tuple[str, float | None], float]
) -> list[Row]:
    """Each gap takes its group from the row after it, and the last gap from the row before."""
    gaps = []
    for view in by_view(rows):
        reached = 0.0
        for row in view:
            start, end = span(row)
            if start - reached >= SHORTEST:
                gaps.append(replace(row, label=label, start=reached, end=start))
            reached = max(reached, end)
        last = view[-1]
        if reached < inf:
            length = lengths.get((last.video, last.fps)) or frame_times(last.video, last.fps)[-1]
            if length - reached >= SHORTEST:
                gaps.append(replace(last, label=label, start=reached, end=None))
    return gaps
