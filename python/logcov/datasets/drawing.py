"""Synthetic clips: a jointed figure that acts before a textured wall.

The seed is the person. It sets the build, the clothes, the pace, the place and the wall.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from math import cos, pi, sin
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from logcov.base.errors import LogcovError

Limb = tuple[float, float]
"""The angles of a limb's two bones, in radians from straight down. Forwards is positive."""


@dataclass(frozen=True)
class Pose:
    arms: tuple[Limb, Limb] = ((0.25, 0.2), (-0.25, -0.2))
    legs: tuple[Limb, Limb] = ((0.12, 0.05), (-0.12, -0.05))
    lean: float = 0.0
    lift: float = 0.0  # of the feet above the ground, in body heights


def _walk(phase: float, _: float) -> Pose:
    def leg(at: float) -> Limb:
        return 0.45 * sin(at), 0.45 * sin(at) - 0.35 * (1 + cos(at + 0.6))

    swing = 0.5 * sin(phase)
    return Pose(((-swing, 0.4 - swing), (swing, 0.4 + swing)), (leg(phase), leg(phase + pi)), 0.06)


def _jump(phase: float, _: float) -> Pose:
    spread = (1 - cos(phase)) / 2
    arm, leg = 0.3 + 2.3 * spread, 0.08 + 0.35 * spread
    return Pose(((arm, arm), (-arm, -arm)), ((leg, leg), (-leg, -leg)), lift=0.07 * abs(sin(phase)))


def _wave(phase: float, side: int) -> Pose:
    raised = side * (1.9 + 0.45 * sin(phase)), side * (2.5 + 0.8 * sin(phase))
    return Pose((raised, (-0.25 * side, -0.2 * side)))


def _sit(depth: float) -> Pose:
    arm, leg = (0.1 + 1.1 * depth, 0.2 + 1.3 * depth), (0.1 + 1.5 * depth, -0.1 - 0.4 * depth)
    return Pose((arm, arm), (leg, leg), lean=0.6 * depth)


# A pose, from the phase of the cycle and the share of the action that is done.
_POSES: dict[str, Callable[[float, float], Pose]] = {
    "walk": _walk,
    "jump": _jump,
    "wave-left": lambda phase, _: _wave(phase, -1),
    "wave-right": lambda phase, _: _wave(phase, 1),
    "sit-down": lambda _, done: _sit(done),
    "stand-up": lambda _, done: _sit(1 - done),
    "still": lambda _, __: Pose(),
}
ACTIONS = tuple(action for action in _POSES if action != "still")
"""Left and right are the viewer's. "still" can be drawn too."""


class _Person:
    def __init__(self, seed: int, size: tuple[int, int]) -> None:
        random = np.random.default_rng([seed, 0])
        self.height = size[1] * random.uniform(0.55, 0.65)
        self.girth = random.uniform(0.9, 1.15)
        self.cycles_a_second = random.uniform(1.1, 1.35)
        self.phase = random.uniform(0, 2 * pi)
        self.place = random.uniform(0.4, 0.6)  # a share of the view's width
        self.ground = size[1] * random.uniform(0.9, 0.95)
        self.colours = random.integers(15, 85, (5, 3)).tolist()

    def draw(self, image: NDArray[np.uint8], pose: Pose, x: float, facing: int) -> None:
        """Paint the figure on a colour image, or as 1 on a mask."""
        drop = max(0.25 * (cos(thigh) + cos(shin)) for thigh, shin in pose.legs)
        hip = np.array([x, self.ground - self.height * (drop + pose.lift)])

        def bone(start: Any, angle: float, length: float, width: float, part: int) -> Any:
            end = start + self.height * length * np.array([facing * sin(angle), cos(angle)])
            ends = [(round(16 * point[0]), round(16 * point[1])) for point in (start, end)]
            colour, edge = (self.colours[part], cv2.LINE_AA) if image.ndim == 3 else (1, cv2.LINE_8)
            thickness = max(1, round(self.height * width * self.girth))
            cv2.line(image, ends[0], ends[1], colour, thickness, edge, shift=4)
            return end

        for part, (thigh, shin) in enumerate(pose.legs):
            bone(bone(hip, thigh, 0.25, 0.08, part), shin, 0.25, 0.065, part)
        shoulder = bone(hip, pi - pose.lean, 0.3, 0.14, 2)
        bone(bone(shoulder, pi - pose.lean, 0.13, 0.05, 3), pi - pose.lean, 0.02, 0.13, 3)
        for part, (upper, lower) in enumerate(pose.arms, start=3):
            bone(bone(shoulder, upper, 0.19, 0.06, part), lower, 0.19, 0.05, part)


def draw_scene(seed: int = 0, size: tuple[int, int] = (160, 120)) -> NDArray[np.uint8]:
    """The empty scene behind this person: RGB, of `size` (width, height)."""
    random = np.random.default_rng([seed, 1])
    scene = np.full((size[1], size[0], 3), random.uniform(160, 185, 3))
    for cells, depth in ((6, 22), (30, 14)):
        blotches = random.uniform(-depth, depth, (cells, cells * 4 // 3))
        scene += cv2.resize(blotches, size, interpolation=cv2.INTER_CUBIC)[..., None]
    return scene.astype(np.uint8)


def draw_recording(
    script: Sequence[tuple[str, float]],
    seed: int = 0,
    *,
    masks: bool = False,
    fps: float = 25,
    size: tuple[int, int] = (160, 120),
    facing: int | None = None,
    noise: float = 1.5,
) -> Iterator[NDArray[Any]]:
    """Yield the frames of one person doing each (action, seconds) of `script` in turn.

    Frames are RGB with sensor noise of σ = `noise`, or bool `masks`. A walk sets off to the right
    if `facing` is 1 and to the left if it is -1 (default: by the seed), and turns at the edges.
    """
    for action, _ in script:
        if action not in _POSES:
            raise LogcovError(f"cannot draw {action!r}: the actions are {', '.join(_POSES)}")
    person, scene = _Person(seed, size), draw_scene(seed, size)
    random = np.random.default_rng([seed, 2])
    # Each frame takes its noise from another offset, which is far quicker than drawing it anew.
    grain = np.rint(noise * random.standard_normal(2 * scene.size, np.float32)).astype(np.int16)
    heading = facing or (-1 if seed % 2 else 1)
    x = size[0] * (person.place - 0.3 * heading * (script[0][0] == "walk"))
    phase = person.phase
    for action, seconds in script:
        count = round(seconds * fps)
        for frame in range(count):
            image = np.zeros(scene.shape[:2], np.uint8) if masks else scene.copy()
            pose = _POSES[action](phase, frame / max(1, count - 1))
            person.draw(image, pose, x, heading if action == "walk" else 1)
            if masks:
                yield image.view(bool)
            else:
                noisy = image.ravel() + grain[random.integers(scene.size) :][: scene.size]
                yield noisy.clip(0, 255).astype(np.uint8).reshape(scene.shape)
            phase += 2 * pi * person.cycles_a_second / fps
            if action == "walk":
                if heading * (x / size[0] - 0.5) > 0.38:
                    heading = -heading
                x += heading * 0.5 * person.height * person.cycles_a_second / fps


def draw_clip(action: str, seed: int = 0, *, seconds: float = 2, **options: Any) -> NDArray[Any]:
    """One action as an array of frames. The options are those of `draw_recording`."""
    return np.stack(list(draw_recording([(action, seconds)], seed, **options)))
