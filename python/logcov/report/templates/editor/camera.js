// What part of the picture is shown: all of it, or the chosen actor's arena or surroundings.

const SURROUNDINGS = 3.5; // The height of a view that follows an actor, in the actor's lengths.

class Camera {
  constructor(study, chooseActor) {
    Object.assign(this, { study, chooseActor, rings: new Map() });
    byId("follow").onchange = () => this.aim();
    new ResizeObserver(() => this.aim()).observe(byId("screen"));
  }

  show(recording) {
    this.recording = recording;
    const actors = this.study.recordings.filter(({ film, actor }) => film === recording.film && actor);
    this.rings = new Map(actors.map((each) => [each, element("button", {
      className: each.arena ? "ring arena" : "ring",
      tabIndex: -1,
      ariaCurrent: each === recording,
      onclick: (event) => (event.stopPropagation(), this.chooseActor(each)),
    }, element("span", {}, each.actor))]));
    byId("rings").replaceChildren(...this.rings.values());
    byId("following").hidden = !(recording.arena || recording.length);
  }

  moveTo(time, piece) {
    Object.assign(this, { time, piece });
    this.aim();
  }

  aim() {
    const { recording } = this;
    if (!recording) return;
    const { region } = recording.film;
    for (const [actor, ring] of this.rings) {
      const box = actor.arena ?? this.boxOf(actor);
      ring.hidden = !box;
      if (box) placeIn(ring, box, region);
    }
    const [x, y, width, height] = (byId("follow").checked && this.surroundings()) || region;
    const { clientWidth, clientHeight } = byId("screen");
    const scale = Math.min(clientWidth / width, clientHeight / height);
    // Stay on the picture where it fills the screen, and centre it where it does not.
    const shift = (room, middle, length) => (
      length < room ? (room - length) / 2 : clamp(room / 2 - middle, room - length, 0));
    Object.assign(byId("picture").style, {
      width: `${scale * region[2]}px`,
      height: `${scale * region[3]}px`,
      left: `${shift(clientWidth, scale * (x + width / 2 - region[0]), scale * region[2])}px`,
      top: `${shift(clientHeight, scale * (y + height / 2 - region[1]), scale * region[3])}px`,
    });
  }

  surroundings() {
    const { arena, length, film } = this.recording;
    const box = this.boxOf(this.recording);
    if (arena || !box) return arena;
    const side = Math.min(SURROUNDINGS * length, film.region[3]);
    return [box[0] + (box[2] - side) / 2, box[1] + (box[3] - side) / 2, side, side];
  }

  /** The actor's box now, between two of the piece's samples. */
  boxOf({ actor }) {
    const { start, step, boxes } = this.piece?.tracks ?? {};
    const own = boxes?.find(([name]) => name === actor)?.[1];
    if (!own) return null;
    const place = clamp((this.time - start) / step, 0, own.length - 1);
    const [before, after] = [own[Math.floor(place)], own[Math.ceil(place)]];
    return before && after ? before.map((value, i) => value + (place % 1) * (after[i] - value)) : before;
  }
}

/** Put `target` on the `box` of a picture that shows `region`. */
function placeIn(target, [x, y, width, height], region) {
  Object.assign(target.style, {
    left: offset((x - region[0]) / region[2]),
    top: offset((y - region[1]) / region[3]),
    width: offset(width / region[2]),
    height: offset(height / region[3]),
  });
  return target;
}
