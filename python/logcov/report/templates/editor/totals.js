// A row for each label: its lane over the whole recording, and its totals.

const totalTime = (bouts) => bouts.reduce((sum, bout) => sum + bout.end - bout.start, 0);

class Totals {
  constructor(editor) {
    Object.assign(this, { editor, study: editor.study });
  }

  show(recording) {
    this.recording = recording;
    const all = this.study.bouts;
    const used = new Set(all.map((bout) => bout.label));
    const labels = this.study.labels.filter((label) => used.has(label));
    refill(byId("totals").tBodies[0], labels.map((label) => this.row(label, all)));
    byId("totals").parentNode.hidden = !labels.length;
  }

  moveTo(time) {
    this.now = time;
    const { start, end } = this.recording;
    setVariables(byId("totals"), { now: offset(Math.min(1, (time - start) / (end - start))) });
  }

  row(label, all) {
    const { study, recording, editor } = this;
    const duration = recording.end - recording.start;
    const labelled = (bout) => bout.label === label;
    const bouts = recording.bouts.filter(labelled);
    // A correction can join two neighbours into one bout.
    const count = bouts.filter((bout) => recording.bouts[bout.index - 1]?.label !== label).length;
    const figures = [clock(totalTime(bouts)), percent(totalTime(bouts) / duration), count];
    if (byId("all-recordings")) figures.push(clock(totalTime(all.filter(labelled))));
    const next = element("button", {
      ariaLabel: `${label}: play its next bout`,
      disabled: !bouts.length,
      onclick: () => editor.choose(bouts.find((bout) => bout.start > this.now) ?? bouts[0]),
    }, swatched(study, label));
    const strip = lane(study, bouts, recording);
    strip.onclick = (event) => {
      const time = recording.start + duration * pointerIn(strip, event)[0];
      const gap = (bout) => Math.max(bout.start - time, time - bout.end);
      if (bouts.length) editor.choose(bouts.reduce((a, b) => (gap(b) < gap(a) ? b : a)));
    };
    return element("tr", {},
      element("th", { scope: "row" }, next),
      element("td", { className: "wide" }, strip),
      ...figures.map((figure) => element("td", {}, figure)));
  }
}
