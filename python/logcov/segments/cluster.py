"""Work on other processes or machines: the joblib backend that the user chose, or Dask."""

import sys
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from importlib import import_module

from logcov.base.errors import LogcovError
from logcov.base.threads import Progress, Result, Task, Work

PATIENCE = 10
"""Seconds for the scheduler to answer, and again for a worker to appear. A judgement."""
_WAVE = 6
"""The tasks of one video that run at once. A judgement: decoding and shrinking a lab recording
takes from two to ten times as long as describing it, and each task's frames take memory."""


def backend_is_chosen() -> bool:
    """Whether `joblib.parallel_config` names a backend other than threads."""
    joblib = sys.modules.get("joblib")  # It is slow to import, and choosing a backend imports it.
    if joblib is None:
        return False
    backend, _ = joblib.parallel.get_active_backend(prefer="threads")
    return not isinstance(backend, joblib.parallel.ThreadingBackend)


def on_backend(
    work: Work[Task, Result], tasks: Sequence[Task], n_jobs: int | None, progress: Progress | None
) -> list[Result]:
    """Return each task's result, in order."""
    import joblib

    backend, configured = joblib.parallel.get_active_backend()
    parallel = joblib.Parallel(
        n_jobs or configured or -1,
        return_as="generator" if backend.supports_return_generator else "list",
    )
    results = []
    for result in parallel(joblib.delayed(work)(task, 1, None) for task in tasks):
        results.append(result)
        if progress is not None:
            progress(len(results), len(tasks))
    return results


def in_waves(work: Callable[[Task], Result], tasks: Sequence[Task]) -> Generator[Result]:
    """Yield each task's result, in order, with only one wave of them made ahead.

    joblib's own generator would run on however slowly its results are used, and fill the memory.
    Closing this one waits for the wave under way, so close it before the cluster.
    """
    import joblib

    parallel = joblib.Parallel(_WAVE, batch_size=1)
    calls = [joblib.delayed(work)(task) for task in tasks]
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(parallel, calls[:_WAVE])
        for first in range(_WAVE, len(calls) + _WAVE, _WAVE):
            results = coming.result()
            if wave := calls[first : first + _WAVE]:
                coming = pool.submit(parallel, wave)
            yield from results


@contextmanager
def dask_cluster(address: str | None) -> Iterator[None]:
    """Send the block's joblib work, and so its describing, to the cluster, if there is one."""
    if address is None:
        yield
        return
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
