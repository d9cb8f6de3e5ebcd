"""Draw docs/results.png, from made-up bouts."""

from pathlib import Path

import numpy as np

from logcov import Bout, Timeline
from logcov.report.figure import write_figure

MEAN_SECONDS = {
    "control": {"groom": 15, "rear": 6, "rest": 45, "walk": 25},
    "mutant": {"groom": 50, "rear": 4, "rest": 30, "walk": 15},
}
LENGTH = 1800

random, timelines, groups = np.random.default_rng(0), [], sorted([*MEAN_SECONDS] * 6)
for number, group in enumerate(groups, 1):
    bouts, now = [], 0.0
    while now < LENGTH:
        label = str(random.choice(list(MEAN_SECONDS[group])))
        end = min(now + random.exponential(MEAN_SECONDS[group][label]), LENGTH)
        bouts, now = [*bouts, Bout(now, end, label)], end
    timelines.append(Timeline(f"mouse{number}.mp4", bouts))
write_figure(timelines, Path(__file__).with_name("results.png"), groups)
