import shutil
from contextlib import ExitStack, closing
from pathlib import Path
from threading import Thread
from types import SimpleNamespace

import httpx
import pytest

from logcov import Clip
from logcov.app.server import Server, listen
from logcov.app.sitting import Sitting
from logcov.demo import draw_recording
from logcov.video import write_video

SCRIPT = [("walk", 2), ("jump", 2), ("still", 1.2), ("wave-left", 2), ("jump", 2), ("walk", 2)]


@pytest.fixture(scope="session")
def drawn(tmp_path_factory):
    path = tmp_path_factory.mktemp("drawn") / "day.mp4"
    write_video(path, draw_recording(SCRIPT), 25)
    return path


@pytest.fixture
def day(drawn, tmp_path):
    (tmp_path / "videos").mkdir()
    return Path(shutil.copy(drawn, tmp_path / "videos"))


@pytest.fixture
def serve(tmp_path, tmp_path_factory, monkeypatch):
    """Start a server on a free port. Unless `indexed`, it never gets as far as an index."""

    def serve(*sources, indexed=False, model=None, **cast):
        if not indexed:
            monkeypatch.setattr("logcov.app.sitting.teach", lambda *_, **__: None)
        labels, scratch = tmp_path / "labels.csv", tmp_path_factory.mktemp("scratch")
        clips = [each if isinstance(each, Clip) else Clip(str(each)) for each in sources]
        sitting = stack.enter_context(closing(Sitting(clips, labels, scratch, cast, model, 1)))
        server = Server(sitting, listener := stack.enter_context(listen(0)))
        (thread := Thread(target=server.serve_forever)).start()
        stack.callback(thread.join)
        stack.callback(setattr, server, "should_exit", True)
        address = httpx.URL(server.address())
        client = httpx.Client(
            base_url=address.copy_with(query=None),
            headers={"connection": "close"},  # The server may close an idle one as it is reused.
            trust_env=False,
            verify=False,
            timeout=60,
        )
        stack.enter_context(client)

        def post(request, **body):
            return client.post(request, params=address.params, json=body)

        def mark(start, end, label, view=0):
            return {"view": sitting.views[view].key, "start": start, "end": end, "label": label}

        def change(remove=(), add=()):
            return post("change", remove=[mark(*m) for m in remove], add=[mark(*m) for m in add])

        sitting._thread.join()
        return SimpleNamespace(**locals())

    with ExitStack() as stack:
        yield serve
