"""`logcov info`."""

from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from logcov.cli.console import show, show_json, show_table
from logcov.cli.options import Json
from logcov.cli.saving import show_method

if TYPE_CHECKING:
    from logcov.learning.model import Model


def info(
    model: Annotated[Path | None, Argument(metavar="[MODEL]", help="A model's file.")] = None,
    clips: Annotated[bool, Option("--clips", help="List the training clips too.")] = False,
    json: Json = False,
) -> None:
    """Describe a model, or this installation.

    With no model, print the version and the instruction set in use.

    \b
    Examples:
      logcov info
      logcov info model.logcov --clips
    """
    if model is None:
        _show_installation(json)
        return

    from logcov.learning import model_file

    trained = model_file.load(model)
    if json:
        show_json(_facts(trained))
    else:
        _show_model(trained, clips)


def _show_installation(json: bool) -> None:
    from importlib.metadata import version

    from logcov import _core

    path, available = _core.active_path(), _core.available_paths()
    if json:
        show_json({"version": version("logcov"), "vector_path": path, "available_paths": available})
    else:
        show(f"logcov {version('logcov')}")
        show(f"Vector path: {path}")


def _facts(model: "Model") -> dict[str, Any]:
    columns = ("source", "start", "end", "crop", "label", "group")
    return {
        "classes": model.classes,
        "settings": vars(model.settings) | {"background": model.settings.background is not None},
        "descriptor": asdict(model.descriptor)
        | {"features": model.descriptor.features, "version": model.descriptor.version},
        "view": model.descriptor.view,
        "choices": model.judge.scorer.choices(),
        "weights": model.judge.scorer.weighing.shares,
        "twins": model.judge.scorer.twins,
        "clips": [
            {name: getattr(e, name) for name in columns}
            | {"actor": e.segments.actor, "fps": e.segments.fps, "segments": len(e.segments)}
            for e in model.examples
        ],
    }


def _show_model(model: "Model", list_clips: bool) -> None:
    examples, settings = model.examples, model.settings
    groups = {example.group for example in examples} - {None}
    show(
        f"{len(examples)} clips in {len(model.classes)} classes and {len(groups) or 'no'} groups, "
        f"trained {'as in the thesis' if settings.thesis else 'on the defaults'}."
    )
    show_method(model)
    if settings.crop:
        show(f"It looks at the region {','.join(map(str, settings.crop))}.")
    if settings.background is not None:
        show("It holds a picture of the empty scene.")
    clips, segments = Counter(example.label for example in examples), Counter[object]()
    for example in examples:
        segments[example.label] += len(example.segments)
    show()
    show_table(
        [("class", "clips", "segments"), *((c, clips[c], segments[c]) for c in model.classes)]
    )
    if list_clips:
        rows = [
            (e.who, e.label, "" if e.group is None else e.group, *(f"{t:.2f}" for t in e.span))
            for e in examples
        ]
        show()
        show_table([("source", "label", "group", "start", "end"), *rows], 3)
