// Joins the parts: one selected stretch, which clicks, keys and the playhead move.
//
// `page` is what differs between the review page and `logcov label`:
//   piece(film, n, ...)  fetches video          keep(change)    stores a change of marks
//   obstacle(bout)       why it is no example   allows(label)   whether a mark may have it
//   beside(label)        more for its row       fixed(label)    why it cannot be renamed
//   shown(bout)          follows the selection  actions         its own buttons and keys

class Editor {
  constructor(study, page) {
    Object.assign(this, { study, page, current: null });
    this.edits = new Edits(study, (change) => page.keep(change));
    this.player = new Player(page.piece, (time, free) => this.follow(time, free));
    this.camera = new Camera(study, (recording) => this.chooseActor(recording));
    [this.ribbon, this.totals, this.labels] = [Ribbon, Totals, Labels].map((Part) => new Part(this));

    const picker = byId("recording");
    for (const recording of study.recordings) {
      const { index, name, crop, actor } = recording;
      picker.append(new Option([`#${index + 1}`, name.split("/").slice(-2).join("/"), actor ? `· ${whom(recording)}` : crop && `[${crop}]`].filter(Boolean).join(" ")));
    }
    picker.onchange = () => (this.chooseActor(study.recordings[picker.selectedIndex]), picker.blur());
    byId("picture").onclick = () => this.player.toggle();
    // The bout must not change under the hand of someone who is labelling it.
    byId("editor").addEventListener("focusin", () => this.player.playing && !this.open && this.player.holdTo(this.current));
    bindKeys(this, page.actions);
  }

  /** Select the bout with these times if there is one, or else just the stretch. */
  select({ recording, start, end }) {
    const moved = recording !== this.current?.recording;
    const same = (bout) => Math.abs(bout.start - start) < SLIVER && Math.abs(bout.end - end) < SLIVER;
    this.current = recording.bouts.find(same) ?? this.study.stretch(recording, start, end);
    this.open = false;
    if (moved) {
      byId("recording").selectedIndex = recording.index;
      Object.assign(byId("position"), { min: recording.start, max: recording.end });
      this.totals.show(recording);
      this.camera.show(recording);
    }
    this.ribbon.show(this.current);
    const strip = moved && byId("actors").querySelector("[aria-current=true]");
    if (strip) byId("actors").scrollTop = strip.offsetTop - 2 * strip.offsetHeight;
    this.labels.show(this.current);
    byId("undo").disabled = !this.edits.done.length;
    byId("redo").disabled = !this.edits.undone.length;
    this.page.shown(this.current);
  }

  boutAt(recording, time) {
    return recording.bouts.find((bout) => time < bout.end - 1e-6) ?? recording.bouts.at(-1);
  }

  cue(bout, time = bout.start + SLIVER / 2) {
    if (this.open) tell("");
    this.player.film = bout.recording.film;
    this.select(bout);
    this.player.seek(time, false);
  }

  choose(bout) {
    if (!bout) return;
    this.player.playing = true; // From the first seek, which then fetches the pieces for its speed.
    this.cue(bout);
    this.player.holdTo(this.current);
    this.player.play();
  }

  chooseActor(recording, time = recording.film === this.player.film ? this.player.time : recording.start) {
    this.cue(this.boutAt(recording, time), time);
  }

  follow(time, free) {
    const { player, current } = this;
    const { recording, start, end } = current;
    this.ribbon.moveTo(time);
    this.totals.moveTo(time);
    if (!player.sought) this.camera.moveTo(time, player.piece);
    byId("time").textContent = `${clock(time)} / ${clock(recording.end)}`;
    Object.assign(byId("position"), { value: time, ariaValueText: clock(time) });
    if (this.open) this.ribbon.outline(start, this.settled.end);
    else if (free && (time < start || time >= end)) this.select(this.boutAt(recording, time));
  }

  /** Move a mark's start to the playhead, or open a stretch there, which then grows with it. */
  begin() {
    const { current, player: { frameTime: start } } = this;
    const inside = start < current.end - SLIVER;
    if (current.mark && inside) return this.edit((edits) => edits.reshape(current, start, current.end));
    this.player.holdTo(null);
    this.select({ recording: current.recording, start, end: inside && caption(current) ? current.end : start });
    this.open = true;
    return tell("Play or step to the end of the action. Then press O, or give it a label.");
  }

  /** The selection, which is ended at the playhead if it was still open. */
  get settled() {
    const { recording, start } = this.current;
    if (!this.open) return this.current;
    const end = this.player.time > recording.end - SLIVER ? recording.end : this.player.frameTime;
    return end > start ? this.study.stretch(recording, start, end) : this.current;
  }

  get acceptable() {
    const { label, mark } = this.current;
    return !mark && label !== null && this.page.allows(label);
  }

  label(label) {
    const bout = this.settled;
    const { start, end, index } = bout;
    // Blank time is selected just because the playhead is in it, and may be hours long.
    const unseen = index !== undefined && !caption(bout) && (start < this.ribbon.start || end > this.ribbon.end + SLIVER);
    if (unseen) tell("Select a stretch first. Drag along the ribbon, or press I where it starts.", true);
    else if (end - start <= SLIVER) tell("Move the playhead to the end of the action first.", true);
    else if (label !== null && !this.page.allows(label)) tell(`${label} is reserved. Choose another label.`, true);
    else this.edit((edits) => edits.label(bout, label));
  }

  /** Make an edit, and select what it returns. */
  edit(change) {
    tell("");
    const next = change(this.edits, this.settled) ?? this.current;
    const { recording, start, end } = next;
    this.study.lay();
    this.totals.show(this.current.recording);
    if (recording !== this.current.recording || end < this.ribbon.start || start > this.ribbon.end) this.cue(next);
    else this.select(next);
  }

  /** Show marks or guesses that came from elsewhere. The selection keeps its times. */
  refresh() {
    const { open, current } = this;
    const { recording } = current;
    this.study.lay();
    this.totals.show(recording);
    // Blank time was selected only because the playhead is in it.
    const blank = current.index !== undefined && !caption(current);
    this.select(blank ? this.boutAt(recording, this.player.time) : current);
    this.open = open;
  }
}
