import os
import signal
import time

import joblib
import numpy as np
import pytest

from clip_sets import assert_same_segments, labelled, saved
from footage import encode
from logcov import Recognizer, demo, describe_many
from logcov.video import sharing

distributed = pytest.importorskip("distributed")
psutil = pytest.importorskip("psutil")  # It comes with Dask.


@pytest.fixture
def client():
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
            silence_logs=50,
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


def doom():
    """Return what makes a worker kill itself as it starts its second task."""

    class Doomed(distributed.WorkerPlugin):  # Local, so that it is sent by value.
        started = 0

        def transition(self, key, start, finish, **details):
            self.started += finish == "executing"
            if self.started == 2:
                os.kill(os.getpid(), signal.SIGKILL)

    async def install(dask_worker):
        await dask_worker.plugin_add(Doomed(), name="doomed")

    return install


def outlive(pid):
    """Return a task that keeps a worker busy until another has died, so that one gets the work."""

    def wait():
        deadline = time.monotonic() + 120  # so that a failure does not hang
        while psutil.pid_exists(pid) and time.monotonic() < deadline:
            time.sleep(0.01)

    return wait


def test_a_cluster_gives_the_serial_results_when_a_worker_is_killed(client, tmp_path, monkeypatch):
    arrays = labelled(people=range(4))[0]
    monkeypatch.chdir(tmp_path)  # The workers stay where they were started.
    sources = [path.name for path in saved(tmp_path, arrays)] + arrays
    serial = describe_many(sources, "flow", n_jobs=1)
    victim, survivor = client.nthreads()
    client.run(doom(), workers=[victim])
    busy = client.submit(outlive(client.run(os.getpid)[victim]), workers=[survivor])
    with joblib.parallel_config(backend="dask"):
        spread = describe_many(sources, "flow")
    busy.result()
    assert victim not in client.nthreads()
    assert survivor in client.nthreads()
    for ours, theirs in zip(spread, serial, strict=True):
        assert_same_segments(ours, theirs)
        assert ours.source == theirs.source


@pytest.mark.slow
def test_workers_share_one_recording_and_the_bouts_are_the_same(client, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sharing, "RUN_FRAMES", 20)
    frames = np.stack(list(demo.draw_recording([("walk", 3), ("jump", 3)], seed=1)))
    encode("long.mp4", frames.repeat(3, axis=1).repeat(3, axis=2), options={"preset": "superfast"})
    model = Recognizer().fit(*labelled(range(2), masks=False)[:2])
    alone = model.timeline("long.mp4")
    with joblib.parallel_config(backend="dask"):
        assert model.timeline("long.mp4") == alone
    assert all(client.run(lambda dask_worker: dask_worker.state.executed_count).values())
