"""From the names in a table to the files that they mean."""

import os
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from logcov.formats.annotation import Contents, Origin
from logcov.formats.findings import Findings


def locate(
    contents: Contents,
    folder: Path,
    findings: Findings,
    also: Sequence[Path] = (),
    column: str = "video",
) -> dict[str, Path]:
    """Return the file of each name in `column` that is found, from `folder` as a rule."""
    # The folders of one tier are equally likely. A later tier serves if no earlier one does.
    orders: dict[Origin, list[Sequence[Path]]] = {
        "person": [[folder], also],
        "timeline": [[folder], [Path(), *also]],  # printed bouts have the names that were typed
        "review": [[folder, *also], [Path()]],  # a browser chose the folder
        "tool": [[folder], also],
    }
    rows = {n: m.row for m in reversed(contents.annotations) if (n := getattr(m, column))}
    shared = Counter(tail.casefold() for name in {*map(slashed, rows)} for tail in _tails(name))
    files = {}
    for name, row in rows.items():
        tries = [(name, tier) for tier in orders[contents.origin]]
        if contents.origin == "tool":
            # Its paths are another machine's. Their ends count, if they tell the videos apart.
            tails = [tail for tail in _tails(slashed(name)) if shared[tail.casefold()] == 1]
            tries += [(tail, tier) for tail in tails for tier in ([folder], [folder / "..", *also])]
        if found := next(filter(None, (_find(*each) for each in tries)), None):
            files[name] = next(iter(found.values()))
            if len(found) > 1:
                either = " or ".join(found)
                findings.problem(row, f"{name} could be {either}. Give its folder with --root")
    return files


def slashed(name: str) -> str:
    return name.replace("\\", "/").replace("\0", "\\0")


def settled(file: Path) -> str:
    """The one absolute spelling of a file. A link keeps its own name, for the suffix."""
    return str(Path(os.path.realpath(file.parent), file.name))


def _tails(name: str) -> list[str]:
    parts = [part for part in name.split("/") if part not in ("", ".", "..")]
    return ["/".join(parts[first:]) for first in range(len(parts))[-32:]]  # deeper than any study


def _find(name: str, folders: Iterable[Path]) -> dict[str, Path]:
    """Return the different files of this name, by their real paths."""
    forms = [name, *(unicodedata.normalize(form, slashed(name)) for form in ("NFC", "NFD"))]
    if name.startswith("~/"):
        forms += [str(Path(form).expanduser()) for form in forms[1:]]
    found: dict[str, Path] = {}
    for folder in folders:
        # os.path.exists, unlike Path.exists, answers False for a name that no file can have.
        if file := next(filter(os.path.exists, (folder / form for form in forms)), None):
            found.setdefault(os.path.realpath(file), file)
    return found
