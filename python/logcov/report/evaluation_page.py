"""An evaluation as one offline page, and in a notebook."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from pathlib import Path, PurePath
from typing import Any

from logcov.base import files
from logcov.base.labels import NO_MOTION
from logcov.base.threads import on_threads
from logcov.estimators.evaluation import Evaluation, Outcome
from logcov.formats import name_from
from logcov.learning.examples import Label, group_codes
from logcov.report import palette
from logcov.report.clip_map import clip_vectors, flattened
from logcov.report.interval import accuracy_interval
from logcov.report.pages import clock, render, write_page
from logcov.report.thumbnails import thumbnail


@dataclass(frozen=True)
class Tally:
    name: Label
    correct: int
    clips: int

    @classmethod
    def of(cls, name: Label, outcomes: list[Outcome]) -> "Tally":
        return cls(name, sum(outcome.correct for outcome in outcomes), len(outcomes))

    @property
    def share(self) -> float:
        return self.correct / self.clips


def write_evaluation(
    evaluation: Evaluation, path: files.StrPath, *, n_jobs: int | None = None
) -> None:
    """Write the page. It reads the clips that were mistaken, and those they were taken for."""
    outcomes = evaluation.outcomes
    files.refuse_overwriting([path], [outcome.example.segments.file for outcome in outcomes])
    kinds = _mistakes_by_kind(outcomes)
    mistakes = [index for kind in kinds.values() for index in kind]
    partners = [other for index in mistakes if (other := outcomes[index].nearest) is not None]
    shown = sorted({*mistakes, *partners})
    pictures = on_threads(
        lambda index, *_: thumbnail(outcomes[index], evaluation.settings.crop), shown, n_jobs
    )
    points = flattened(clip_vectors(evaluation, n_jobs))
    with files.whole(path) as page:
        write_page(
            page,
            "evaluation/page.html",
            **_figures(evaluation),
            names=[_name(outcome) for outcome in outcomes],
            mistakes=mistakes,
            sources={i: name_from(Path(path).parent, outcomes[i].example.source) for i in shown},
            first_mistakes={pair: kind[0] for pair, kind in kinds.items()},
            thumbnails=dict(zip(shown, pictures, strict=True)),
            points=points.tolist(),
            shapes=palette.shapes(evaluation.classes),
        )


def evaluation_html(evaluation: Evaluation) -> str:
    """Return the figures and the confusion matrix, as HTML with no script. No video is read."""
    return render("evaluation/cell.html", **_figures(evaluation))


def _figures(evaluation: Evaluation) -> dict[str, Any]:
    outcomes, classes = evaluation.outcomes, evaluation.classes
    by_class, by_group = defaultdict(list), defaultdict(list)
    for outcome, code in zip(outcomes, group_codes([o.example for o in outcomes]), strict=True):
        by_class[outcome.example.label].append(outcome)
        by_group[code].append(outcome)
    groups = [Tally.of(_group_name(members[0]), members) for members in by_group.values()]
    predicted = Counter(outcome.predicted for outcome in outcomes)
    return {
        "evaluation": evaluation,
        "descriptor": outcomes[0].example.segments.descriptor,
        "interval": accuracy_interval([g.correct for g in groups], [g.clips for g in groups]),
        "mean_recall": evaluation.mean_recall,
        "classes": [Tally.of(label, by_class[label]) for label in classes],
        "groups": sorted(groups, key=lambda group: group.share),
        "predicted": predicted,
        "columns": [*classes, NO_MOTION] if predicted[NO_MOTION] else classes,
        "confusion": Counter((outcome.example.label, outcome.predicted) for outcome in outcomes),
        "colours": palette.colours(classes),
        "score": evaluation.score if evaluation.timelines else None,
        "times": _times(evaluation),
    }


def _times(evaluation: Evaluation) -> dict[Label, list[tuple[str, float, float]]]:
    """Return each behaviour's (name, true seconds, predicted seconds) in each recording."""
    points = defaultdict(list)
    for each in evaluation.timelines:
        name = replace(each.timeline, source=_short(each.timeline.source)).name
        name += "" if each.group is None else f", {each.group}"
        for label, own in each.score.labels.items():
            points[label].append((name, own["true_seconds"] or 0.0, own["seconds"] or 0.0))
    return points


def _mistakes_by_kind(outcomes: list[Outcome]) -> dict[tuple[Label, Label], list[int]]:
    """Return the mistakes' places for each true and predicted label, the commonest pair first."""
    kinds = defaultdict(list)
    for index, outcome in sorted(enumerate(outcomes), key=lambda item: -item[1].confidence):
        if not outcome.correct:
            kinds[outcome.example.label, outcome.predicted].append(index)
    return dict(sorted(kinds.items(), key=lambda item: -len(item[1])))


def _group_name(outcome: Outcome) -> Label:
    example = outcome.example
    return _short(example.source) if example.group is None else example.group


def _name(outcome: Outcome) -> str:
    example = outcome.example
    actor = example.segments.actor
    name = _short(example.source) + (f" ({actor})" if actor else "")
    if example.start is None and example.end is None:
        return name
    start, end = example.segments.span
    return f"{name}, {clock(start)} – {clock(end)}"


def _short(source: str) -> str:
    """The file and its folder, since many files may have one name. Never a home folder."""
    return "/".join(PurePath(name_from(Path.home(), source)).parts[-2:])
