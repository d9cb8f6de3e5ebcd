"""Whether a video is still the one that was indexed."""

import hashlib
from collections.abc import Iterable
from functools import lru_cache

from logcov.base.clip import Clip
from logcov.base.errors import raise_failures
from logcov.discovery.recordings import Recording
from logcov.learning.fingerprints import fingerprint, is_fingerprint
from logcov.segments.cache import stamp_of


def stamp(file: str | None) -> str:
    """Return a hash of the file's size and dates, or nothing if it is not there."""
    facts = file and stamp_of(Clip(file))
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:32] if facts else ""


def content(clip: Clip) -> str:
    """Return the source's fingerprint, or nothing. An unchanged file is not read twice."""
    return _of_file(clip.file, stamp(clip.file)) if clip.file else fingerprint(clip) or ""


def require_unchanged(recordings: Iterable[Recording]) -> None:
    """A file with new dates, as after a copy, is told by its content. A missing one is no fault."""
    videos = {(r.file, r.stamp, r.outline.recording): r.source for r in recordings if r.file}
    changed = [
        f"{name}: it has changed since it was indexed. Index it again"
        for (file, then, known), name in videos.items()
        if stamp(file) not in (then, "") and is_fingerprint(known) and content(Clip(file)) != known
    ]
    raise_failures([], changed)


@lru_cache(1024)
def _of_file(file: str, _stamp: str) -> str:
    return fingerprint(Clip(file)) or ""
