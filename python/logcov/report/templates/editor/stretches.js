// Stretches of time, and changes to the user's marks.
//
// A mark is {view, start, end, label}, where `view` is the key of a recording's actor. A change is
// {remove, add}, two lists of marks. It says what it expects to find, so it never undoes by
// accident what was done elsewhere.

const INSTANT = 1e-4; // Seconds: more than the rounding of a time, and less than any frame.
const SLIVER = 2e-3; // Tables round their times to milliseconds.

const shared = (a, b) => Math.min(a.end, b.end) - Math.max(a.start, b.start);
const overlap = (a, b) => shared(a, b) > SLIVER;
const identity = ({ view, start, end, label }) => JSON.stringify([view, start, end, label]);
const exact = (time) => Number(time.toFixed(6));

/** The number of items at the head of a sorted list that pass `test`. */
function leading(items, test) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (test(items[middle])) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Those of some sorted stretches that overlap `span`. */
function during(stretches, span) {
  const first = leading(stretches, (each) => each.end <= span.start + SLIVER);
  return stretches.slice(first, leading(stretches, (each) => each.start < span.end - SLIVER));
}

/** The one of some sorted stretches that covers most of `span`. */
function mostOf(stretches, span) {
  const larger = (best, each) => (best && shared(best, span) >= shared(each, span) ? best : each);
  return during(stretches, span).reduce(larger, undefined);
}

/** The change that clears `span`, and gives it `label` unless that is null. */
function painting(marks, { view, start, end }, label) {
  [start, end] = [exact(start), exact(end)];
  const remove = marks.filter((mark) => mark.view === view && overlap(mark, { start, end }));
  const rest = remove.flatMap((mark) => [{ ...mark, end: start }, { ...mark, start: end }]);
  const add = [...(label === null ? [] : [{ view, start, end, label }]), ...rest];
  return { remove, add: add.filter((mark) => mark.end - mark.start > SLIVER) };
}

/** The change that gives `mark` other times. A mark that touched it goes on touching it. */
function reshaping(marks, mark, span) {
  const [start, end] = [exact(span.start), exact(span.end)];
  const others = marks.filter((each) => each !== mark && each.view === mark.view);
  const change = painting(others, { ...mark, start, end }, mark.label);
  change.remove.unshift(mark);
  for (const other of others) {
    const follows = start > mark.start && Math.abs(other.end - mark.start) < SLIVER ? { end: start }
      : end < mark.end && Math.abs(other.start - mark.end) < SLIVER ? { start: end } : null;
    if (!follows) continue;
    change.remove.push(other);
    change.add.push({ ...other, ...follows });
  }
  return change;
}

/** The marks after `change`, or null if they are not those that it was meant for. */
function changed(marks, { remove, add }) {
  const gone = new Set(remove.map(identity));
  const kept = marks.filter((mark) => !gone.has(identity(mark)));
  const places = new Set(remove.map((mark) => identity({ ...mark, label: "" })));
  const collides = (mark) => !places.has(identity({ ...mark, label: "" }))
    && kept.some((other) => other.view === mark.view && overlap(mark, other));
  return marks.length - kept.length < gone.size || add.some(collides) ? null : [...kept, ...add];
}
