// What can be done to marks, and undone. Each edit returns the stretch to select afterwards.

class Edits {
  /** `keep(change)` stores a change that has been made. */
  constructor(study, keep) {
    Object.assign(this, { study, keep, done: [], undone: [] });
  }

  /** Mark a stretch, or with null clear it. */
  label(bout, label) {
    const { marks } = this.study;
    const relabelled = bout.mark && { remove: [bout.mark], add: label === null ? [] : [{ ...bout.mark, label }] };
    if (bout.mark?.label !== label) this.make(relabelled ?? painting(marks, bout, label), bout);
    return bout;
  }

  /** A guess stays a guess: only the selection changes, until the user labels it. */
  reshape(bout, start, end) {
    if (end - start <= SLIVER) return bout;
    if (bout.mark) this.make(reshaping(this.study.marks, bout.mark, { start, end }), bout);
    return { recording: bout.recording, start, end, label: bout.label };
  }

  merge(bout) {
    const next = bout.recording.bouts.find((other) => other.end > bout.end + SLIVER);
    return next ? this.reshape(bout, bout.start, next.end) : bout;
  }

  split(bout, time) {
    const { mark, recording } = bout;
    if (Math.min(time - bout.start, bout.end - time) <= SLIVER) {
      tell("Put the playhead inside the bout, and then split it.");
      return bout;
    }
    const halves = [{ ...mark, end: exact(time) }, { ...mark, start: exact(time) }];
    this.make(mark ? { remove: [mark], add: halves } : { cuts: [recording.cuts, [...recording.cuts, time]] }, bout);
    return { recording, start: time, end: bout.end };
  }

  /** Rename a label everywhere. Renaming it to another label merges the two. */
  rename(old, label, bout) {
    const { marks, classes, taught, renamed } = this.study;
    const remove = marks.filter((mark) => mark.label === old);
    const guessed = taught.filter((each) => this.study.nameOf(each) === old);
    const others = classes.includes(label) ? classes.filter((each) => each !== old) : classes;
    this.make({
      remove,
      add: remove.map((mark) => ({ ...mark, label })),
      classes: [classes, others.map((each) => (each === old ? label : each))],
      renamed: [renamed, new Map([...renamed, ...guessed.map((each) => [each, label])])],
    }, bout);
    return bout;
  }

  undo() {
    return this.reverse(this.done, this.undone);
  }

  redo() {
    return this.reverse(this.undone, this.done);
  }

  reverse(from, to) {
    if (!from.length) return undefined;
    const { remove, add, bout, ...pairs } = from.pop();
    const change = { remove: add, add: remove, bout };
    for (const [name, [before, after]] of Object.entries(pairs)) change[name] = [after, before];
    if (this.apply(change)) to.push(change);
    return { ...bout, ...change.add.find((mark) => mark.view === bout.view && overlap(mark, bout)) };
  }

  /** Beside its marks, a change may have `cuts`, `classes` and `renamed`, each before and after. */
  make(parts, bout) {
    const change = { remove: [], add: [], ...parts, bout };
    if (!(change.remove.length || change.add.length || change.cuts || change.classes)) return;
    if (!this.apply(change)) return;
    this.done.push(change);
    this.undone = [];
  }

  apply(change) {
    const { study } = this;
    const marks = changed(study.marks, change);
    if (!marks) {
      tell("Those marks have been changed elsewhere, so nothing was done.", true);
      return false;
    }
    study.marks = marks;
    if (change.cuts) change.bout.recording.cuts = change.cuts[1];
    if (change.classes) Object.assign(study, { classes: change.classes[1], renamed: change.renamed[1] });
    this.keep(change);
    return true;
  }
}
