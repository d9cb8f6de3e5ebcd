"""The arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

ModelFile = Annotated[Path, Argument(metavar="MODEL", help="A file written by `logcov train`.")]
# Text, not Path: a source is reported as it was typed.
Sources = Annotated[
    list[str], Argument(metavar="SOURCE...", help="Videos, folders of frames or .npy files.")
]
Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Share the reading with this Dask cluster.")
]
Jobs = Annotated[
    int | None,
    Option("--n-jobs", "--jobs", "-j", metavar="N", help="Cores to use. Default: all."),
]
Region = Annotated[
    str | None,
    Option("--crop", metavar="X,Y,W,H", help="Use only this region, in displayed pixels."),
]
Regions = Annotated[
    list[str] | None,
    Option("--crop", metavar="X,Y,W,H", help="Use this region, in displayed pixels. Repeatable."),
]
MinBout = Annotated[
    float | None, Option(metavar="SECONDS", help="The shortest bout. Default: 0.4.")
]
Fps = Annotated[
    float | None,
    Option("--fps", metavar="RATE", help="The true frames a second, whatever a file states."),
]
NewModel = Annotated[
    Path | None,
    Option(
        "--output", "-o", metavar="NEW", help="Write the result here, and leave MODEL as it is."
    ),
]
OneSource = Annotated[
    str, Argument(metavar="SOURCE", help="A video, a folder of frames or a .npy file.")
]
Start = Annotated[float | None, Option(metavar="SECONDS", help="Begin here.")]
End = Annotated[float | None, Option(metavar="SECONDS", help="Stop here.")]
