// The model's bouts in every recording, a page at a time: the unknown, and then the least certain.

const PAGE_LENGTH = 8;

/** What has become of a guess: its first part that is not yet reviewed, or else its mark. */
function outcome(guess) {
  const { bouts } = guess.recording;
  return during(bouts, guess).find((bout) => !bout.mark) ?? mostOf(bouts, guess) ?? guess;
}

class Queue {
  constructor(editor, unknown) {
    const { study } = editor;
    Object.assign(this, { editor, study, page: 0, filter: byId("filter") });
    const rank = (guess) => guess.confidence - 2 * (guess.predicted === unknown);
    this.ranked = study.recordings.flatMap(({ guesses }) => guesses).sort((a, b) => rank(a) - rank(b));
    // The filter goes by the model's label, so that a correction does not shift the list.
    const predicted = new Set(this.ranked.map((guess) => guess.predicted));
    const labels = study.labels.filter((label) => predicted.has(label));
    this.filter.append(new Option("All labels", ""), ...labels.map((label) => new Option(label, label)));
    this.filter.onchange = () => this.turnTo(0);
    byId("page-back").onclick = () => this.turnTo(this.page - 1);
    byId("page-on").onclick = () => this.turnTo(this.page + 1);
  }

  get listed() {
    const label = this.filter.value;
    return label ? this.ranked.filter((guess) => guess.predicted === label) : this.ranked;
  }

  /** Play the first bout that is not yet reviewed, after the last one played from this list. */
  advance() {
    const { listed } = this;
    const after = listed.indexOf(this.played);
    const waiting = (guess) => !outcome(guess).mark;
    const next = listed.slice(after + 1).find(waiting) ?? listed.find(waiting);
    if (!next) return;
    this.page = Math.floor(listed.indexOf(next) / PAGE_LENGTH);
    this.play(next);
  }

  play(guess) {
    this.played = guess;
    this.editor.choose(outcome(guess));
  }

  turnTo(page) {
    const { listed } = this;
    const pages = Math.ceil(listed.length / PAGE_LENGTH);
    this.page = clamp(page, 0, pages - 1);
    const shown = listed.slice(this.page * PAGE_LENGTH, (this.page + 1) * PAGE_LENGTH);
    refill(byId("queue"), shown.map((guess) => (
      listedStretch(this.editor, { ...outcome(guess), confidence: guess.confidence }, () => this.play(guess)))));
    const reviewed = listed.filter((guess) => outcome(guess).mark).length;
    byId("queue-place").textContent =
      `${reviewed} of ${listed.length} reviewed · page ${this.page + 1} of ${pages}`;
  }
}
