// The recordings, the user's marks and the model's guesses. The last two are never mixed.
//
// A recording is one actor in one film. Its `bouts` are what is shown: each mark, and between the
// marks what is left of the guesses. A bout has a `mark` only if it is one.

const NO_PAINT = { colour: "#aab1bd", lettering: "#10141b" };

class Study {
  constructor({ films, recordings, classes, reserved, palette }) {
    Object.assign(this, { recordings, palette, marks: [], renamed: new Map() });
    this.taught = classes;
    this.classes = [...classes];
    this.reserved = new Map(reserved);
    recordings.forEach((recording, index) => {
      Object.assign(recording, { index, film: films[recording.film], cuts: [] });
      this.guess(recording, recording.bouts);
    });
    this.lay();
  }

  get labels() {
    return [...this.classes, ...this.reserved.keys()];
  }

  get bouts() {
    return this.recordings.flatMap((recording) => recording.bouts);
  }

  /** Take a model's bouts, or discovered `kinds`, whose names are no labels. */
  guess(recording, bouts, kinds = false) {
    recording.guesses = bouts.map(([start, end, label, confidence]) => (
      { recording, start, end, confidence, [kinds && !this.reserved.has(label) ? "kind" : "predicted"]: label }));
  }

  /** Bring the labels and the bouts up to date with the marks and the guesses. */
  lay() {
    const used = new Set([...this.taught.map((label) => this.nameOf(label)), ...this.marks.map((m) => m.label)]);
    // A label keeps its place, and so its key and its colour, even once its last mark has gone.
    this.classes = [...new Set([...this.classes, ...used])].filter((label) => !this.reserved.has(label));
    for (const recording of this.recordings) {
      const bouts = [];
      let reached = recording.start;
      const fill = (end) => bouts.push(...this.unmarked(recording, reached, end));
      const marks = this.marks.filter((mark) => mark.view === recording.key);
      for (const mark of marks.sort((a, b) => a.start - b.start)) {
        fill(mark.start);
        bouts.push({ ...this.stretch(recording, mark.start, mark.end), label: mark.label, mark });
        reached = Math.max(reached, mark.end);
      }
      fill(recording.end);
      recording.bouts = bouts.map((bout, index) => Object.assign(bout, { index }));
    }
  }

  unmarked(recording, start, end) {
    const edges = during(recording.guesses, { start, end }).flatMap((guess) => [guess.start, guess.end]);
    const inside = [...edges, ...recording.cuts].filter((time) => time > start && time < end);
    const times = [start, ...inside.sort((a, b) => a - b), end];
    return times.flatMap((time, i) => (
      times[i + 1] - time > SLIVER ? [this.stretch(recording, time, times[i + 1])] : []));
  }

  /** Any stretch, with what the model says of most of it. */
  stretch(recording, start, end) {
    const { predicted, kind, confidence } = mostOf(recording.guesses, { start, end }) ?? {};
    const label = predicted === undefined ? null : this.nameOf(predicted);
    return { recording, view: recording.key, start, end, label, predicted, kind, confidence };
  }

  /** What the user has renamed one of the model's labels to. */
  nameOf(label) {
    return this.renamed.get(label) ?? label;
  }

  /** The CSS variables that colour `label`. */
  paint(label) {
    return this.reserved.get(label) ?? this.palette[this.classes.indexOf(label) % this.palette.length] ?? NO_PAINT;
  }

  /** The label that `typed` means. Training refuses "Walk" beside "walk". */
  spelling(typed) {
    const tidy = (text) => text.normalize().replace(/[\s\p{Cc}]+/gu, " ").trim();
    const folded = (text) => tidy(text).normalize("NFKC").toUpperCase().toLowerCase();
    return this.labels.find((label) => folded(label) === folded(typed)) ?? tidy(typed);
  }

  status(bout) {
    if (!bout.mark) return bout.label === null ? "not marked" : "predicted";
    const guesses = during(bout.recording.guesses, bout).filter((guess) => guess.predicted);
    if (!guesses.length) return "marked";
    return guesses.every((guess) => this.nameOf(guess.predicted) === bout.label) ? "confirmed" : "corrected";
  }

  /** Where a stretch is, in few words. */
  place({ recording, start }) {
    const films = this.recordings.some((other) => other.film !== recording.film);
    const number = films && `#${recording.index + 1}`;
    return [number, whom(recording), clock(start)].filter(Boolean).join(" · ");
  }
}

const whom = ({ actor }) => (/^\d+$/.test(actor) ? `actor ${actor}` : actor);
const caption = (bout) => (bout.mark ? `✓ ${bout.label}` : bout.label ?? bout.kind ?? "");

function swatched(study, label, text = label) {
  const swatch = setVariables(element("span", { className: "swatch" }), study.paint(label));
  return element("span", { className: "name", title: label ?? "" }, swatch, text);
}
