"""What `n_jobs` means."""

import os
from numbers import Integral

from logcov.base.errors import LogcovError


def thread_count(n_jobs: int | None) -> int:
    """Return the threads to use: all cores for None or -1, all but one for -2, and so on."""
    n_jobs = -1 if n_jobs is None else n_jobs
    if not isinstance(n_jobs, int | Integral) or n_jobs == 0:  # int first: its check is quick.
        raise LogcovError(f"n_jobs must be a whole number other than 0, not {n_jobs!r}")
    if n_jobs > 0:
        return min(int(n_jobs), 256)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, (cores or 1) + 1 + int(n_jobs))
