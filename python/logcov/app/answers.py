"""What the page may ask. Each public method of `Answers` is one request, with its arguments."""

from hashlib import sha256
from pathlib import Path
from typing import Any, Literal

import msgspec

from logcov.actors import regions
from logcov.actors.arenas import arena_boxes
from logcov.app.label_file import Mark
from logcov.app.products import Products
from logcov.app.sitting import Sitting
from logcov.base import files
from logcov.base.clip import Crop, source_name
from logcov.base.errors import LogcovError
from logcov.formats import name_from
from logcov.report.following import aim, sampled
from logcov.report.pages import render
from logcov.report.timeline_page import editor_data

_REGIONS: dict[str, Any] = {
    "arenas": (regions.read_arenas, regions.write_arenas),
    "zones": (regions.read_zones, regions.write_zones),
}


def page(sitting: Sitting) -> str:
    layout, views, labels = sitting.layout, sitting.views, sitting.labels.path
    films = [
        {"index": i, "region": each.film.region, "start": 0, "end": each.film.duration}
        | {"seconds": each.seconds, "coarseSeconds": each.coarse.seconds}
        for i, each in enumerate(sitting.pieces)
    ]
    recordings = [
        {"key": view.key, "film": sitting.films.index(view.film), "bouts": []}
        | {"name": name_from(labels.parent, source_name(view.clip))}
        | {
            "start": 0,
            "end": view.film.duration,
            "crop": None if view.clip.actor else view.clip.crop,
        }
        | aim(view.clip, view.tracks, (0, view.film.duration))
        for view in views
    ]
    data = editor_data(films, sitting.model.classes if sitting.model else [])
    data |= {"recordings": recordings, "layout": layout}
    one = f"Labelling {Path(source_name(views[0].clip)).name}"
    title = one if len(films) == 1 else f"Labelling {len(films)} recordings"
    return render("label/page.html", title=title, data=data, file=labels.name)


class Answers:
    def __init__(self, sitting: Sitting) -> None:
        self._sitting, self._products = sitting, Products(sitting)

    def state(self, edition: str) -> dict[str, Any]:
        """Say how the work stands, with the marks unless the page has this `edition` of them."""
        sitting, teacher = self._sitting, self._sitting.teacher
        state = {
            "layout": sitting.layout,
            "doing": sitting.doing,
            "share": sitting.share,
            "problem": sitting.problem,
            "tracking": sitting.tracking,
            "teacher": teacher and f"{teacher.number} {bool(teacher.kinds)}",
        }
        try:
            rows = sitting.labels.rows()
        except LogcovError as error:
            return state | {"problem": f"No mark can be saved until this is put right: {error}"}
        marks = [msgspec.structs.asdict(row.mark) for row in rows]
        notes = [(row.reason, row.annotation.group) for row in rows]
        state["edition"] = now = sha256(msgspec.json.encode([marks, notes])).hexdigest()
        reasons = [(row.mark, row.reason) for row in rows if row.reason]
        return state if now == edition else state | {"marks": marks, "reasons": reasons}

    def change(self, remove: list[Mark], add: list[Mark]) -> dict[str, Any]:
        self._sitting.change(remove, add)
        return self.state("")

    def piece(self, film: int, number: int, coarse: bool) -> dict[str, Any]:
        sitting = self._sitting
        chosen = [each.coarse if coarse else each for each in sitting.pieces]
        if not (0 <= film < len(chosen) and 0 <= number < chosen[film].count):
            raise LogcovError("There is no such piece of video")
        pieces = chosen[film]
        piece = pieces.get(number)
        cast = {view.clip.actor: view.tracks for view in sitting.views if view.film is pieces.film}
        return piece | {"tracks": sampled(cast, pieces.span(number), piece["times"])}

    def guesses(self, view: int) -> dict[str, Any]:
        """Return the model's bouts or, until there is a model, the discovered kinds."""
        teacher = self._sitting.teacher
        guessed = teacher and teacher.timeline(view, self._sitting.labels.rows())
        timeline = guessed or (teacher and teacher.kinds.get(view))
        bouts = (
            [(b.start, b.end, str(b.label), b.confidence) for b in timeline.bouts]
            if timeline
            else []
        )
        return {"bouts": bouts, "kinds": not guessed}

    def advice(self) -> dict[str, Any]:
        teacher, labels = self._sitting.teacher, self._sitting.labels
        if not teacher:
            return {"recall": [], "suggestions": [], "kinds": []}
        labels.leave_out(teacher.obstacles(labels.rows()))
        return teacher.advice(labels.rows()) | {"kinds": teacher.examples()}

    def like(self, view: int, start: float, end: float) -> list[list[Any]]:
        if not (teacher := self._sitting.teacher) or not 0 <= view < len(teacher.views):
            raise LogcovError("This recording has not been read yet")
        return teacher.like(view, start, end)

    def save_model(self) -> str:
        return self._products.model()

    def save_timeline(self) -> str:
        return self._products.timeline()

    def regions(self) -> dict[str, Any]:
        paths = {kind: self._sitting.beside(f"{kind}.csv") for kind in _REGIONS}
        return {
            kind: {
                "file": str(path),
                "shapes": list(_REGIONS[kind][0](path).items()) if path.exists() else [],
            }
            for kind, path in paths.items()
        }

    def draw(self, kind: Literal["arenas", "zones"], name: str, box: Crop | None) -> dict[str, Any]:
        """Add an arena or a zone to its file, or with no box remove it."""
        path, (read, write) = self._sitting.beside(f"{kind}.csv"), _REGIONS[kind]
        with files.locked(path):
            shapes = dict(read(path)) if path.exists() else {}
            if box and name in shapes:
                raise LogcovError(f"The name {name!r} is in use. Choose another")
            shapes = {key: each for key, each in (shapes | {name: box}).items() if each is not None}
            for film in self._sitting.films if shapes and kind == "arenas" else []:
                arena_boxes(shapes, film.size, film.clip.crop)
            if shapes:
                write(path, shapes)
            else:
                path.unlink(missing_ok=True)
        return self.regions()

    def use_arenas(self) -> None:
        self._sitting.recast({"arenas": regions.read_arenas(self._sitting.beside("arenas.csv"))})
