"""Running one task for each file: on threads, or on the joblib backend that the user chose."""

import sys
import threading
from collections.abc import Callable, Sequence
from typing import TypeAlias, TypeVar

from logcov.base.threads import thread_count

Task = TypeVar("Task")
Result = TypeVar("Result")
Work: TypeAlias = Callable[[Task, int, threading.Event | None], Result]
"""Called with a task, the threads that it may use, and an event that asks it to give up."""
Progress: TypeAlias = Callable[[int, int], None]
"""Called with the number of files done and their total."""


def spread(
    work: Work[Task, Result],
    tasks: Sequence[Task],
    n_jobs: int | None,
    progress: Progress | None = None,
) -> list[Result]:
    """Return each task's result, in order."""
    # Nobody can have chosen a backend without importing joblib, which is slow to import.
    if "joblib" in sys.modules:
        from joblib.parallel import ThreadingBackend, get_active_backend

        backend, _ = get_active_backend(prefer="threads")
        if not isinstance(backend, ThreadingBackend):
            return _on_joblib(work, tasks, n_jobs, progress, backend.supports_return_generator)
    return on_threads(work, tasks, n_jobs, progress)


def on_threads(
    work: Work[Task, Result],
    tasks: Sequence[Task],
    n_jobs: int | None,
    progress: Progress | None = None,
) -> list[Result]:
    """Run on this machine, with the calling thread as one of the workers.

    joblib's own threads are polled every 10 ms, in which time fifty mask clips are described, and
    they run on after Ctrl-C.
    """
    threads = thread_count(n_jobs)
    workers = max(1, min(threads, len(tasks)))
    waiting = iter(range(len(tasks)))
    results: dict[int, Result] = {}
    failures: list[BaseException] = []
    stop, reporting = threading.Event(), threading.Lock()

    def drain() -> None:
        try:
            for index in waiting:
                if stop.is_set():
                    return
                results[index] = work(tasks[index], threads // workers, stop)
                if progress is not None:
                    with reporting:
                        progress(len(results), len(tasks))
        except BaseException as failure:
            failures.append(failure)
            stop.set()

    helpers = [threading.Thread(target=drain) for _ in range(workers - 1)]
    try:
        for helper in helpers:
            helper.start()
        drain()
        for helper in helpers:
            helper.join()
    finally:
        stop.set()
    if failures:
        raise failures[0]
    return [results[index] for index in range(len(tasks))]


def give_up_if(stop: threading.Event | None) -> None:
    """For a task to call often: it ends the task once another has failed or been interrupted."""
    if stop is not None and stop.is_set():
        raise InterruptedError


def _on_joblib(
    work: Work[Task, Result],
    tasks: Sequence[Task],
    n_jobs: int | None,
    progress: Progress | None,
    one_by_one: bool,
) -> list[Result]:
    from joblib import Parallel, delayed
    from joblib.parallel import get_active_backend

    workers = (get_active_backend()[1] or -1) if n_jobs is None else n_jobs
    parallel = Parallel(workers, return_as="generator" if one_by_one else "list")
    results = []
    for result in parallel(delayed(work)(task, 1, None) for task in tasks):
        results.append(result)
        if progress is not None:
            progress(len(results), len(tasks))
    return results
