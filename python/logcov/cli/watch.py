"""`logcov watch`."""

import signal
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from logcov.cli.console import say, show_json
from logcov.cli.options import Jobs, MinBout, ModelFile, Region


def watch(
    model_path: ModelFile,
    # A list, because Typer would quote a surplus argument, password and all.
    sources: Annotated[
        list[str],
        Argument(metavar="CAMERA_OR_URL", help="A camera's number, a URL, a pipe, or - for stdin."),
    ],
    min_bout: MinBout = None,
    crop: Region = None,
    fps: Annotated[
        float | None,
        Option(metavar="RATE", help="Frames a second, in place of the source's own clock."),
    ] = None,
    give_up: Annotated[
        float | None,
        Option(
            metavar="SECONDS", min=0, help="Fail after this long with no signal. Default: never."
        ),
    ] = None,
    trust: Annotated[
        Path | None,
        Option(
            metavar="CERT.pem",
            help="Also trust this certificate: a camera's own, or its authority's.",
        ),
    ] = None,
    n_jobs: Jobs = None,
) -> None:
    """Follow live video, and print a JSON line as each bout ends.

    A dropped stream is reconnected, and the gap is (no signal). Ctrl-C prints the open bout.

    \b
    Examples:
      logcov watch model.logcov 0
      logcov watch model.logcov rtsp://camera.local/stream >> bouts.jsonl
      ffmpeg -i recording.mp4 -c copy -f mpegts - | logcov watch model.logcov -
    """
    from logcov.base.boxes import parse_crop
    from logcov.base.errors import LogcovError
    from logcov.bouts.timeline import Timeline
    from logcov.bouts.watching import watch as bouts_of
    from logcov.formats import bout_rows
    from logcov.learning import model_file
    from logcov.video.live import Feed

    if len(sources) > 1 or (":/" in str(model_path) and not model_path.exists()):
        raise LogcovError("give the model first, and then one camera, URL or pipe")
    feed = Feed(sources[0], say, fps=fps, give_up=give_up, trust=trust, n_jobs=n_jobs)
    model = model_file.load(model_path, n_jobs)
    region = None if crop is None else parse_crop(crop)
    endings = signal.SIGINT, signal.SIGTERM
    handlers = [signal.signal(ending, lambda *_: feed.stop()) for ending in endings]
    try:
        for bout in bouts_of(model, feed, min_bout, region, n_jobs):
            (row,) = bout_rows([Timeline(feed.name, [bout], crop=region or model.settings.crop)])
            show_json(row, indent=None)
    finally:
        for ending, handler in zip(endings, handlers, strict=True):
            signal.signal(ending, handler)
