"""Drawn people in one view, and a drawn animal from above, with their true tracks."""

from functools import cache

import cv2
import numpy as np

from logcov import Recognizer, Tracks
from logcov.actors.tracks import Samples
from logcov.demo import draw_clip

ACTIONS = ("jump", "walk", "wave-left")
GAITS = ("forward", "sideways", "wing")
WALL = 190


@cache
def shape(action, seed=7, seconds=2.4):
    return draw_clip(action, seed, seconds=seconds, masks=True, facing=1) != 0


def shaded(masks):
    return np.where(masks, np.uint8(60), np.uint8(WALL))


@cache
def people_model(masks=False):
    """It is trained on ordinary clips, each of one person."""
    clips = [shape(action, seed, 1.6) for seed in range(3) for action in ACTIONS]
    return Recognizer(n_jobs=1).fit(clips if masks else list(map(shaded, clips)), ACTIONS * 3)


def placed(masks, x, y, view):
    whole = np.zeros((len(masks), view[1], view[0]), bool)
    whole[:, y : y + masks.shape[1], x : x + masks.shape[2]] = masks
    return whole


def samples(masks, **more):
    boxes = [cv2.boundingRect(mask.view(np.uint8)) for mask in masks]
    return Samples(np.arange(len(masks)) / 25, np.array(boxes, float), **more)


@cache
def pair(masks=False):
    """Return the frames and tracks of one person who waves and one who walks, close below."""
    height, width = shape("walk").shape[1:]
    view = width + 40, 2 * height
    own = {
        "waver": placed(shape("wave-left"), 20, 0, view),
        "walker": placed(shape("walk"), 0, height * 3 // 4, view),
    }
    both = own["waver"] | own["walker"]
    return both if masks else shaded(both), Tracks({k: samples(v) for k, v in own.items()})


def animal(gait, degrees, frames=20, side=160, headed=False):
    """Return the frames and tracks of a tapering animal that faces this way."""
    pictures, angle = np.full((frames, side, side), WALL, np.uint8), np.radians(degrees)
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    step = {"forward": (1.5, 0), "sideways": (0, 1.5), "wing": (0, 0)}[gait]
    body = [(14, 0), (12, 6), (5, 8), (-22, 0), (5, -8), (12, -6)]
    for i, picture in enumerate(pictures):
        swing = 0.9 + 0.5 * np.sin(i * 0.7) * (gait == "wing")
        wing = [(2, 5), (-2, 5), (-16 * np.cos(swing), 5 + 16 * np.sin(swing))]
        for part, shade in ((wing, 130), (body, 40)):
            points = (np.add(part, np.multiply(step, i - frames / 2))) @ turn + side / 2
            cv2.fillPoly(picture, [np.rint(points * 16).astype(np.int32)], shade, cv2.LINE_AA, 4)
    headings = np.full(frames, angle) if headed else None
    return pictures, Tracks({"animal": samples(pictures < WALL - 20, headings=headings)})


def labels(timeline):
    return [bout.label for bout in timeline.bouts]
