// The time around the playhead: the user's marks above, and the guesses below.
// Only the bouts in view exist, however long the recording.

const BOUTS_IN_VIEW = 14;
const FIRST_SPAN = 30; // Seconds in view while there are no bouts to go by.
const GRIP_PIXELS = 6;
const TICK_SECONDS = [0.2, 0.5, 1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 14400, 86400];

class Ribbon {
  constructor(editor) {
    Object.assign(this, { editor, study: editor.study, recording: null });
    const ribbon = byId("ribbon");
    ribbon.onpointerdown = (event) => this.press(event);
    ribbon.onpointermove = (event) => ribbon.classList.toggle("gripping", Boolean(this.grip(event)));
    byId("axis").onpointerdown = (event) => {
      const scrub = (at) => editor.player.seek(this.timeAt(at));
      drag(event, scrub, scrub);
    };
  }

  show(current) {
    const { recording, start, end } = this.current = current;
    const fresh = recording.film !== this.recording?.film;
    this.recording = recording;
    if (fresh) {
      const lengths = recording.guesses.map((bout) => bout.end - bout.start).sort((a, b) => a - b);
      const span = lengths.length > BOUTS_IN_VIEW ? BOUTS_IN_VIEW * lengths[lengths.length >> 1] : Infinity;
      this.now = start;
      this.frame(lengths.length ? span : FIRST_SPAN * Math.max(1, (recording.film.seconds ?? 0) / 4));
    }
    this.draw();
    this.outline(start, end);
  }

  moveTo(time) {
    this.now = time;
    if (time < this.start || time > this.end) this.zoom(1);
    setVariables(byId("time-line"), { now: offset(this.share(time)) });
  }

  zoom(factor) {
    this.frame(Math.max(1, (this.end - this.start) * factor));
    this.show(this.current);
    setVariables(byId("time-line"), { now: offset(this.share(this.now)) });
  }

  /** Put the playhead a quarter of the way into a view of `span` seconds. */
  frame(span) {
    const { start, end } = this.recording;
    span = Math.min(span, end - start);
    this.start = clamp(this.now - span / 4, start, end - span);
    this.end = this.start + span;
    setVariables(byId("totals"), {
      from: offset((this.start - start) / (end - start)),
      span: offset(span < end - start ? span / (end - start) : 0),
    });
  }

  share(time) {
    return clamp((time - this.start) / (this.end - this.start), 0, 1);
  }

  timeAt(event) {
    return this.start + pointerIn(byId("ribbon"), event)[0] * (this.end - this.start);
  }

  place(target, start, end) {
    const [left, right] = [this.share(start), this.share(end)];
    Object.assign(target.style, { left: offset(left), width: offset(right - left) });
    return target;
  }

  outline(start, end) {
    this.place(byId("selection"), start, end).hidden = end <= this.start || start >= this.end;
  }

  draw() {
    const { study, recording } = this;
    const bouts = during(recording.bouts, this);
    refill(byId("bouts"), bouts.map((bout) => this.button(bout)));
    // The guesses are drawn whole, so that one that disagrees with a mark shows beneath it.
    const guesses = during(recording.guesses, this).map(({ start, end }) => study.stretch(recording, start, end));
    byId("beneath").replaceChildren(...guesses.map((guess) => (
      this.painted(element("span", { className: "guess" }, caption(guess)), guess))));

    const span = this.end - this.start;
    const step = TICK_SECONDS.find((seconds) => span / seconds <= 8) ?? span / 8;
    const ticks = [];
    for (let n = Math.ceil(this.start / step); n * step < this.end - span / 15; n++) {
      const text = clock(n * step).replace(/\.0$/, "");
      ticks.push(element("span", { style: `left: ${offset(this.share(n * step))}` }, text));
    }
    byId("axis").replaceChildren(...ticks);

    const actors = study.recordings.filter(({ film }) => film === recording.film);
    refill(byId("actors"), actors.length > 1 ? actors.map((actor) => this.strip(actor)) : []);
  }

  painted(target, bout) {
    target.classList.toggle("narrow", this.share(bout.end) - this.share(bout.start) < 0.03);
    return setVariables(this.place(target, bout.start, bout.end), this.study.paint(bout.label));
  }

  button(bout) {
    const title = `${bout.label ?? bout.kind ?? "no label"}, ${stretch(bout)}, ${this.study.status(bout)}`;
    const chosen = bout === this.current;
    const button = this.painted(element("button", {
      className: `bout ${bout.mark ? "mark" : caption(bout) ? "open" : "blank"}`,
      title,
      ariaLabel: title,
      ariaCurrent: chosen,
      tabIndex: chosen ? 0 : -1,
      onclick: (event) => (caption(bout) || !event.detail
        ? this.editor.choose(bout) : this.editor.player.seek(this.timeAt(event))),
    }, caption(bout)), bout);
    button.classList.toggle("cut", !bout.mark && this.recording.cuts.includes(bout.start));
    return button;
  }

  /** One actor's bouts, on the ribbon's own time axis. */
  strip(recording) {
    const strip = lane(this.study, during(recording.bouts, this), this);
    const onclick = (event) => this.editor.chooseActor(recording, strip.contains(event.target) ? this.timeAt(event) : this.now);
    return element("button", { className: "gutter", ariaCurrent: recording === this.recording, onclick },
      element("span", { className: "name" }, whom(recording)), strip);
  }

  /** The bout and the edge of it that the pointer is on. The selection's edges come first. */
  grip(event) {
    const time = this.timeAt(event);
    const reach = (GRIP_PIXELS / byId("ribbon").clientWidth) * (this.end - this.start);
    const upper = pointerIn(byId("ribbon"), event)[1] < 0.5;
    const near = during(this.recording.bouts, { start: time - reach, end: time + reach });
    const edges = [this.current, ...near.filter((bout) => Boolean(bout.mark) === upper)]
      .filter((bout) => bout.index === undefined || caption(bout))
      .flatMap((bout) => [[bout, "start"], [bout, "end"]]);
    return edges.find(([bout, edge]) => Math.abs(bout[edge] - time) <= reach);
  }

  /** A drag moves an edge, or else selects a new stretch. The picture follows the pointer. */
  press(press) {
    const { editor, recording } = this;
    const [bout, edge] = this.grip(press) ?? [];
    const fixed = bout ? bout[edge === "start" ? "end" : "start"] : this.timeAt(press);
    const between = (a, b) => [Math.min(a, b), Math.max(a, b)];
    const frameAt = (time) => (time > recording.end - SLIVER ? recording.end : editor.player.seek(time, false));
    drag(press, (event) => {
      if (editor.player.playing) editor.player.pause();
      editor.player.seek(this.timeAt(event), false);
      this.outline(...between(fixed, this.timeAt(event)));
    }, async (event, moved) => {
      const time = this.timeAt(event);
      if (!moved) return press.target.matches(".bout") || editor.player.seek(time);
      const span = between(bout ? fixed : await frameAt(fixed), await frameAt(time));
      return editor.edit((edits) => edits.reshape(bout ?? { ...this.current, mark: null }, ...span));
    });
  }
}

/** A picture of `bouts` over `span`. Marks fill its height, and guesses are low and pale. */
function lane(study, bouts, span) {
  const made = element("div", { className: "lane", ariaHidden: true });
  made.innerHTML = '<svg preserveAspectRatio="none"></svg>';
  const svg = made.firstChild;
  svg.setAttribute("viewBox", `${span.start} 0 ${span.end - span.start} 1`);
  const groups = new Map();
  for (const bout of bouts.filter((each) => each.label !== null)) {
    const group = groups.get(caption(bout)) ?? groups.set(caption(bout), []).get(caption(bout));
    group.push(bout);
  }
  for (const group of groups.values()) {
    const { mark, label } = group[0];
    const path = setVariables(document.createElementNS(svg.namespaceURI, "path"), study.paint(label));
    path.setAttribute("d", group.map(({ start, end }) => `M${start} ${mark ? 0 : 0.45}H${end}V1H${start}Z`).join(""));
    path.setAttribute("opacity", mark ? 1 : 0.6);
    svg.append(path);
  }
  return made;
}
