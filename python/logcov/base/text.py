"""Users' text stays text, in a spreadsheet and in a terminal."""

import re

# Text that already begins with apostrophes gets one more, which makes `restore` exact.
_FORMULA = re.compile(r"['\s]*[=+\-@]|'*[\t\r]")
# Controls, line separators, the marks that reorder text, and bytes of a name that are not UTF-8.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def protect(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def restore(text: str) -> str:
    """Undo `protect`."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def printable(text: object) -> str:
    r"""Spell out, as `\x1b` or `\n`, each character that would steer a terminal."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], str(text))
