// The bouts and the user's corrections, which the browser keeps across reloads.

class Review {
  constructor({ key, recordings, classes, reserved, palette, blank }) {
    Object.assign(this, { key, recordings, palette, blank });
    this.classes = new Set(classes);
    this.reserved = new Map(reserved);
    for (const recording of recordings) {
      recording.bouts = recording.bouts.map(([start, end, label, confidence], index) => (
        { recording, index, start, end, confidence, predicted: label, label, reviewed: false }));
      recording.start = recording.bouts[0].start;
      recording.duration = recording.bouts.at(-1).end - recording.start;
    }
    this.bouts = recordings.flatMap((recording) => recording.bouts);
    this.restore();
  }

  restore() {
    for (const [index, label] of this.stored()) this.assign(this.bouts[index], label);
  }

  get labels() {
    return [...this.classes, ...this.reserved.keys()];
  }

  /** The CSS variables that colour `label`. */
  paint(label) {
    return this.reserved.get(label)
      ?? this.palette[[...this.classes].indexOf(label) % this.palette.length];
  }

  /** The label that `typed` means. Training refuses "Walk" beside "walk". */
  spelling(typed) {
    const tidy = (text) => text.normalize().replace(/[\s\p{Cc}]+/gu, " ").trim();
    const folded = (text) => tidy(text).toUpperCase().toLowerCase();
    return this.labels.find((label) => folded(label) === folded(typed)) ?? tidy(typed);
  }

  /** Give `bout` a label, or with null return it to the model's. */
  relabel(bout, label) {
    if (!this.unsaved) this.restore(); // The page may be open in another tab too.
    this.assign(bout, label);
    const edits = this.bouts.flatMap((each, index) => (each.reviewed ? [[index, each.label]] : []));
    try {
      localStorage.setItem(this.key, JSON.stringify(edits));
    } catch {
      // Storage is off, so a reload would lose the corrections.
      this.unsaved = true;
      window.onbeforeunload = (event) => event.preventDefault();
    }
  }

  assign(bout, label) {
    bout.reviewed = label !== null;
    bout.label = label ?? bout.predicted;
    if (!this.reserved.has(bout.label)) this.classes.add(bout.label);
  }

  stored() {
    try {
      return JSON.parse(localStorage.getItem(this.key)) ?? [];
    } catch {
      return [];
    }
  }
}

function status(bout) {
  if (!bout.reviewed) return "predicted";
  return bout.label === bout.predicted ? "confirmed" : "corrected";
}

const ticked = (bout) => (bout.reviewed ? `✓ ${bout.label}` : bout.label);
const stretch = (bout) => `${clock(bout.start)} – ${clock(bout.end)}`;

function swatched(review, label, text = label) {
  const swatch = setVariables(element("span", { className: "swatch" }), review.paint(label));
  return element("span", { className: "name", title: label }, swatch, text);
}
