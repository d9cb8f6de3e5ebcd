"""What the names of body parts say about where they are."""

import re

_SCENERY = re.compile(
    r"\b(corners?|arena|walls?|maze|cage|objects?|obj|feeder|landmark)\b"
    r"|^(top|bottom|upper|lower) ?(left|right)$"
)
_FRONT, _SIDES, _NECK, _MIDDLE, _REAR, _TAIL = range(6)
# A part lies at the first place that its name fits: "head centre" is the head, not the middle.
_PLACES = {
    _REAR: r"tail ?(base|start|root)|base (of )?(the )?tail|proximal tail|butt|rump"
    r"|abdomen|pelvis|hips?",
    _TAIL: r"tail(tip|end)?",
    _FRONT: r"head|forehead|nose(tip)?|snout|muzzle|mouth|beak",
    _SIDES: r"eyes?|ears?",
    _NECK: r"neck|nape|shoulders?",
    _MIDDLE: r"thorax|trunk|torso|spine|(mid)?body|(body)?cent(er|re)|centroid",
}


def is_scenery(part: str) -> bool:
    """People mark the arena's corners, and things in it, as if they were body parts."""
    return bool(_SCENERY.search(_words(part)))


def place(part: str) -> int | None:
    """Return how far back along the body a part lies, if its name tells."""
    words = _words(part)
    fits = (
        at for at, names in _PLACES.items() if re.search(rf"\b(left|right|[lr])?({names})\b", words)
    )
    return None if re.search(r"\b(rear|paw|leg|foot|wing)\b", words) else next(fits, None)


def body_axis(parts: list[str]) -> tuple[list[int], list[int]] | None:
    """Return the parts at the back and at the front of the body, if the names tell both."""
    places = list(map(place, parts))
    # A tail swings, so it counts only where nothing on the rump is marked.
    back = next((at for at in (_REAR, _TAIL, _MIDDLE, _NECK) if at in places), None)
    front = next((at for at in range(min(back or 0, _REAR)) if at in places), None)
    if back is None or front is None:
        return None
    behind, ahead = ([i for i, at in enumerate(places) if at == end] for end in (back, front))
    return behind, ahead


def _words(part: str) -> str:
    """`tailBase1`, `Tail_base` and `TAIL-BASE` are all "tail base"."""
    return " ".join(re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", part)).lower()
