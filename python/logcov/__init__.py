"""Action recognition by log-covariance descriptors.

Names are imported on first use, so that a program pays only for the libraries that it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from logcov import sparse, spd
    from logcov.actors.track_files import read_tracks
    from logcov.actors.tracking import track
    from logcov.actors.tracks import Tracks
    from logcov.base.clip import Clip
    from logcov.base.errors import LogcovError
    from logcov.base.labels import NO_MOTION, NO_SIGNAL, UNKNOWN
    from logcov.bouts.summary import summarise
    from logcov.datasets.timelines import read_timelines
    from logcov.discovery.index import Index
    from logcov.estimators.classifiers import NearestClassifier, SparseClassifier
    from logcov.estimators.evaluation import Evaluation, evaluate
    from logcov.estimators.recognizer import Recognizer, load
    from logcov.estimators.transformer import LogCovariance
    from logcov.geometry.covariance import Covariance
    from logcov.segments.describing import describe, describe_many
    from logcov.segments.segments import Segments
    from logcov.segments.settings import Settings
    from logcov.timelines import Bout, Timeline, score
    from logcov.video.sources import join_chapters

    __version__: str

__all__ = [
    "NO_MOTION",
    "NO_SIGNAL",
    "UNKNOWN",
    "Bout",
    "Clip",
    "Covariance",
    "Evaluation",
    "Index",
    "LogCovariance",
    "LogcovError",
    "NearestClassifier",
    "Recognizer",
    "Segments",
    "Settings",
    "SparseClassifier",
    "Timeline",
    "Tracks",
    "describe",
    "describe_many",
    "evaluate",
    "join_chapters",
    "load",
    "read_timelines",
    "read_tracks",
    "score",
    "sparse",
    "spd",
    "summarise",
    "track",
]

_SUBMODULES = ("_core", "sparse", "spd")
_HOMES = {
    "actors.track_files": ("read_tracks",),
    "actors.tracking": ("track",),
    "actors.tracks": ("Tracks",),
    "bouts.summary": ("summarise",),
    "datasets.timelines": ("read_timelines",),
    "discovery.index": ("Index",),
    "estimators.classifiers": ("NearestClassifier", "SparseClassifier"),
    "base.clip": ("Clip",),
    "geometry.covariance": ("Covariance",),
    "segments.describing": ("describe", "describe_many"),
    "base.errors": ("LogcovError",),
    "estimators.evaluation": ("Evaluation", "evaluate"),
    "base.labels": ("NO_MOTION", "NO_SIGNAL", "UNKNOWN"),
    "estimators.recognizer": ("Recognizer", "load"),
    "segments.segments": ("Segments",),
    "segments.settings": ("Settings",),
    "video.sources": ("join_chapters",),
    "timelines": ("Bout", "Timeline", "score"),
    "estimators.transformer": ("LogCovariance",),
}

if not TYPE_CHECKING:  # Or a checker would accept any misspelt name.

    def __getattr__(name: str) -> object:
        if name in _SUBMODULES:
            return import_module(f"logcov.{name}")
        if name == "__version__":
            return import_module("importlib.metadata").version("logcov")
        for home, names in _HOMES.items():
            if name in names:
                globals()[name] = getattr(import_module(f"logcov.{home}"), name)
                return globals()[name]
        raise AttributeError(f"module 'logcov' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
