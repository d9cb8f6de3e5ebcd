"""What every command does with its arguments before Typer reads them."""

import glob
import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from typer.core import TyperArgument, TyperCommand, TyperOption


class Command(TyperCommand):
    """Refuses a second value for an option that takes one, and expands wildcards and ~."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        values, _, given = self.make_parser(ctx).parse_args(list(args))
        names: set[str] = set()
        for each, count in Counter(given).items():
            value = values.get(each.name or "")  # One that is missing is None, or a sentinel.
            if isinstance(each, TyperArgument) and isinstance(value, str | Sequence):
                names.update([value] if isinstance(value, str) else value)
            if isinstance(each, TyperOption) and count > 1 and not (each.multiple or each.is_flag):
                ctx.fail(f"{each.opts[0]} is given {count} times, but takes one value here.")
        expanded = []
        for arg in args:
            path = str(Path(arg).expanduser()) if arg.startswith(("~/", f"~{os.sep}")) else arg
            expanded += _matches(path) if arg in names else [path]
        return super().parse_args(ctx, expanded)


def _matches(name: str) -> list[str]:
    """Expand * and ?, which the shells of Windows leave to the program.

    Typer's own expansion would also rewrite labels, the % and $ in a password, and `take[1].mp4`.
    """
    if os.path.lexists(name):
        return [name]
    return sorted(glob.glob(name.replace("[", "[[]"), recursive=True)) or [name]  # noqa: PTH207
