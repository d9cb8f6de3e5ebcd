"""ELAN's .eaf, by its schema EAFv3.0.xsd. A tier holds one actor's marks, timed in milliseconds."""

import mimetypes
import os
import re
from collections import Counter
from datetime import datetime
from itertools import count
from pathlib import Path, PurePath
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from msgspec.structs import replace

from logcov.base import values
from logcov.base.errors import LogcovError
from logcov.formats.annotation import Annotation, Contents
from logcov.formats.choices import Choices
from logcov.formats.document import Document, nfc, xml_text
from logcov.formats.findings import Findings
from logcov.formats.playing import View, video_beside, views
from logcov.formats.table import cell_text

_DEFAULT_TIER = "default"  # the one that ELAN starts with, which names nobody
_PROPERTY = "logcov "  # and a tier's name
_SCHEMA = {
    "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
    "xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv3.0.xsd",
}


def read(document: Document, findings: Findings, choices: Choices) -> Contents | None:
    if "<ANNOTATION_DOCUMENT" not in document.text or not document.text.startswith("<"):
        return None
    root = document.xml()
    if root.find("HEADER[@TIME_UNITS]") not in (None, root.find("*[@TIME_UNITS='milliseconds']")):
        raise LogcovError("does not count time in milliseconds. Save it from a current ELAN")
    video, origin = _media(root, document.path)
    noted = {
        name.removeprefix(_PROPERTY): View.parse(each.text)
        for each in root.iterfind("HEADER/PROPERTY")
        if (name := each.get("NAME", "")).startswith(_PROPERTY)
    }
    tiers = {tier.get("TIER_ID", ""): tier for tier in root.iterfind("TIER")}
    times = _times(root)
    marks, skipped = [], Counter[tuple[str, str]]()
    for name, tier in tiers.items():
        named = name not in noted or tier.get("PARTICIPANT")
        actor = _actor(tier, tiers) if named else noted[name].actor
        view = noted.get(name) or _view_of(actor, list(noted.values()))
        for each in tier.iterfind("ANNOTATION/*"):
            label = nfc(each.findtext("ANNOTATION_VALUE", "").strip())
            if not choices.keeps(actor, nfc(name), label):
                continue
            first, last = times.get(each.get("ANNOTATION_ID"), (None, None))
            if not (label and first and last):
                skipped[name, "no times of their own" if label else "no text"] += 1
                continue
            with findings.at(row := findings.name(f"the tier {name!r} at {first} ms")):
                if view is None:
                    raise LogcovError("its region is unknown. Give the tier a known participant")
                start, end = (origin + values.seconds(t, "time", 1e-3) for t in (first, last))
                mark = Annotation(video, label, start, end, actor, row=row, layer=nfc(name))
                marks.append(view.restore(mark))
    for (name, lack), number in skipped.items():
        findings.note(0, f"annotations with {lack} are left out of the tier {name!r}: {number}")
    return Contents(marks, "tool")


def _view_of(actor: str | None, noted: list[View]) -> View | None:
    """A tier that was renamed or added has its actor's view, or the one that all have."""
    own = [view for view in noted if view.actor == actor]
    alike = own or [replace(view, video="", actor=None, changes=[]) for view in noted]
    if len({(view.crop, view.fps, view.tracks) for view in alike}) > 1:
        return None
    return alike[0] if alike else View()


def _media(root: Element, path: Path) -> tuple[str, float]:
    """Return the first video, and the time in it that ELAN calls 0."""
    for media in root.iterfind("HEADER/MEDIA_DESCRIPTOR"):
        urls = filter(None, map(media.get, ("RELATIVE_MEDIA_URL", "MEDIA_URL")))
        names = [re.sub(r"^file:(//(?=/))?(/(?=[A-Za-z]:))?|^\./", "", url) for url in urls]
        if names and not media.get("MIME_TYPE", "").startswith("audio"):
            forms = [*names, *map(unquote, names)]  # ELAN leaves spaces as they are; others do not
            found = (x for x in forms if os.path.exists(path.parent / x))  # noqa: PTH110
            origin = values.seconds(media.get("TIME_ORIGIN") or "0", "TIME_ORIGIN", 1e-3)
            return next(found, names[0] if " " in names[0] else unquote(names[0])), origin
    return video_beside(path), 0.0


def _times(root: Element) -> dict[str | None, tuple[str | None, str | None]]:
    """An annotation that refers to another has its times, unless it is one of several parts."""
    slots = {slot.get("TIME_SLOT_ID"): slot.get("TIME_VALUE") for slot in root.iter("TIME_SLOT")}
    times = {
        a.get("ANNOTATION_ID"): (
            slots.get(a.get("TIME_SLOT_REF1")),
            slots.get(a.get("TIME_SLOT_REF2")),
        )
        for a in root.iter("ALIGNABLE_ANNOTATION")
    }
    children: dict[str | None, list[str | None]] = {}
    for tier in root.iterfind("TIER"):
        own = tier.findall("ANNOTATION/REF_ANNOTATION")
        parts = Counter(each.get("ANNOTATION_REF") for each in own)
        for each in own:
            if parts[parent := each.get("ANNOTATION_REF")] == 1:
                children.setdefault(parent, []).append(each.get("ANNOTATION_ID"))
    timed = list(times)
    for parent in timed:  # which grows, so that chains are followed
        for child in children.pop(parent, []):
            times[child] = times[parent]
            timed.append(child)
    return times


def _actor(tier: Element, tiers: dict[str, Element]) -> str | None:
    """The participant, or else the tier's name. A dependent tier has its parent's."""
    for _ in range(32):  # deeper than any template, and an end to a circle
        if tier.get("PARTICIPANT") or tier.get("PARENT_REF") not in tiers:
            break
        tier = tiers[tier.attrib["PARENT_REF"]]
    name = tier.get("TIER_ID", "")
    return nfc(tier.get("PARTICIPANT") or ("" if name == _DEFAULT_TIER else name)) or None


def write(marks: list[Annotation], folder: Path) -> bytes:
    date = datetime.now().astimezone().isoformat(timespec="seconds")
    root = Element("ANNOTATION_DOCUMENT", _SCHEMA, AUTHOR="logcov", DATE=date)
    root.attrib |= {"FORMAT": "3.0", "VERSION": "3.0"}
    header = SubElement(root, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    order, numbers, taken = SubElement(root, "TIME_ORDER"), count(1), set[str]()
    slots: list[tuple[int, Element, str]] = []
    for view, own in views(marks, folder):
        if not taken:
            SubElement(header, "MEDIA_DESCRIPTOR", _descriptor(view.video))
        who = xml_text(view.actor or cell_text(view.crop) or _DEFAULT_TIER)
        for lane in _lanes(own):
            name = next(x for n in count(1) if (x := f"{who} {n}" if n > 1 else who) not in taken)
            taken.add(name)
            SubElement(header, "PROPERTY", NAME=_PROPERTY + name).text = view.text()
            tier = SubElement(root, "TIER", TIER_ID=name, LINGUISTIC_TYPE_REF="behaviour")
            tier.attrib |= {"PARTICIPANT": who} if view.actor else {}
            for mark in lane:
                each = SubElement(SubElement(tier, "ANNOTATION"), "ALIGNABLE_ANNOTATION")
                each.set("ANNOTATION_ID", f"a{next(numbers)}")
                SubElement(each, "ANNOTATION_VALUE").text = xml_text(mark.label)
                for n, time in enumerate(mark.span, 1):
                    slots.append((round(time * 1000), each, f"TIME_SLOT_REF{n}"))
    for n, (value, each, edge) in enumerate(sorted(slots, key=lambda slot: slot[0]), 1):
        SubElement(order, "TIME_SLOT", TIME_SLOT_ID=f"ts{n}", TIME_VALUE=str(value))
        each.set(edge, f"ts{n}")
    SubElement(header, "PROPERTY", NAME="lastUsedAnnotationId").text = str(len(marks))
    SubElement(root, "LINGUISTIC_TYPE", LINGUISTIC_TYPE_ID="behaviour", TIME_ALIGNABLE="true")
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, "UTF-8", xml_declaration=True) + b"\n")


def _descriptor(video: str) -> dict[str, str]:
    """The schema wants a whole address too. That is left short, since it would show the home."""
    path = PurePath(video := xml_text(video))
    return {
        "MEDIA_URL": "file:///" + (video.lstrip("/") if path.is_absolute() else path.name),
        "MIME_TYPE": mimetypes.guess_type(path.name)[0] or "video/*",
        "RELATIVE_MEDIA_URL": video
        if path.anchor or video.startswith(("~/", "../"))
        else f"./{video}",
    }


def _lanes(marks: list[Annotation]) -> list[list[Annotation]]:
    """The annotations of a tier may not overlap, so those that do get further tiers."""
    lanes: list[list[Annotation]] = []
    for mark in marks:
        if lane := next((x for x in lanes if x[-1].span[1] <= mark.span[0]), None):
            lane.append(mark)
        else:
            lanes.append([mark])
    return lanes
