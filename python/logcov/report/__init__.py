"""What people look at: pages for evaluations and timelines, and a video of what the method sees."""

from logcov.report.cells import timeline_html
from logcov.report.evaluation_page import evaluation_html, write_evaluation
from logcov.report.preview import write_preview
from logcov.report.timeline_page import write_timelines

__all__ = [
    "evaluation_html",
    "timeline_html",
    "write_evaluation",
    "write_preview",
    "write_timelines",
]
