"""Drawn animals whose positions are known, filmed from above."""

import cv2
import numpy as np
from scipy.optimize import linear_sum_assignment

FPS = 25
VIEW = (200, 150)


def wander(actors, frames, seed=0, view=VIEW, speed=1.5, margin=12, apart=0):
    """Return (frames, actors, 2) paths that turn smoothly, and turn back from walls."""
    random = np.random.default_rng(seed)
    low, high = np.full(2, margin), np.array(view) - margin
    cells = int(np.ceil(np.sqrt(actors)))
    starts = (np.array(np.divmod(np.arange(actors), cells)).T + 0.5) / cells
    place, paths = low + starts * (high - low), []
    angle, turn = random.uniform(0, 2 * np.pi, actors), np.zeros(actors)
    for _ in range(frames):
        turn = 0.9 * turn + random.normal(0, 0.02, actors)
        step = np.column_stack([np.cos(angle), np.sin(angle)])
        push = np.maximum(low + 15 - place, 0) - np.maximum(place - high + 15, 0)
        offsets = place[:, None] - place
        push += (offsets * (np.linalg.norm(offsets, axis=2, keepdims=True) < apart)).sum(axis=1)
        side = step[:, 0] * push[:, 1] - step[:, 1] * push[:, 0]
        angle += turn + 0.25 * np.sign(side) * ((step * push).sum(axis=1) < np.abs(side))
        place = np.clip(place + speed * step, low, high)
        paths.append(place)
    return np.array(paths)


def line(start, end, frames):
    return np.linspace(start, end, frames)[:, None].astype(float)


def floor(view=VIEW, level=170, texture=0, seed=0):
    grain = cv2.GaussianBlur(np.random.default_rng(seed).normal(size=view[::-1]), (0, 0), 2)
    return (level + texture * grain / grain.std()).clip(0, 255).astype(np.uint8)


def film(paths, scene=None, shades=50, lengths=16):
    """Draw an ellipse along each path, facing the way that it last went. NaN is not drawn."""
    scene = floor() if scene is None else scene
    frames = np.repeat(scene[None], len(paths), axis=0)
    count = paths.shape[1]
    shades, lengths = np.broadcast_to(shades, count), np.broadcast_to(lengths, count)
    for path, shade, length in zip(paths.swapaxes(0, 1), shades, lengths, strict=True):
        angle, axes = 0.0, (round(length * 8), round(length * 3.2))
        for frame, place, step in zip(frames, path, np.gradient(path, axis=0), strict=True):
            if np.hypot(*step) > 0.05:
                angle = np.degrees(np.arctan2(step[1], step[0]))
            if np.isfinite(place).all():
                centre = np.rint((place - 0.5) * 16).astype(int).tolist()
                cv2.ellipse(frame, centre, axes, angle, 0, 360, int(shade), -1, cv2.LINE_AA, 4)
    return frames


def with_noise(frames, deviation):
    noise = np.random.default_rng(0).normal(0, deviation, (17, *frames.shape[1:])).astype(np.int16)
    return (frames + noise[np.arange(len(frames)) % 17]).clip(0, 255).astype(np.uint8)


def times(paths):
    return np.arange(len(paths)) / FPS


def errors(boxes, paths):
    """Return (frames, actors) distances, with each path matched to one track for the whole film."""
    centres = boxes[..., :2] + boxes[..., 2:] / 2
    distances = np.linalg.norm(paths[:, :, None] - centres[:, None], axis=3)
    rows, columns = linear_sum_assignment(np.nan_to_num(distances, nan=30).clip(0, 30).sum(axis=0))
    return np.nan_to_num(distances[:, rows, columns], nan=np.inf)
