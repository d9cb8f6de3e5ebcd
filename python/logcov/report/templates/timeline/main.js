// Joins the parts: one current bout, which clicks, keys and the playhead move.

const review = new Review(JSON.parse(byId("data").textContent));
const player = new Player(byId("video"), document.querySelectorAll(".video-address"), follow);
const ribbon = new Ribbon(review, choose);
const totals = new Totals(review, choose);
const queue = new Queue(review, choose);
const editor = new Editor(review, relabel);
let current = null;

function select(bout) {
  if (bout.recording !== current?.recording) totals.show(bout.recording);
  current = bout;
  byId("recording").selectedIndex = bout.recording.index;
  for (const part of [ribbon, queue, editor]) part.show(bout);
}

function movePlayhead(time) {
  ribbon.moveTo(time);
  totals.moveTo(time);
}

function cue(bout) {
  select(bout);
  movePlayhead(bout.start);
  player.cue(bout);
}

function choose(bout) {
  if (!bout) return;
  cue(bout);
  player.holdTo(bout);
  player.play();
}

function follow(time, free) {
  movePlayhead(time);
  if (!free || (time >= current.start && time < current.end)) return;
  const { bouts } = current.recording;
  select(bouts.find((bout) => time < bout.end) ?? bouts.at(-1));
}

function relabel(label) {
  review.relabel(current, label);
  totals.show(current.recording);
  offerTables(review);
  select(current);
}

const KEYS = {
  arrowleft: () => choose(current.recording.bouts[current.index - 1]),
  arrowright: () => choose(current.recording.bouts[current.index + 1]),
  p: () => choose(current),
  c: () => relabel(current.label),
  l: () => byId("label").focus(),
  n: () => queue.advance(),
};

document.onkeydown = (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.toLowerCase();
  if (event.target.matches("[type=text], select")) {
    if (key === "escape") byId("confirm").focus();
  } else if (key in KEYS && !(event.target.type === "range" && key.startsWith("arrow"))) {
    event.preventDefault();
    KEYS[key]();
  }
};

// The bout must not change under the hand of someone who is labelling it.
byId("editor").addEventListener("focusin", () => player.video.paused || player.holdTo(current));

const picker = byId("recording");
for (const { index, name, crop, actor } of review.recordings) {
  picker.append(new Option([`#${index + 1}`, name, crop && `[${crop}]`, actor].filter(Boolean).join(" ")));
}
picker.onchange = () => cue(review.recordings[picker.selectedIndex].bouts[0]);

offerTables(review);
cue(review.bouts[0]);
