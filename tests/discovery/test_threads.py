from threadpoolctl import threadpool_info, threadpool_limits

import logcov
from logcov.demo import draw_clip
from logcov.discovery import space


def test_an_index_keeps_blas_to_one_thread(monkeypatch):
    counts, unit = set(), space.unit

    def counting(vectors):
        counts.update(
            each["num_threads"] for each in threadpool_info() if "numpy" in each["filepath"]
        )
        return unit(vectors)

    monkeypatch.setattr(space, "unit", counting)
    with threadpool_limits(2, "blas"):
        logcov.Index([draw_clip("walk", 0), draw_clip("jump", 0)], n_jobs=1)
    assert counts == {1}
