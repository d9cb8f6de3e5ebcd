from types import SimpleNamespace

import numpy as np
import pytest

from logcov import Index
from logcov.demo import draw_recording
from logcov.video import write_video

SCRIPTS = {
    "a.mp4": (("jump", 3), ("still", 2), ("wave-left", 3), ("walk", 3), ("jump", 2)),
    "b.mp4": (("walk", 3), ("wave-left", 3), ("jump", 3), ("walk", 2)),
    "c.mp4": (("wave-left", 3), ("jump", 3), ("walk", 3), ("wave-left", 2)),
}


@pytest.fixture(scope="session")
def drawn(tmp_path_factory):
    """Three people's recordings, their index, and what they really do. Change none of it."""
    folder, truth = tmp_path_factory.mktemp("recordings"), {}
    for seed, (name, script) in enumerate(SCRIPTS.items()):
        write_video(folder / name, draw_recording(script, seed), 25)
        ends = np.cumsum([seconds for _, seconds in script]).tolist()
        bouts = zip(script, ends, strict=True)
        truth[str(folder / name)] = [(end - n, end, label) for (label, n), end in bouts]

    def bout_under(source, stretch):
        return next(b for b in truth[source] if (stretch.start + stretch.end) / 2 < b[1])

    paths = list(truth)
    index = Index(paths, n_jobs=1)
    return SimpleNamespace(folder=folder, paths=paths, truth=truth, index=index, under=bout_under)
