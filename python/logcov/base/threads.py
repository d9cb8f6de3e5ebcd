"""What `n_jobs` means, and tasks on that many threads."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager
from numbers import Integral
from queue import SimpleQueue
from threading import Event
from typing import TypeAlias, TypeVar, cast

from logcov.base.errors import LogcovError

Task = TypeVar("Task")
Result = TypeVar("Result")
Work: TypeAlias = Callable[[Task, int, Event | None], Result]
"""Called with a task, the threads that it may use, and an event that asks it to give up."""
Progress: TypeAlias = Callable[[int, int], None]
"""Called with the number of tasks done and their total."""


def thread_count(n_jobs: int | None) -> int:
    """Return the threads to use: all cores for None or -1, all but one for -2, and so on."""
    n_jobs = -1 if n_jobs is None else n_jobs
    if not isinstance(n_jobs, int | Integral) or n_jobs == 0:  # int first: its check is quick.
        raise LogcovError(f"n_jobs must be a whole number other than 0, not {n_jobs!r}")
    if n_jobs > 0:
        return min(int(n_jobs), 256)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, (cores or 1) + 1 + int(n_jobs))


def on_threads(
    work: Work[Task, Result],
    tasks: Sequence[Task],
    n_jobs: int | None,
    progress: Progress | None = None,
) -> list[Result]:
    """Return each task's result, in order. A failure or Ctrl-C stops the tasks under way."""
    threads, stop = thread_count(n_jobs), Event()
    workers = max(1, min(threads, len(tasks)))
    if workers == 1 and progress is None:  # Ctrl-C then reaches the core itself.
        return [work(task, threads, stop) for task in tasks]
    waiting, results = enumerate(tasks), dict[int, Result]()
    news = SimpleQueue[Future[None] | None]()  # A worker that has ended, or None for a task.

    def run() -> None:
        for index, task in waiting:
            give_up_if(stop)
            results[index] = work(task, threads // workers, stop)
            if progress is not None:  # Waking the caller takes the GIL from the workers.
                news.put(None)

    with ThreadPoolExecutor(workers) as pool:
        try:
            for _ in range(workers):
                pool.submit(run).add_done_callback(news.put)
            done = 0
            for _ in range(workers):
                while (ended := news.get()) is None and progress is not None:
                    progress(done := done + 1, len(tasks))
                cast(Future[None], ended).result()
        finally:
            stop.set()
    return [results[index] for index in range(len(tasks))]


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """BLAS's own threads ignore `n_jobs`, and on a busy machine they can stall for minutes."""
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1, "blas"):
        yield


def give_up_if(stop: Event | None) -> None:
    """For a task to call often: it ends the task once another has failed or been interrupted."""
    if stop is not None and stop.is_set():
        raise CancelledError
