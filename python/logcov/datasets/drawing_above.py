"""A synthetic dish seen from above, in which flies walk and flutter."""

from collections.abc import Iterator, Mapping, Sequence
from math import cos, degrees, pi, sin
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from logcov.datasets.drawing import draw_scene

SIZE = 320, 200
_RADIUS = 48  # of the circle that each fly walks round, in its own part of the dish


def draw_dish(
    scripts: Mapping[str, Sequence[tuple[str, float]]], fps: float = 25
) -> Iterator[NDArray[np.uint8]]:
    """Yield RGB frames of flies side by side, each doing its own (action, seconds) in turn.

    The actions are "walk" and "flutter".
    """
    scene, turned = draw_scene(0, SIZE), [2.0 * fly for fly in range(len(scripts))]
    doing = [[a for a, s in script for _ in range(round(s * fps))] for script in scripts.values()]
    for frame, actions in enumerate(zip(*doing, strict=True)):
        image = scene.copy()
        for fly, action in enumerate(actions):
            turned[fly] += (action == "walk") * 1.1 / fps
            centre = np.array([SIZE[0] * (fly + 0.5) / len(scripts), SIZE[1] / 2])
            spread = 0.25 + (action == "flutter") * 0.55 * (1 - cos(2 * pi * 3 * frame / fps))
            _draw_fly(image, centre + _RADIUS * _towards(turned[fly]), turned[fly] + pi / 2, spread)
        yield image


def _draw_fly(image: NDArray[np.uint8], place: Any, heading: float, spread: float) -> None:
    def part(centre: Any, axes: tuple[int, int], angle: float, colour: tuple[int, ...]) -> None:
        box = tuple(centre), axes, degrees(angle)
        cv2.ellipse(image, box, colour, cv2.FILLED, cv2.LINE_AA)

    for wing in (heading + pi - spread, heading + pi + spread):
        part(place + 11 * _towards(wing), (24, 8), wing, (85, 90, 105))
    part(place, (24, 10), heading, (50, 38, 25))
    part(place + 13 * _towards(heading), (8, 10), heading, (110, 30, 25))


def _towards(angle: float) -> Any:
    return np.array([cos(angle), sin(angle)])
