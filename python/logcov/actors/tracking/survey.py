"""From sampled frames to a plan for following the actors of each region."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from logcov import _core
from logcov.actors.tracking import census
from logcov.actors.tracking.lighting import Light
from logcov.actors.tracking.lookalikes import Kind, paint_out_lookalikes
from logcov.actors.tracking.residents import settle_haunts
from logcov.actors.tracking.study import Look, Study
from logcov.video.frames import Pixels

_STUDIED_PIXELS, _CHEAP_PIXELS = 600_000, 60_000
"""Judgements: a view is first studied at no more than the one, and following gains little from
fewer than the other."""
_LEAST_THICKNESS, _LEAST_AREA = 4, 40
"""Pixels that the smallest actor keeps. Judgements: thinner, it loses contrast and shape."""
_FAINT, _ALIKE = 0.4, 0.7
"""Judgements, as shares of the usual arena's contrast: fainter changes show no actor moving, and
an actor who only sways is taken to have at least the other."""


class MovingCameraError(Exception):
    """The frames have no scene in common."""


@dataclass(frozen=True)
class Plan:
    """All that is needed to follow the actors of one region, shrunk by `factor`."""

    factor: int
    scene: Pixels
    ignored: Pixels
    contrast: float
    noise: float
    areas: list[float]
    arriving: bool
    found: int
    """How many actors the frames showed."""

    @property
    def area(self) -> float:
        """The largest actor's, in the frames' own pixels."""
        return self.areas[0] * self.factor**2

    def follower(self, frame: Pixels) -> _core.actors.Follower:
        """Return a follower that starts in the light of this frame."""
        light = Light.between(self.scene, _core.image.shrink(frame, self.factor, False))
        contrast = float(np.clip(self.contrast * light.gains.mean(), 1, 255))
        scene = _core.actors.Scene(light.applied(self.scene), self.ignored, contrast, self.noise)
        return _core.actors.Follower(scene, self.factor, self.areas, self.arriving)


def survey(regions: Sequence[Sequence[Pixels]], wanted: int | None) -> list[Plan | None]:
    """Return a plan for each region's frames, or None where no actor can be found.

    Each region holds `wanted` actors, or with None as many as are seen.
    """
    pixels = sum(frames[0].size for frames in regions)
    studies = [_study(frames) for frames in regions]
    if 2 * sum(study.unsteady for study in studies) > len(studies):
        raise MovingCameraError
    contrasts = [study.contrast for study in studies if study.contrast]
    if not contrasts:
        return [None] * len(regions)
    usual = float(np.median(contrasts))
    for study in studies:
        moves = study.contrast >= _FAINT * usual
        study.contrast = max(study.contrast, _ALIKE * usual) if moves else usual
    casts = [_Cast(study, wanted) for study in studies]
    if 2 * sum(cast.unsteady for cast in casts) > len(casts):
        raise MovingCameraError
    if kinds := [cast.kind() for cast in casts if cast.number]:
        kind = Kind(*np.median(kinds, axis=0))
        for cast in casts:
            missing = (wanted or 0) - cast.number
            if missing > 0 and kind.contrast and paint_out_lookalikes(cast.study, kind, missing):
                cast.recount()
        return [cast.plan(wanted or cast.number, kind, pixels) for cast in casts]
    return [None] * len(regions)


def _study(frames: Sequence[Pixels]) -> Study:
    """Study a view coarsely, then more finely if nothing shows, or more coarsely if it is noisy."""
    factor = min(int(np.ceil(np.sqrt(frames[0].size / _STUDIED_PIXELS))), *frames[0].shape)
    study = Study(frames, factor)
    if not study.contrast and factor > 2:
        study = Study(frames, factor // 2)
    for _ in range(2):
        drowned = not study.unsteady and study.noise > 3 and study.threshold > study.contrast / 3
        if drowned and min(study.scene.shape) >= 32:
            study = Study(frames, 2 * study.factor)
    return study


class _Cast:
    """The actors that a study shows, once its scene has been cleared of them."""

    def __init__(self, study: Study, wanted: int | None) -> None:
        self.study = study
        study.clear_ghosts()
        self.recount()
        if not self.unsteady and settle_haunts(study, self._numbered, wanted):
            self.recount()

    def recount(self) -> None:
        looks = self.study.looks()
        self._numbered = {i: look for i, look in enumerate(looks) if look}
        self._frames = [self.study.frames[i] for i in self._numbered]
        self._looks = list(self._numbered.values())
        self.unsteady = 2 * len(self._looks) <= len(looks)
        self._chosen = census.actors_in(self._looks)
        self._areas = [look.areas[own] for look, own in zip(self._looks, self._chosen, strict=True)]
        self.number = 0 if self.unsteady else census.count(self._areas)

    def kind(self) -> Kind:
        sign = 0.0
        for frame, look, own in self._fullest():
            body = look.labels == own[0] + 1
            sign += np.sign(frame[body].astype(int) - self.study.scene[body]).mean()
        area = np.median(census.sizes(self._areas, self.number)) * self.study.factor**2
        return Kind(float(np.copysign(self.study.contrast, sign)), float(area))

    def plan(self, number: int, kind: Kind, pixels: int) -> Plan | None:
        study = self.study
        if self.unsteady:
            return None
        areas, more, arriving = [kind.area / study.factor**2] * number, 1, False
        if self.number:
            areas = census.sizes(self._areas, number)
            affordable = np.sqrt(pixels / _CHEAP_PIXELS) / study.factor + 0.5
            coarsest = min(
                self._thickness(number) / _LEAST_THICKNESS, np.sqrt(areas[-1] / _LEAST_AREA)
            )
            more = int(max(1, min(affordable, coarsest, *study.scene.shape)))
            arriving = self.number >= number and self._come_and_go()
        scene, ignored = (
            _core.image.shrink(each, more, False) for each in (study.scene, study.ignored * 255)
        )
        areas = [area / more**2 for area in areas]
        return Plan(
            study.factor * more,
            scene,
            ignored,
            study.contrast,
            study.noise / more**0.5,
            areas,
            arriving,
            self.number,
        )

    def _fullest(self) -> list[tuple[Pixels, Look, np.ndarray]]:
        """A few of the frames that show the most actors apart."""
        ranked = sorted(
            zip(self._frames, self._looks, self._chosen, strict=True),
            key=lambda each: -min(len(each[2]), self.number),
        )
        return [each for each in ranked[:3] if len(each[2])]

    def _thickness(self, number: int) -> float:
        """The width of the smallest actor's trunk."""
        widths = []
        for _, look, own in self._fullest():
            body = own[:number][-1]
            left, top, right, bottom = look.boxes[body].astype(int)
            mask = np.pad(look.labels[top:bottom, left:right] == body + 1, 1)
            widths.append(2 * cv2.distanceTransform(mask.view(np.uint8), cv2.DIST_L2, 3).max() - 1)
        return float(np.median(widths))

    def _come_and_go(self) -> bool:
        """Whether actors are seen within their own length of the edge of the view."""
        boxes = np.concatenate(
            [look.boxes[own] for look, own in zip(self._looks, self._chosen, strict=True)]
        )
        margins = np.minimum(boxes[:, :2], self.study.scene.shape[::-1] - boxes[:, 2:])
        return bool((margins <= boxes[:, 2:] - boxes[:, :2]).any())
