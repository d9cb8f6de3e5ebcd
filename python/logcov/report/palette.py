"""How labels look. A colour always comes with a name, a lane or a shape."""

from collections.abc import Sequence
from itertools import cycle

from logcov.base.labels import NO_MOTION, NO_SIGNAL, UNKNOWN
from logcov.learning.examples import Label

DARK, LIGHT = "#10141b", "#ffffff"

# Paul Tol's nine "muted" colours for colour-blind readers, and two more that stay apart from them.
# Each comes with lettering that can be read on it.
PALETTE = [
    {"colour": "#332288", "lettering": LIGHT},
    {"colour": "#88ccee", "lettering": DARK},
    {"colour": "#ddcc77", "lettering": DARK},
    {"colour": "#117733", "lettering": LIGHT},
    {"colour": "#cc6677", "lettering": DARK},
    {"colour": "#882255", "lettering": LIGHT},
    {"colour": "#44aa99", "lettering": DARK},
    {"colour": "#999933", "lettering": DARK},
    {"colour": "#aa4499", "lettering": LIGHT},
    {"colour": "#ffaa00", "lettering": DARK},
    {"colour": "#0055ee", "lettering": LIGHT},
]
RESERVED_PAINTS = {
    UNKNOWN: {"colour": "#5c6270", "lettering": LIGHT},
    NO_MOTION: {"colour": "#d0d4dc", "lettering": DARK},
    NO_SIGNAL: {"colour": DARK, "lettering": LIGHT},
}
# Ten shapes and eleven colours tell 110 classes apart.
SHAPES = [
    "M-5 0a5 5 0 1 0 10 0a5 5 0 1 0-10 0",  # circle
    "M-4.5-4.5h9v9h-9z",  # square
    "M0-6l6 10.5h-12z",  # triangle, up
    "M0-6l6 6-6 6-6-6z",  # diamond
    "M-2-6h4v4h4v4h-4v4h-4v-4h-4v-4h4z",  # plus
    "M0 6l6-10.5h-12z",  # triangle, down
    "M0-2.6l3-3 2.6 2.6-3 3 3 3-2.6 2.6-3-3-3 3-2.6-2.6 3-3-3-3 2.6-2.6z",  # cross
    "M6 0l-10.5 6v-12z",  # triangle, right
    "M0-7l1.8 4.6 4.9 0.2-3.8 3.1 1.2 4.8-4.1-2.7-4.1 2.7 1.2-4.8-3.8-3.1 4.9-0.2z",  # star
    "M-6.5-2.5h13v5h-13z",  # bar
]


def colours(classes: Sequence[Label]) -> dict[Label, str]:
    """Return the colour of each class and of each reserved label."""
    paints = [*zip(classes, cycle(PALETTE)), *RESERVED_PAINTS.items()]
    return {label: paint["colour"] for label, paint in paints}


def shapes(classes: Sequence[Label]) -> dict[Label, str]:
    """Return each class's marker, as an SVG path around the origin."""
    return dict(zip(classes, cycle(SHAPES)))
