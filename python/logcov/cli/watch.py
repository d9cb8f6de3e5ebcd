"""`logcov watch`."""

import signal
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from logcov.cli.cast import Cast
from logcov.cli.console import say, show_json
from logcov.cli.groups import grouped
from logcov.cli.options import Jobs, MinBout, ModelFile, Region


@grouped
def watch(
    model_path: ModelFile,
    # A list, because Typer would quote a surplus argument, password and all.
    sources: Annotated[
        list[str],
        Argument(metavar="CAMERA_OR_URL", help="A camera's number, a URL, a pipe, or - for stdin."),
    ],
    *,
    onsets: Annotated[
        bool, Option("--onsets", help="Also print a line when an action starts.")
    ] = False,
    name: Annotated[
        str | None,
        Option(
            "--name", metavar="NAME", help="What the lines call the source. Default: its address."
        ),
    ] = None,
    cast: Cast,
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
      logcov watch model.logcov 0 --onsets --name "cage 3" --arenas 1x2 | python reward.py
      ffmpeg -i recording.mp4 -c copy -f mpegts - | logcov watch model.logcov -
    """
    from logcov.base.boxes import parse_crop
    from logcov.base.errors import LogcovError
    from logcov.bouts.timeline import Timeline
    from logcov.bouts.watching import watch as events_of
    from logcov.formats import bout_rows
    from logcov.learning import model_file
    from logcov.video.live import Feed

    if len(sources) > 1 or (":/" in str(model_path) and not model_path.exists()):
        raise LogcovError("give the model first, and then one camera, URL or pipe")
    feed = Feed(sources[0], say, fps=fps, give_up=give_up, trust=trust, n_jobs=n_jobs)
    model = model_file.load(model_path, n_jobs)
    region, who = parse_crop(crop) or model.settings.crop, cast.keywords()
    if who.get("actors") == "auto":
        raise LogcovError("the actors of a live stream cannot be counted ahead: give their number")
    events = events_of(
        model, feed, onsets=onsets, min_bout=min_bout, crop=region, n_jobs=n_jobs, **who
    )
    endings = signal.SIGINT, signal.SIGTERM
    handlers = [signal.signal(ending, lambda *_: feed.stop()) for ending in endings]
    try:
        for kind, bout, *clocks in events:
            own: dict[str, Any] = {
                "crop": getattr(bout, "crop", region),
                "actor": getattr(bout, "actor", None),
            }
            (row,) = bout_rows([Timeline(feed.name, [bout], tracks=who.get("tracks"), **own)])
            time, began = (clock.isoformat(timespec="milliseconds") for clock in clocks)
            row |= {"event": kind, "name": name or feed.name, "time": time, "began": began}
            show_json(row | ({"end": None} if kind == "start" else {}), indent=None)
    finally:
        for ending, handler in zip(endings, handlers, strict=True):
            signal.signal(ending, handler)
