"""`logcov predict`."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from logcov.cli.cast import Cast
from logcov.cli.console import show, show_json, show_table
from logcov.cli.failures import Failures
from logcov.cli.groups import Running, grouped
from logcov.cli.options import Fps, Json, ModelFile, Regions, Sources
from logcov.cli.sources import actors_of, clips_of

if TYPE_CHECKING:
    from logcov.learning.model import Model
    from logcov.segments.segments import Segments


@grouped
def predict(
    model: ModelFile,
    sources: Sources,
    *,
    json: Json = False,
    explain: Annotated[
        bool,
        Option("--explain", help="Add the segments' votes, what counted, and the closest clips."),
    ] = False,
    cast: Cast,
    crops: Regions = None,
    fps: Fps = None,
    running: Running,
) -> None:
    """Name the action in each clip.

    A file that cannot be read is reported and the others go on; the exit status is then 1.

    \b
    Examples:
      logcov predict model.logcov new.mp4
      logcov predict model.logcov clips/*.mp4 --json
      logcov predict model.logcov pair.mp4 --actors 2
    """
    from logcov.learning import model_file

    trained, failures = model_file.load(model, running.n_jobs), Failures()
    regions = clips_of(sources, fps, crops)
    clips = actors_of(regions, cast, trained.settings, failures, running.n_jobs)
    with running.describing() as how:
        described = trained.describe_each(clips, **how)
    results = [
        {"source": clip.source}
        | ({"crop": clip.crop} if clip.crop else {})
        | ({"actor": clip.actor} if clip.actor else {})
        | _result(trained, segments, explain, running.n_jobs)
        for clip, segments in failures.successes(clips, described)
    ]
    if json:
        show_json(results)
    else:
        _show(results, name_crops=len(regions) > len(sources))
    failures.finish()


def _result(model: "Model", clip: "Segments", explain: bool, n_jobs: int | None) -> dict[str, Any]:
    prediction = model.predict(clip, n_jobs)
    result = {
        "label": prediction.label,
        "confidence": prediction.confidence,
        "probabilities": dict(zip(model.classes, prediction.probabilities.tolist(), strict=True)),
        "segments": len(clip),
    }
    if not explain:
        return result
    from logcov.formats import name_from  # Late: a plain prediction needs no format.

    why = model.explain(clip, n_jobs)
    near = [asdict(each) | {"source": name_from(".", each.source)} for each in why.neighbours]
    return result | {
        "votes": why.votes,
        "blocks": list(map(asdict, why.blocks)),
        "neighbours": near,
    }


def _show(results: list[dict[str, Any]], name_crops: bool) -> None:
    rows = [
        [
            r["source"],
            *([",".join(map(str, r["crop"]))] if name_crops else []),
            *([r["actor"]] if "actor" in r else []),
            r["label"],
            f"{r['confidence']:.2f}",
        ]
        for r in results
    ]
    if not any("votes" in result for result in results):
        show_table(rows, max(map(len, rows), default=0) - 1)
        return
    for row, result in zip(rows, results, strict=True):
        show_table([row])
        votes = ", ".join(f"{count} for {label}" for label, count in result["votes"].items())
        show(f"  segments: {votes or 'none'}")
        for block in result["blocks"]:
            show(f"  {block['name']} counts {block['weight']:.0%}, and favours {block['label']}")
        near = [(n["source"], n["label"], f"{n['distance']:.2f}") for n in result["neighbours"]]
        show_table([("  close to", *each) for each in near], 3)
