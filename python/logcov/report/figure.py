"""The figure for a paper: an ethogram above a time budget."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise, takewhile
from pathlib import Path, PurePath
from typing import Any

import numpy as np
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager, get_font
from matplotlib.patches import PathPatch
from matplotlib.path import Path as Outline
from matplotlib.patheffects import withStroke

from logcov.base import files
from logcov.base.errors import LogcovError
from logcov.base.labels import RESERVED
from logcov.base.text import printable
from logcov.bouts.scoring import Stretch, joined
from logcov.bouts.summary import labels_of, measured, needs_crops, plain, summarise
from logcov.bouts.tally import ROUNDING
from logcov.bouts.timeline import Timeline
from logcov.formats.table import cell_text
from logcov.report import palette

SUFFIXES = (".png", ".svg", ".pdf")
# Journals ask for about this: two columns wide, lettering of 7 points and 300 dots an inch.
WIDTH, POINTS, DPI = 7.2, 7, 300
# Judgements, by which the two panels fill at most a page.
ROW_INCHES, MOST_ROWS, LONGEST_NAME = 0.135, 32, 40
MOST_VECTORS = 20_000  # A judgement: a drawing program labours over more bouts than this.
OTHER, UNMARKED = "#a09a90", "#f4f5f8"  # Labels past the palette's end, and time with none.


def write_figure(
    timelines: Iterable[Timeline], path: files.StrPath, groups: Sequence[str] | None = None
) -> None:
    """Write a .png, .svg or .pdf file. `groups` gives each timeline's, such as its genotype."""
    if Path(path).suffix.lower() not in SUFFIXES:
        raise LogcovError(f"{path}: the name must end in one of {', '.join(SUFFIXES)}")
    timelines = measured(timelines, lambda _: None)
    words = [*labels_of(timelines), *(each.name for each in timelines), *(groups or ())]
    looks = {
        "font.family": _fonts_for("".join(map(printable, words))),
        "font.size": POINTS,
        "text.parse_math": False,
        "svg.fonttype": "none",  # Lettering stays text that can be edited,
        "pdf.fonttype": 42,  # and is embedded as publishers ask.
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.titlelocation": "left",
        "ytick.left": False,
    }
    with style.context(["default", looks]), files.whole(path) as temporary:
        figure = _figure(timelines, groups)
        figure.savefig(temporary, format=Path(path).suffix[1:].lower(), dpi=DPI)


def _fonts_for(text: str) -> list[str]:
    """Matplotlib's own font, and installed ones for what it lacks, such as Chinese."""
    names, lacking = list[str](), set(map(ord, text))
    # "Last Resort" has every letter, but only as a box.
    fonts = [f for f in fontManager.ttflist if f.weight == 400 and "Last" not in f.name]
    for font in sorted(fonts, key=lambda font: (font.name != "DejaVu Sans", font.name)):
        if lacking and (own := lacking & get_font(font.fname).get_charmap().keys()):
            names, lacking = [*names, font.name], lacking - own
    return names or ["DejaVu Sans"]


def _figure(timelines: list[Timeline], groups: Sequence[str] | None) -> Figure:
    if not any(each.bouts for each in timelines):
        raise LogcovError("there are no bouts to draw")
    groups = groups or [""] * len(timelines)
    labels = labels_of(timelines)
    cells = [row["share"] for row in summarise(map(plain, timelines), note=lambda _: None)]
    shares = dict(zip(labels, np.array(cells, float).reshape(-1, len(labels)).T, strict=True))
    amounts = {label: np.nansum(shares[label]) for label in labels}
    labels = [label for label in labels if label not in RESERVED or amounts[label]]
    if len(labels) > len(palette.PALETTE):  # The rarest may have to go without a colour or a bar.
        labels.sort(key=lambda label: -amounts[label])
    classes = [label for label in labels if label not in RESERVED]
    painted = palette.colours(classes[: len(palette.PALETTE)])
    colours = {label: painted.get(label, OTHER) for label in labels}
    in_lanes = len(timelines) == 1 and len(labels) <= MOST_ROWS
    shown = labels[: max(len(palette.PALETTE) + len(RESERVED), MOST_ROWS // len({*groups}))]
    rows = min(len(labels) if in_lanes else len(timelines), MOST_ROWS), len(shown) * len({*groups})
    heights = [ROW_INCHES * max(count, 3) for count in rows]
    figure = Figure(figsize=(WIDTH, sum(heights) + 1.3), layout="constrained")
    above, below = figure.subplots(2, height_ratios=heights)

    if in_lanes:  # Each lane is named, so colours may repeat.
        colours, bouts = palette.colours(classes), joined(timelines[0])
        lanes = [[bout for bout in bouts if bout.label == label] for label in labels]
        names = labels
    else:
        order = sorted(range(len(timelines)), key=groups.__getitem__)
        lanes, short = [joined(timelines[i]) for i in order], _short_names(timelines)
        names = [f"{short[i]} · {groups[i]}" if groups[i] else short[i] for i in order]
        timelines = [timelines[i] for i in order]
    _ethogram(above, lanes, [t.span for t in timelines] * (len(lanes) if in_lanes else 1), colours)
    _name_rows(above, names, every=math.ceil(len(names) / MOST_ROWS))
    what = (
        f"of {_text(_short_names(timelines)[0])}"
        if len(timelines) == 1
        else f"(n = {len(lanes):,})"
    )
    above.set_title(f"Ethogram {what}")
    _budget(below, {label: shares[label] for label in shown}, np.array(groups), colours)
    part = f": the {len(shown)} commonest of {len(labels):,} labels" * (len(shown) < len(labels))
    below.set_title(f"Time budget{part}")
    return figure


def _ethogram(
    axes: Axes,
    lanes: list[list[Stretch]],
    spans: list[tuple[float, float]],
    colours: dict[Any, str],
) -> None:
    first, last = min(span[0] for span in spans), max(span[1] for span in spans)
    unit, size = ("s", 1) if last <= 600 else ("min", 60) if last <= 5 * 3600 else ("h", 3600)
    thick = 0.8 if len(lanes) <= 3 * MOST_ROWS else 1.0  # Thinner gaps would only shimmer.
    boxes = defaultdict(list)
    for row, (lane, span) in enumerate(zip(lanes, spans, strict=True)):
        top = row - thick / 2
        boxes[UNMARKED].append((*span, top, top + thick))
        # Where behaviours overlap, each has its own strip of the row, so that none is hidden.
        overlap = any(after.start < before.end - ROUNDING for before, after in pairwise(lane))
        strips = sorted({bout.label for bout in lane}, key=str) if overlap else []
        height = thick / max(len(strips), 1)
        for start, end, label in lane:
            y = top + height * strips.index(label) if overlap else top
            boxes[colours[label]].append((start, end, y, y + height))
    many = sum(map(len, lanes)) > MOST_VECTORS
    for colour, own in boxes.items():
        corners = (np.array(own) / (size, size, 1, 1))[:, [[0, 2], [1, 2], [1, 3], [0, 3]]]
        outline = Outline.make_compound_path_from_polys(corners)
        axes.add_artist(PathPatch(outline, color=colour, lw=0, rasterized=many, in_layout=False))
    axes.set(xlim=(first / size, last / size), xlabel=f"Time ({unit})")
    axes.ticklabel_format(axis="x", useOffset=False)


def _budget(axes: Axes, shares: dict[Any, Any], groups: Any, colours: dict[Any, str]) -> None:
    """A bar for each label and group. The squares beside them are the ethogram's key."""
    rows = [(label, group) for label in shares for group in np.unique(groups)]
    crowded = len(groups) > MOST_ROWS * len({*groups})
    halo = [withStroke(linewidth=1.8, foreground="white")]
    for y, (label, group) in enumerate(rows):
        own = 100 * shares[label][groups == group]
        own = own[np.isfinite(own)]
        axes.barh(y, own.mean() if len(own) else 0, 0.8, color=colours[label])
        beside = axes.get_yaxis_transform()
        axes.plot(-0.013, y, "s", ms=6, color=colours[label], transform=beside, clip_on=False)
        if crowded and len(own):
            axes.plot(
                np.percentile(own, [10, 90]), [y, y], color="black", lw=0.8, path_effects=halo
            )
        elif len(groups) > 1:
            spread = y + np.linspace(-0.3, 0.3, len(own) + 2)[1:-1]
            axes.plot(own, spread, "o", ms=3, mfc="white", mec="black", mew=0.4, clip_on=False)
    _name_rows(axes, [f"{label} · {group}" if group else label for label, group in rows])
    axes.tick_params(axis="y", pad=11)
    mark = "a line spans the middle 80%" if crowded else "a dot is one row of the ethogram"
    key = f". A bar is the mean, and {mark}" * (len(groups) > 1)
    axes.set(xlim=(0, None), xlabel=f"Share of time (%){key}")


def _name_rows(axes: Axes, names: Sequence[Any], every: int = 1) -> None:
    axes.set_yticks(range(0, len(names), every), list(map(_text, names[::every])))
    axes.set_ylim(len(names) - 0.4, -0.6)


def _short_names(timelines: Sequence[Timeline]) -> list[str]:
    """Leave out the folders that all share, and the video itself if there is only one."""
    sources = {each.source for each in timelines}
    if needs_crops(timelines):
        names = (" ".join(filter(None, [t.actor, cell_text(t.crop)])) for t in timelines)
        timelines = [replace(t, actor=name) for t, name in zip(timelines, names, strict=True)]
    if len(sources) == 1 < len(timelines) and all(each.actor for each in timelines):
        return [str(each.actor) for each in timelines]
    levels = zip(*(PurePath(source).parent.parts for source in sources), strict=False)
    shared = len(list(takewhile(lambda folders: len(set(folders)) == 1, levels)))
    return [
        replace(each, source="/".join(PurePath(each.source).parts[shared:])).name
        for each in timelines
    ]


def _text(name: object) -> str:
    text, half = printable(name), LONGEST_NAME // 2
    return text if len(text) <= LONGEST_NAME else f"{text[:half]}…{text[1 - half :]}"
