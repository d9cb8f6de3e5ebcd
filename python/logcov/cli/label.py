"""`logcov label`."""

import signal
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from typing import Annotated

from typer import Option

from logcov.base.boxes import parse_crop
from logcov.base.files import refuse_overwriting
from logcov.cli.cast import Cast
from logcov.cli.console import say, show
from logcov.cli.groups import grouped
from logcov.cli.options import Fps, Jobs, Region
from logcov.cli.timeline import Recordings

Labels = Annotated[
    Path,
    Option(
        "--labels", metavar="LABELS.csv", help="The table of your marks. It is made, or continued."
    ),
]
GivenModel = Annotated[
    Path | None,
    Option("--model", metavar="MODEL", help="Start from this model's clips. It is not changed."),
]
Port = Annotated[
    int,
    Option(
        "--port",
        metavar="N",
        min=0,
        max=65535,
        show_default=False,
        help="The port. Default: any free one.",
    ),
]
NoBrowser = Annotated[bool, Option("--no-browser", help="Only print the page's address.")]


@grouped
def label(
    sources: Recordings,
    labels: Labels,
    cast: Cast,
    model_path: GivenModel = None,
    port: Port = 0,
    no_browser: NoBrowser = False,
    crop: Region = None,
    fps: Fps = None,
    n_jobs: Jobs = None,
) -> None:
    """Mark actions in your browser, while a model learns from each mark.

    Every change is saved at once. Stop with Ctrl-C, and run it again to go on.

    \b
    Examples:
      logcov label day1.mp4 day2.mp4 --labels labels.csv
      logcov label videos/ --labels labels.csv --actors 2
      logcov label day3.mp4 --labels corrections.csv --model model.logcov
    """
    import webbrowser

    from logcov.app.server import Server, listen
    from logcov.app.sitting import Sitting
    from logcov.datasets.recordings import files_behind, find_recordings
    from logcov.learning import model_file

    region = parse_crop(crop)
    found = find_recordings(sources, fps=fps, crops=[region] if region else [], note=say)
    refuse_overwriting([labels], [model_path, *sources, *files_behind(found), *cast.files])
    clips = list({(c.file, c.crop): replace(c, start=None, end=None) for c in found}.values())
    keywords = cast.keywords(len(clips))
    model = model_file.load(model_path, n_jobs) if model_path else None
    with (
        listen(port) as listener,
        TemporaryDirectory(prefix="logcov-") as scratch,
        closing(Sitting(clips, labels, Path(scratch), keywords, model, n_jobs)) as sitting,
        suppress(KeyboardInterrupt),
    ):
        server = Server(sitting, listener)
        if model and model.watching.network:
            say("The page guesses without the model's network. The model that you save keeps it.")
        say(f"Your marks are saved in {labels} as you go. Stop with Ctrl-C. The page is at:")
        show(server.address())
        if not no_browser:  # Some browsers keep their caller waiting.
            Thread(target=webbrowser.open, args=[server.address(once=True)], daemon=True).start()
        for name in {"SIGTERM", "SIGHUP"} & set(dir(signal)):  # These too must remove the copies.
            signal.signal(getattr(signal, name), signal.default_int_handler)
        server.serve_forever()
