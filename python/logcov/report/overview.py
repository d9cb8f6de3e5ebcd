"""The top of a preview: the whole view, with the actors' boxes and names, arenas and zones."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import ArrayLike

from logcov import video
from logcov.actors.tracks import Tracks
from logcov.actors.whereabouts import AWAY, DOUBTFUL, LOST
from logcov.actors.zones import Zones
from logcov.base.clip import Clip, Crop
from logcov.report.copies import singly
from logcov.report.overlay import BAR, GROUND, LETTERING, PANEL_WIDTH, legible, resized, write
from logcov.segments.descriptor import Kind
from logcov.video.frames import Pixels

WIDTH, MOST_HEIGHT = 2 * PANEL_WIDTH, 720  # A judgement: with the panels, it fits a 1080p screen.
# Okabe and Ito's colours for colour-blind readers. Their yellow is kept for zones.
ACTORS = [(230, 159, 0), (86, 180, 233), (0, 158, 115), (204, 121, 167), (213, 94, 0)]
ZONE = (240, 228, 66)
_CLEAR = 3  # Pixels between a box and its outline, which would hide a small actor.


@dataclass(frozen=True)
class Layout:
    """What is to be checked, in displayed pixels."""

    tracks: Tracks | None
    arenas: Mapping[str, Crop]
    zones: Zones


class Overview:
    """Draws the clip's frames, at times that never go back. `label` gives an actor's at a time."""

    def __init__(
        self, clip: Clip, kind: Kind, layout: Layout, label: Callable[[str, float], str]
    ) -> None:
        self._layout, self._label, self._crop = layout, label, clip.crop
        view = video.probe(whole := Clip(clip.source, clip.start, clip.end, clip.fps))
        self._scale = min(WIDTH / view.width, MOST_HEIGHT / view.height)
        width, height = (max(1, round(side * self._scale)) for side in (view.width, view.height))
        self._size, self._origin = (width, height), ((WIDTH - width) // 2, BAR)
        mode: video.Mode = "mask" if kind == "masks" else "colour"
        blocks = video.read(whole, mode, max_pixels=4 * width * height, n_jobs=1, past_damage=True)
        self._frames = singly(blocks, kind)
        self._shown = next(self._frames, None)

    def draw(self, now: float) -> Pixels:
        while self._shown and self._shown[1] <= now and (following := next(self._frames, None)):
            self._shown = following
        (width, height), (left, top) = self._size, self._origin
        canvas = np.full((top + height, WIDTH, 3), GROUND, np.uint8)
        if self._shown and self._shown[0] <= now < self._shown[1]:
            now, _, picture = self._shown
            canvas[top:, left : left + width] = np.atleast_3d(resized(picture, self._size))
        layout = self._layout
        if self._crop:
            self._outline(canvas, _corners(self._crop), LETTERING, "")
        for name, box in _named(layout.arenas):
            self._outline(canvas, _corners(box), LETTERING, name, inside=True)
        for name, corners in _named(layout.zones):
            self._outline(canvas, corners, ZONE, name, inside=True)
        notes = self._draw_actors(canvas, layout.tracks, now) if layout.tracks else []
        write(canvas, "    ".join(["The whole view", *notes]), 0, 0)
        return canvas

    def _draw_actors(self, canvas: Pixels, tracks: Tracks, now: float) -> list[str]:
        """Return notes on those that are not plainly seen."""
        seen = tracks.at([now])
        names = [legible(name, index) for index, name in enumerate(tracks.actors)]
        for index in np.flatnonzero(seen.states[0] < AWAY):
            name = names[index] + "?" * int(seen.states[0, index] == DOUBTFUL)
            text = f"{name} {self._label(tracks.actors[index], now)}"
            box, colour = seen.boxes[0, index], ACTORS[index % len(ACTORS)]
            self._outline(canvas, _corners(box, _CLEAR / self._scale), colour, text, width=2)
        states = {"may be swapped": DOUBTFUL, "lost": LOST, "out of view": AWAY}
        those = {words: np.array(names)[seen.states[0] == state] for words, state in states.items()}
        return [f"{words}: {', '.join(each)}" for words, each in those.items() if len(each)]

    def _outline(
        self,
        canvas: Pixels,
        corners: ArrayLike,
        colour: Sequence[int],
        text: str,
        inside: bool = False,
        width: int = 1,
    ) -> None:
        """Everything has a dark edge, to show on any scene. The text is at the top left corner."""
        points = np.rint(np.asarray(corners) * self._scale + self._origin).astype(np.int32)
        for ink, more in (GROUND, 2), (colour, 0):
            cv2.polylines(canvas, [points], True, ink, width + more, cv2.LINE_AA)
        if text := text.strip():
            (length, tall), _ = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, 0.45, 1)
            x, y = points[points.sum(axis=1).argmin()].tolist()
            x, y = min(max(x, 0), WIDTH - length - 4), max(y + 2 if inside else y - tall - 6, BAR)
            cv2.rectangle(canvas, (x, y), (x + length + 4, y + tall + 4), GROUND, cv2.FILLED)
            place = x + 2, y + tall
            cv2.putText(canvas, text, place, cv2.FONT_HERSHEY_SIMPLEX, 0.45, colour, 1, cv2.LINE_AA)


def _named(places: Mapping[str, ArrayLike]) -> list[tuple[str, ArrayLike]]:
    return [(legible(name, index), place) for index, (name, place) in enumerate(places.items())]


def _corners(box: ArrayLike, margin: float = 0) -> ArrayLike:
    x, y, width, height = (np.asarray(box) + margin * np.array([-1, -1, 2, 2])).tolist()
    return [(x, y), (x + width, y), (x + width, y + height), (x, y + height)]
