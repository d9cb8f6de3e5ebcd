"""Print every table of speed. Given a path, also draw the races against peers there."""

import sys

from harness import Race, report  # isort: skip

from matplotlib.figure import Figure

import speed_actors
import speed_discovery
import speed_flow
import speed_geometry
import speed_labelling
import speed_learning
import speed_network
import speed_results
import speed_silhouettes
import speed_timelines

TABLES = {
    "Silhouettes": speed_silhouettes.figures,
    "Flow": speed_flow.figures,
    "Matrices": speed_geometry.figures,
    "The default classifier": speed_learning.times,
    "Its file and its memory": speed_learning.memory,
    "Timelines": speed_timelines.figures,
    "With a network": speed_network.figures,
    "Actors": speed_actors.figures,
    "The index": speed_discovery.figures,
    "Labelling": speed_labelling.figures,
    "Results": speed_results.figures,
}


def draw(races: list[Race], path: str) -> None:
    races = sorted(races, key=lambda race: race.speedup)
    figure = Figure(figsize=(9, 0.6 + 0.55 * len(races)), layout="constrained")
    axes = figure.subplots()
    names = [f"{race.work}\nagainst {race.peer}".replace("`", "") for race in races]
    bars = axes.barh(names, [race.speedup - 1 for race in races], 0.6, left=1, color="#0072b2")
    axes.bar_label(bars, [f"{race.speedup:.3g}×" for race in races], padding=4)
    axes.set(xscale="log", xlim=(1, 2 * races[-1].speedup), xlabel="Times as fast, on one core")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.tick_params(axis="y", length=0, labelsize=9)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=110)


if __name__ == "__main__":
    if len(sys.argv) > 1:
        against_peers = [*speed_silhouettes.races(), speed_flow.races()[0], *speed_geometry.races()]
        draw(against_peers, sys.argv[1])
    report(TABLES)
