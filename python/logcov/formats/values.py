"""What a cell's text means."""

import re
import unicodedata

from logcov.base.errors import LogcovError
from logcov.base.text import restore

_DECIMAL = r"(?:[0-9]{1,12}(?:[.,][0-9]*)?|[.,][0-9]+)"
_SECONDS = re.compile(rf"\+?({_DECIMAL}(?:e[+-]?[0-9]{{1,2}})?) ?(?:s|secs?|seconds)?", re.I)
_CLOCK = re.compile(r"(?:([0-9]{1,6}):(?=[0-5]?[0-9]:))?([0-9]{1,6}):([0-5]?[0-9](?:[.,][0-9]+)?)")
_TIME_OF_DAY = re.compile(r"(1[0-2]|0?[1-9])(:[0-5][0-9]:[0-5][0-9](?:[.,][0-9]+)?)\s?([AP])M")

HOURS_AND_MINUTES = " (h:mm)"
"""Follows the text of an Excel cell that shows no seconds."""


def seconds(text: str, column: str) -> float | None:
    """Read seconds, `mm:ss` or `hh:mm:ss.fff`, with a decimal point or comma."""
    if not text:
        return None
    if plain := _SECONDS.fullmatch(text):
        return _decimal(plain[1])
    if day := _TIME_OF_DAY.fullmatch(text):  # how Excel's Time format writes 0:00:05 to a CSV
        text = f"{int(day[1]) % 12 + 12 * (day[3] == 'P')}{day[2]}"
    if typed := re.fullmatch(rf"(.*){re.escape(HOURS_AND_MINUTES)}", text):
        raise LogcovError(
            f"{column} {typed[1]} is ambiguous: Excel took it for hours and minutes. "
            f"Type 0:{typed[1]} for minutes and seconds, or format the cell as h:mm:ss"
        )
    if clock := _CLOCK.fullmatch(text):
        minutes = 60 * int(clock[1] or 0) + int(clock[2])
        return round(60 * minutes + _decimal(clock[3]), 9)  # the same float as when in seconds
    if text.startswith("-") and _SECONDS.fullmatch(text[1:]):
        raise LogcovError(f"{column} {text} is negative")
    raise LogcovError(f"{column} {text!r} is not a time. Write seconds, mm:ss or hh:mm:ss.fff")


def decimal_marks(texts: list[str]) -> set[str]:
    """The marks, point or comma, that these times use."""
    return {mark for mark in ".," if any(mark in text for text in texts)}


def refuse_thousands(text: str, column: str, marks: set[str]) -> None:
    """Among times such as 2.5, the time 1,250 may be either 1.25 or 1250."""
    if len(marks) > 1 and re.fullmatch(r"[1-9][0-9]{0,2}[.,][0-9]{3}", text):
        raise LogcovError(
            f"{column} {text} is ambiguous, since the times have both points and commas. "
            "Use one decimal mark, and no thousands separator"
        )


def frame_number(text: str, column: str) -> int:
    if whole := re.fullmatch(r"([0-9]{1,12})(?:[.,]00?)?", text):
        return int(whole[1])
    raise LogcovError(f"{column} {text!r} is not a whole number from 0")


def rate(text: str) -> float:
    """Read frames a second, as 29.97 or 30000/1001."""
    ratio = re.fullmatch(rf"({_DECIMAL})(?:/([1-9][0-9]{{0,8}}))?", text)
    if not ratio or not _decimal(ratio[1]):
        raise LogcovError(f"fps {text!r} is not a number above 0")
    return _decimal(ratio[1]) / int(ratio[2] or 1)


def name(text: str) -> str:
    """A label or a group. macOS spells the accents in file names in a form of its own."""
    return unicodedata.normalize("NFC", restore(text))


def _decimal(text: str) -> float:
    return float(text.replace(",", "."))
