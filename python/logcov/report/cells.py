"""A timeline in a notebook."""

from logcov.bouts.summary import plain, summarise
from logcov.bouts.timeline import Timeline
from logcov.report import palette
from logcov.report.pages import render


def timeline_html(timeline: Timeline) -> str:
    """Return a lane and the totals for each label, as HTML with no script."""
    rows = summarise(plain(timeline), note=lambda _: None)
    colours = palette.colours([row["label"] for row in rows])
    lanes = [
        (row, colours[row["label"]], [b for b in timeline.bouts if b.label == row["label"]])
        for row in rows
        if row["bouts"]
    ]
    return render("timeline/cell.html", name=timeline.name, span=timeline.span, lanes=lanes)
