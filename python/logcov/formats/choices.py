"""What the user may choose when a file of annotations is read."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field, replace

from logcov.base import values
from logcov.base.errors import LogcovError
from logcov.base.labels import RESERVED
from logcov.base.text import printable
from logcov.base.times import is_between
from logcov.base.values import heading
from logcov.formats.annotation import Annotation

NO_ACTOR = "No focal subject"  # BORIS's name for it
_LONGEST = 2**31  # seconds, the limit of BORIS's times
_RANGES = {
    "point_length": (1e-3, _LONGEST),
    "time_offset": (-_LONGEST, _LONGEST),
    "label_studio_fps": (1e-3, 1e5),  # as for a Clip
}
_GROUPS = {"actor": "actor", "subject": "actor", "video": "video", "layer": "layer"}


@dataclass
class Choices:
    """The keywords of every function that reads annotations. docs/annotations.md explains them."""

    only_actors: Collection[str] | None = None
    only_labels: Collection[str] | None = None
    only_layers: Collection[str] | None = None
    modifiers: bool = False
    point_length: float | None = None
    time_offset: float | None = None
    label_studio_fps: float | None = None
    group_column: str | None = None
    _seen: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set), init=False)

    def __post_init__(self) -> None:
        for name, (low, high) in _RANGES.items():
            if (value := getattr(self, name)) is not None and not is_between(value, low, high):
                what = name.replace("_", " ")
                raise LogcovError(f"the {what} must be from {low} to {high:.0f}, not {value!r}")
        given = {"actor": self.only_actors, "label": self.only_labels, "layer": self.only_layers}
        self._wanted = {
            kind: {values.name(str(n)) for n in ([names] if isinstance(names, str) else names)}
            for kind, names in given.items()
            if names
        }

    def keeps(self, actor: str | None, layer: str | None, label: str) -> bool:
        """Say if a mark is chosen. No choice of labels drops logcov's own."""
        if not self._wanted:
            return True
        labels = {label, label.rpartition(" (")[0]} if self.modifiers else {label}
        names = {"actor": {actor or NO_ACTOR}, "label": labels, "layer": {layer or ""}}
        for kind in self._wanted:
            self._seen[kind] |= names[kind] - {""}
        return all(
            names[kind] & wanted or (kind == "label" and label in RESERVED)
            for kind, wanted in self._wanted.items()
        )

    def applied(self, marks: list[Annotation]) -> list[Annotation]:
        """Return the chosen marks, with their groups. A name that chose nothing is a mistake."""
        marks = [mark for mark in marks if self.keeps(mark.actor, mark.layer, mark.label)]
        for kind, wanted in self._wanted.items():
            if absent := wanted - self._seen[kind]:
                present = ", ".join(map(repr, sorted(self._seen[kind])[:30])) or "none"
                raise LogcovError(printable(f"has no {kind} {min(absent)!r}. It has {present}"))
        if self.group_column is None or not marks or any(mark.group for mark in marks):
            return marks
        part = _GROUPS.get(heading(self.group_column))
        if not part or not any(getattr(mark, part) for mark in marks):
            raise LogcovError(f"has no column {self.group_column!r} with groups in it")
        return [replace(mark, group=getattr(mark, part)) for mark in marks]
