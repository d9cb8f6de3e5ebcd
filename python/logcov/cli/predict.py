"""`logcov predict`."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from logcov.base.boxes import parse_crop
from logcov.base.clip import Clip
from logcov.cli.console import show, show_json, show_table
from logcov.cli.failures import Failures
from logcov.cli.groups import Running, grouped
from logcov.cli.options import Fps, Json, ModelFile, Region, Sources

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
        bool, Option("--explain", help="Add the segments' votes and the closest training clips.")
    ] = False,
    crop: Region = None,
    fps: Fps = None,
    running: Running,
) -> None:
    """Name the action in each clip.

    A file that cannot be read is reported and the others go on; the exit status is then 1.

    \b
    Examples:
      logcov predict model.logcov new.mp4
      logcov predict model.logcov clips/*.mp4 --json
    """
    from logcov.learning import model_file

    trained, failures = model_file.load(model, running.n_jobs), Failures()
    clips = [Clip(source, fps=fps, crop=parse_crop(crop)) for source in sources]
    with running.describing() as how:
        described = trained.describe_each(clips, **how)
    results = [
        {"source": source} | _result(trained, segments, explain, running.n_jobs)
        for source, segments in failures.successes(sources, described)
    ]
    if json:
        show_json(results)
    elif explain:
        for result in results:
            _show_explanation(result)
    else:
        show_table([(r["source"], r["label"], f"{r['confidence']:.2f}") for r in results], 2)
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
    why = model.explain(clip, n_jobs)
    return result | {"votes": why.votes, "neighbours": [asdict(near) for near in why.neighbours]}


def _show_explanation(result: dict[str, Any]) -> None:
    show(f"{result['source']}  {result['label']}  {result['confidence']:.2f}")
    votes = ", ".join(f"{count} for {label}" for label, count in result["votes"].items())
    show(f"  segments: {votes or 'none'}")
    show_table(
        [
            ("  close to", near["source"], near["label"], f"{near['distance']:.2f}")
            for near in result["neighbours"]
        ],
        3,
    )
