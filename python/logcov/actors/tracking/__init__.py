"""Finding and following the actors before a fixed camera."""

from logcov.actors.tracking.recordings import track, tracker_for
from logcov.actors.tracking.tracker import Tracker

__all__ = ["Tracker", "track", "tracker_for"]
