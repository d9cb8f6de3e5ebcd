// What to look at next: the model's suggestions, stretches like a chosen one, or discovered kinds.

const NOTES = {
  next: "Nothing is left to suggest.",
  like: "Select a stretch and press F, to find others like it.",
  kinds: "No kinds have been found.",
};

class Lists {
  constructor(editor) {
    Object.assign(this, { editor, study: editor.study, tab: "next", next: [], like: [], kinds: [], played: [] });
    for (const tab of Object.keys(NOTES)) byId(`tab-${tab}`).onclick = () => this.show(tab);
  }

  placed([view, start, end]) {
    const recording = this.study.recordings[view];
    return this.study.stretch(recording, start, Math.min(end, recording.end));
  }

  holds(view) {
    return [...this.next, ...this.like].some((place) => place[0] === view);
  }

  isMarked(place) {
    const { view, ...span } = this.placed(place);
    return this.study.marks.find((mark) => mark.view === view && shared(mark, span) > (span.end - span.start) / 2);
  }

  wasPlayed([view, start, end]) {
    return this.played.some((other) => other[0] === view && overlap({ start, end }, { start: other[1], end: other[2] }));
  }

  play(place) {
    this.played.push(place);
    this.editor.choose(this.placed(place));
    this.prepare();
  }

  /** The first in the list that has been neither played nor marked, or else the first unmarked. */
  get coming() {
    const listed = this.tab === "kinds" ? this.kinds.flatMap(({ examples }) => examples) : this[this.tab];
    const open = listed.filter((place) => !this.isMarked(place));
    return open.find((place) => !this.wasPlayed(place)) ?? (this.tab === "next" ? open[0] : undefined);
  }

  advance() {
    if (!this.coming) this.tab = "next";
    const { coming } = this;
    if (!coming) return tell("There is nothing to suggest just now.");
    if (this.wasPlayed(coming)) this.played = []; // Go round again.
    return this.play(coming);
  }

  /** Have the next one's video ready. */
  prepare() {
    const [view, start, end] = this.coming ?? [];
    if (view !== undefined) this.editor.player.prepare(this.study.recordings[view].film, start, end);
  }

  async find() {
    const { recording, start, end } = this.editor.settled;
    this.like = await request("like", { view: recording.index, start, end });
    this.played = [];
    this.show("like");
    this.prepare();
  }

  show(tab = this.tab) {
    this.tab = tab;
    for (const each of Object.keys(NOTES)) byId(`tab-${each}`).ariaCurrent = each === tab;
    const rows = this[tab].map((each) => (tab === "kinds" ? this.kindRow(each) : this.row(each)));
    refill(byId("queue"), rows);
    const waiting = tab !== "like" && byId("doing").textContent;
    byId("queue-note").textContent = rows.length ? "" : waiting ? `${waiting}…` : NOTES[tab];
  }

  row(place) {
    const mark = this.isMarked(place);
    const bout = { ...this.placed(place), ...(mark && { mark, label: mark.label, predicted: undefined }) };
    return listedStretch(this.editor, bout, () => this.play(place));
  }

  kindRow({ kind, seconds, examples }) {
    const label = examples.map((place) => this.isMarked(place)?.label).find(Boolean) ?? null;
    const name = swatched(this.study, label, label ? `${kind}: ${label}` : kind);
    name.classList.add("grows");
    const examplesOf = examples.map((place, i) => element("button", {
      className: "plain",
      ariaLabel: `Play example ${i + 1} of ${kind}`,
      ariaCurrent: this.played.at(-1) === place,
      onclick: () => this.play(place),
    }, this.isMarked(place) ? "✓" : this.wasPlayed(place) ? "▷" : "▶"));
    return element("li", { className: "row kind" }, name, element("span", { className: "note" }, clock(seconds)),
      ...examplesOf,
      element("button", { className: "plain", ariaLabel: `Name ${kind}`, onclick: () => this.name(kind, examples) }, "Name"));
  }

  /** Only the examples that the user has watched become marks. The model then guesses the rest. */
  async name(kind, examples) {
    if (!examples.some((place) => this.wasPlayed(place))) this.play(examples[0]);
    const watched = examples.filter((place) => this.wasPlayed(place) && !this.isMarked(place));
    if (!watched.length) return tell("The examples that you have played are marked already.");
    const typed = await ask(`What is ${kind}? This marks the ${counted(watched.length, "example")} that you have played.`);
    for (const place of typed ? watched : []) {
      this.editor.cue(this.placed(place));
      this.editor.label(this.study.spelling(typed));
    }
    return undefined;
  }
}
