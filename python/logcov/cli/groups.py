"""Options that travel together, declared once for all the commands that take them."""

import csv
import inspect
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, fields, is_dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from logcov.base.boxes import parse_crop
from logcov.base.files import refuse_overwriting
from logcov.cli.console import progress, say
from logcov.cli.options import Fps, Jobs, Region, Scheduler

if TYPE_CHECKING:
    from logcov.datasets import Dataset
    from logcov.segments.settings import Settings


def _option(name: str, metavar: str | None, help: str) -> Any:
    return Option(name, metavar=metavar, help=help, show_default=False)


def _parse_twins(given: list[str] | None) -> str | list[list[str]] | None:
    """Each pair is a row of CSV, so that a label with a comma can be quoted."""
    if not given or given in (["auto"], ["none"]):
        return given[0] if given else None
    return [[label.strip() for label in pair] for pair in csv.reader(given, skipinitialspace=True)]


@dataclass(frozen=True, kw_only=True)
class Reading:
    """How a table, or a file from BORIS, ELAN or Label Studio, is read."""

    root: Annotated[
        Path | None, _option("--root", "DIR", "Where a table's paths start. Default: its folder.")
    ] = None
    only_actors: Annotated[
        list[str] | None,
        _option("--only-actor", "NAME", "Read only this actor or subject. Repeatable."),
    ] = None
    only_labels: Annotated[
        list[str] | None, _option("--only-label", "LABEL", "Read only this behaviour. Repeatable.")
    ] = None
    only_layers: Annotated[
        list[str] | None,
        _option(
            "--only-layer",
            "NAME",
            "Read only this BORIS observation, ELAN tier or Label Studio annotator. Repeatable.",
        ),
    ] = None
    modifiers: Annotated[
        bool, _option("--modifiers", None, "Keep BORIS's modifiers, as in: groom (head).")
    ] = False
    point_length: Annotated[
        float | None,
        _option("--point-length", "SECONDS", "Let each BORIS point event last this long."),
    ] = None
    time_offset: Annotated[
        float | None,
        _option("--time-offset", "SECONDS", "The offset that a BORIS export does not state."),
    ] = None
    label_studio_fps: Annotated[
        float | None,
        _option(
            "--label-studio-fps",
            "RATE",
            "The frameRate of the Label Studio project, not the video's.",
        ),
    ] = None

    @property
    def keywords(self) -> dict[str, Any]:
        """For `read_timelines`, `read_table` and `read_dataset`."""
        return {each.name: getattr(self, each.name) for each in fields(Reading)}


GroupColumn = Annotated[
    str | None,
    _option("--group-column", "NAME", "The column or BORIS variable that holds the groups."),
]


@dataclass(frozen=True)
class Data(Reading):
    data: Annotated[
        Path, Argument(metavar="DATA", help="A folder of class folders, or a table of clips.")
    ]
    unmarked: Annotated[
        str | None, _option("--unmarked", "LABEL", "Learn what no row marks as this class.")
    ] = None
    skip_short: Annotated[
        bool, _option("--skip-short", None, "List and leave out clips that are too short or still.")
    ] = False
    fps: Fps = None
    tracks: Annotated[
        Path | None, _option("--tracks", "FILE", "Where the actors of the table's one video are.")
    ] = None
    groups: Annotated[
        str | None,
        _option(
            "--groups", "PATTERN", "Find each group in the file's name, as with 'mouse[0-9]+'."
        ),
    ] = None
    group_column: GroupColumn = None

    def read(
        self, output: Path | None, *inputs: Path | None, also: Sequence[Path] = ()
    ) -> "Dataset":
        """Read and check the clips, and that `output` would overwrite none of the inputs.

        Videos that are not beside their table are looked for in `also`.
        """
        from logcov.datasets import read_dataset

        refuse_overwriting([output], [None if self.data.is_dir() else self.data, *inputs])
        with progress("Checking"):
            dataset = read_dataset(
                self.data,
                self.unmarked,
                also=also,
                fps=self.fps,
                groups=self.groups,
                tracks=self.tracks,
                group_column=self.group_column,
                note=say,
                **self.keywords,
            )
        refuse_overwriting([output], [x for c in dataset.clips for x in (c.source, c.tracks)])
        return dataset

    def allowances(self, found: "Dataset") -> dict[str, Any]:
        return {"skip_short": self.skip_short or found.reviewed, "unmarked": self.unmarked}


@dataclass(frozen=True)
class Describing:
    features: Annotated[
        str, _option("--features", "NAME", "silhouette, flow or motion. Default: by the kind.")
    ] = "auto"
    kind: Annotated[
        str, _option("--kind", "KIND", "masks or footage. Default: told from the pixels.")
    ] = "auto"
    view: Annotated[
        str,
        _option(
            "--view",
            "VIEW",
            "top if the way that the actor faces is no part of the action, as when filmed "
            "from above, or else side. By default (auto) the clips decide.",
        ),
    ] = "auto"
    segment: Annotated[float | None, _option("--segment", "SECONDS", "A segment's length.")] = None
    step: Annotated[
        float | None, _option("--step", "SECONDS", "From one segment's start to the next.")
    ] = None
    crop: Region = None
    background: Annotated[
        Path | None, _option("--background", "PICTURE", "The empty scene, to make silhouettes.")
    ] = None
    centre: Annotated[bool, _option("--centre", None, "Centre each silhouette first.")] = False

    def settings(self, classifying: "Classifying") -> "Settings":
        from logcov.segments.settings import Settings

        parsed = {"crop": parse_crop(self.crop), "twins": _parse_twins(classifying.twins)}
        chosen: dict[str, Any] = asdict(self) | asdict(classifying) | parsed
        return Settings(**{name: value for name, value in chosen.items() if value is not None})


@dataclass(frozen=True)
class Classifying:
    thesis: Annotated[
        bool, _option("--thesis", None, "Follow the thesis exactly, instead of the defaults.")
    ] = False
    classifier: Annotated[
        str, _option("--classifier", "NAME", "kernel (the default), nearest or sparse.")
    ] = "auto"
    metric: Annotated[
        str, _option("--metric", "NAME", "For nearest: riemann, logeuclid, euclid or mean.")
    ] = "auto"
    epsilon: Annotated[
        float | None, _option("--epsilon", "E", "For sparse: the residual at which to stop.")
    ] = None
    twins: Annotated[
        list[str] | None,
        _option(
            "--twins",
            "A,B",
            "Two classes that are each other's mirror image, or none. Repeatable. "
            "By default the clips decide.",
        ),
    ] = None
    network: Annotated[
        str | None,
        _option(
            "--network",
            "NAME",
            "Also use what a pretrained image model sees: facebook/dinov2-small, another name on "
            "the Hugging Face hub, or a folder.",
        ),
    ] = None


@dataclass(frozen=True)
class Running:
    n_jobs: Jobs = None
    memory: Annotated[
        Path | None, _option("--memory", "DIR", "Keep described clips here for later runs.")
    ] = None
    scheduler: Scheduler = None

    @contextmanager
    def describing(self) -> Iterator[dict[str, Any]]:
        """Show a bar, join any cluster, and give the keywords for a call that describes clips."""
        from logcov.segments.cluster import dask_cluster

        with dask_cluster(self.scheduler), progress("Describing") as advance:
            memory = self.memory and self.memory.absolute()
            yield {"n_jobs": self.n_jobs, "memory": memory, "progress": advance}


def grouped(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of each parameter that is a dataclass, in place of the parameter."""
    own = inspect.signature(command).parameters
    members = {
        name: inspect.signature(own[name].annotation).parameters
        for name, parameter in own.items()
        if is_dataclass(parameter.annotation)
    }

    @wraps(command)
    def run(**given: Any) -> None:
        built = {
            name: own[name].annotation(**{field: given.pop(field) for field in group})
            for name, group in members.items()
        }
        command(**given, **built)

    flat = [
        parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY)
        for name in own
        for parameter in members.get(name, {name: own[name]}).values()
    ]
    vars(run)["__signature__"] = inspect.Signature(flat)
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
    return run
