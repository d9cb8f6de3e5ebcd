"""What a cell's text means."""

import re
import unicodedata

from logcov.base.errors import LogcovError
from logcov.base.text import restore

_DECIMAL = r"(?:[0-9]{1,12}(?:[.,][0-9]*)?|[.,][0-9]+)"
_SECONDS = re.compile(rf"\+?({_DECIMAL}(?:e[+-]?[0-9]{{1,2}})?) ?(s|secs?|seconds)?", re.I)
_CLOCK = re.compile(r"(?:([0-9]{1,6}):(?=[0-5]?[0-9]:))?([0-9]{1,6}):([0-5]?[0-9](?:[.,][0-9]+)?)")
_TIME_OF_DAY = re.compile(r"(1[0-2]|0?[1-9])(:[0-5][0-9]:[0-5][0-9](?:[.,][0-9]+)?)\s?([AP])M")
_GROUPED = re.compile(r"[1-9][0-9]{0,2}([., '])[0-9]{3}(?:\1[0-9]{3})*(?!\1)[.,][0-9]+")  # 1,200.5
_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}[.,][0-9]{3}")

HOURS_AND_MINUTES = " (h:mm)"
"""Follows the text of an Excel cell that shows no seconds."""


def seconds(text: str, column: str, unit: float = 1) -> float:
    """Read a number of `unit` seconds, `mm:ss` or `hh:mm:ss.fff`, with a decimal point or comma."""
    text = unicodedata.normalize("NFKC", text)  # wide digits, and spaces that do not break
    if grouped := _GROUPED.fullmatch(text):
        text = text.replace(grouped[1], "")
    if plain := _SECONDS.fullmatch(text):
        return round(_decimal(plain[1]) * (1 if plain[2] else unit), 9)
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


def maybe_thousands(times: list[str], doubtful: str) -> set[str]:
    """Return the times such as 1,250 that may be either 1.25 or 1250.

    Such a time is in doubt among times with the other mark. If its mark is in `doubtful`, it is
    also in doubt until a time such as 2,5 shows what the mark means.
    """
    grouped = set(filter(_THOUSANDS.fullmatch, times))
    used, decimal = set("".join(times)), set("".join(set(times) - grouped))
    return {t for t in grouped if used >= {".", ","} or t[-4] in set(doubtful) - decimal}


def number(text: str) -> float:
    """Read a number with a decimal point or comma."""
    text = unicodedata.normalize("NFKC", text).replace("\u2212", "-")
    if grouped := _GROUPED.fullmatch(text):
        text = text.replace(grouped[1], "")
    try:
        return _decimal(text)
    except ValueError:
        raise LogcovError(f"{text!r} is not a number") from None


def frame_number(text: str, column: str) -> int:
    if whole := re.fullmatch(r"([0-9]{1,12})(?:[.,]00?)?", text):
        return int(whole[1])
    raise LogcovError(f"{column} {text!r} is not a whole number from 0")


def rate(text: str) -> float:
    """Read frames a second, as 29.97 or 30000/1001."""
    ratio = re.fullmatch(rf"({_DECIMAL})(?:/([1-9][0-9]{{0,8}}))?", text)
    value = _decimal(ratio[1]) / int(ratio[2] or 1) if ratio else 0
    if not 1e-3 <= value <= 1e5:  # as for a Clip
        raise LogcovError(f"fps {text!r} is not a number from 0.001 to 100000")
    return value


def confidence(text: str) -> float | None:
    """People keep words such as "sure" in a column of this name, and those are passed over."""
    return _decimal(text) if re.fullmatch(_DECIMAL, text) else None


def name(text: str) -> str:
    """A label, actor or group. macOS spells the accents in file names in a form of its own."""
    return unicodedata.normalize("NFC", restore(text))


def heading(text: str) -> str:
    """`Start_Frame`, `StartFrame` and `START (FRAME)` are all "startframe"."""
    return re.sub(r"[\W_]", "", text.casefold())


def _decimal(text: str) -> float:
    return float(text.replace(",", "."))
