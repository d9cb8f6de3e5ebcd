"""Continuous video: what happened, and when."""

from logcov.bouts.recording import timeline
from logcov.bouts.scoring import Score, score
from logcov.bouts.stream import Stream
from logcov.bouts.timeline import Bout, Timeline, Total
from logcov.formats import write

__all__ = ["Bout", "Score", "Stream", "Timeline", "Total", "score", "timeline", "write"]
