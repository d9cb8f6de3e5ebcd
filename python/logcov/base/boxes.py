"""A region of the view, as people type it."""

import re
from typing import TYPE_CHECKING

from logcov.base.errors import LogcovError

if TYPE_CHECKING:
    from logcov.base.clip import Crop


def parse_crop(text: str | None) -> "Crop | None":
    """Read `X,Y,W,H`."""
    if text is None:
        return None
    numbers = re.split(r"\s*[,;]\s*|\s+", text.strip("()[] "))
    if len(numbers) != 4 or not all(re.fullmatch(r"[0-9]{1,6}", number) for number in numbers):
        raise LogcovError(f"the crop {text!r} is not X,Y,W,H: four whole numbers of pixels")
    x, y, width, height = map(int, numbers)
    if not width or not height:
        raise LogcovError(f"the crop {text!r} is empty: its last two numbers are width and height")
    return x, y, width, height
