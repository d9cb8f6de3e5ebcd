"""Joining a Dask cluster by its scheduler's address."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

from logcov.base.errors import LogcovError

PATIENCE = 10  # seconds, for the scheduler to answer and again for a worker to appear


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
