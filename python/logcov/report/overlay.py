"""One picture of the preview: two panels, with their titles above and a caption below."""

import cv2
import numpy as np
from numpy.typing import NDArray

from logcov.base.text import printable
from logcov.report.pages import clock
from logcov.report.views import View
from logcov.video.frames import Pixels

# The sizes, colours and scales here are judgements of what is easy to read.
PANEL_WIDTH, PANEL_HEIGHT = 480, 480
BAR = 32
GROUND, LETTERING, SELECTED = (20, 24, 31), (235, 238, 243), (255, 176, 0)
FASTEST = 4.0
"""The speed, in pixels a tick, that gets the brightest colour."""
ARROW_SPACING, ARROW_TICKS = 20, 4


def draw(view: View, caption: str, room: int | None = None) -> Pixels:
    """Return the RGB picture for `view`. `room` fixes the panels' height, as windows vary."""
    height, width = view.selected.shape
    scale = min(PANEL_WIDTH / width, (room or PANEL_HEIGHT) / height)
    size = max(1, round(width * scale)), max(1, round(height * scale))
    if view.flow is None:
        titles, right = ("Frame and silhouette", "Silhouette"), _rgb(view.selected * np.uint8(255))
    else:
        titles, right = ("Selected pixels", "Flow: brighter is faster"), _speeds(view.flow)
        right[~view.selected] = 0
    left, right = resized(_tinted(view), size), resized(right, size)
    if view.flow is not None:
        _draw_arrows(right, view.selected, view.flow, scale)

    room = room or size[1]
    canvas = np.tile(np.array(GROUND, np.uint8), (room + 2 * BAR, 2 * PANEL_WIDTH, 1))
    for x, title, panel in zip((0, PANEL_WIDTH), titles, (left, right), strict=True):
        inset, top = x + (PANEL_WIDTH - size[0]) // 2, BAR + (room - size[1]) // 2
        canvas[top : top + size[1], inset : inset + size[0]] = panel
        write(canvas, title, x, 0)
    count = np.count_nonzero(view.selected)
    write(canvas, f"{clock(view.time)}    {count} of {width} x {height} pixels", 0, BAR + room)
    write(canvas, caption, PANEL_WIDTH, BAR + room)
    return canvas


def legible(name: object, index: int) -> str:
    """OpenCV may lack a name's letters, and then its number among its fellows must do."""
    text = f"{printable(name):.36}"
    return text if text.isascii() else f"#{index + 1} {text}"


def _rgb(picture: Pixels) -> Pixels:
    return picture.copy() if picture.ndim == 3 else np.repeat(picture[..., None], 3, axis=2)


def _tinted(view: View) -> Pixels:
    """The selected pixels are brighter than any other, so they do not rest on their hue."""
    picture = _rgb(view.picture) // 2
    picture[view.selected] = picture[view.selected] // 2 + np.array(SELECTED, np.uint8) // 4 * 3
    return picture


def _speeds(flow: NDArray[np.float32]) -> Pixels:
    # The square root keeps slow motion in sight.
    level = np.sqrt(np.minimum(np.hypot(flow[..., 0], flow[..., 1]) / FASTEST, 1))
    bgr = cv2.applyColorMap((255 * level).astype(np.uint8), cv2.COLORMAP_VIRIDIS)
    return np.ascontiguousarray(bgr[..., ::-1], np.uint8)


def resized(picture: Pixels, size: tuple[int, int]) -> Pixels:
    # Enlarged pixels stay square, to show how few the method works on.
    method = cv2.INTER_NEAREST if size[0] >= picture.shape[1] else cv2.INTER_AREA
    return np.asarray(cv2.resize(picture, size, interpolation=method), np.uint8)


def _draw_arrows(
    panel: Pixels, selected: NDArray[np.bool_], flow: NDArray[np.float32], scale: float
) -> None:
    """Draw the mean flow of each cell of a grid, from the middle of its selected pixels."""
    y, x = np.nonzero(selected)
    row, column = (y * scale) // ARROW_SPACING, (x * scale) // ARROW_SPACING
    _, cells, counts = np.unique(row * PANEL_WIDTH + column, False, True, True)
    means = [np.bincount(cells, v) / counts for v in (x + 0.5, y + 0.5, *flow[selected].T)]
    for at_x, at_y, u, v in scale * np.transpose(means):
        if (length := ARROW_TICKS * np.hypot(u, v)) >= 3:
            tip = round(at_x + ARROW_TICKS * u), round(at_y + ARROW_TICKS * v)
            tail, head = (round(at_x), round(at_y)), min(0.5, 5 / length)
            for colour, width in (GROUND, 3), (LETTERING, 1):  # Outlined, to show on any colour.
                cv2.arrowedLine(panel, tail, tip, colour, width, cv2.LINE_AA, tipLength=head)


def write(canvas: Pixels, text: str, x: int, y: int) -> None:
    place = x + 10, y + BAR - 10
    cv2.putText(canvas, text, place, cv2.FONT_HERSHEY_SIMPLEX, 0.6, LETTERING, 1, cv2.LINE_AA)
