"""Work on other processes or machines: the joblib backend that the user chose, or Dask."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module

from logcov.base.errors import LogcovError
from logcov.base.threads import Progress, Result, Task, Work, on_threads

PATIENCE = 10
"""Seconds for the scheduler to answer, and again for a worker to appear. A judgement."""


def spread(
    work: Work[Task, Result], tasks: Sequence[Task], n_jobs: int | None, progress: Progress | None
) -> list[Result]:
    """Return each task's result, in order.

    By default they run on plain threads. joblib's own are polled every 10 ms, in which time fifty
    mask clips are described, and they run on after Ctrl-C.
    """
    joblib = sys.modules.get("joblib")  # It is slow to import, and choosing a backend imports it.
    backend = joblib and joblib.parallel.get_active_backend(prefer="threads")[0]
    if joblib is None or isinstance(backend, joblib.parallel.ThreadingBackend):
        return on_threads(work, tasks, n_jobs, progress)
    parallel = joblib.Parallel(
        n_jobs or joblib.parallel.get_active_backend()[1] or -1,
        return_as="generator" if getattr(backend, "supports_return_generator", False) else "list",
    )
    results = []
    for result in parallel(joblib.delayed(work)(task, 1, None) for task in tasks):
        results.append(result)
        if progress is not None:
            progress(len(results), len(tasks))
    return results


@contextmanager
def dask_cluster(address: str) -> Iterator[None]:
    """Send the block's joblib work, and so its describing, to the cluster."""
    from joblib import parallel_config

    try:
        distributed = import_module("distributed")
    except ImportError:
        raise LogcovError('a scheduler needs Dask: pip install "logcov[dask]"') from None
    try:
        client = distributed.Client(address, timeout=PATIENCE)
    except (OSError, ValueError) as error:
        raise LogcovError(f"{address}: no Dask scheduler answers there ({error})") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=PATIENCE)
        except TimeoutError:
            raise LogcovError(f"{address}: the cluster has no workers") from None
        try:
            with parallel_config(backend="dask"):
                yield
        except (distributed.KilledWorker, distributed.CancelledError) as error:
            raise LogcovError(f"{address}: the cluster gave up the work: {error}") from error
