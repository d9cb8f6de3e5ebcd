// The page of `logcov label`: the editor, with its marks kept by the server, which learns from them.

// Judgements. With fewer marks than this, one mistake moves a recall by over 20 points.
const ENOUGH_MARKS = 5;
const GOOD_RECALL = 0.9;

const data = JSON.parse(byId("data").textContent);
const study = new Study(data);
let recall = new Map();

const marksOf = (label) => study.marks.filter((mark) => mark.label === label && !link.reasons.has(identity(mark))).length;
const wanting = (label) => (recall.get(label) ?? 0) < GOOD_RECALL
  || (marksOf(label) < ENOUGH_MARKS && !study.taught.includes(label));

function recallOf(label) {
  const share = recall.get(label) ?? null;
  const title = "The share of its marks that the model names rightly when it has not seen them";
  const bar = element("span", { className: "recall", title }, share === null ? "–" : percent(share));
  return setVariables(bar, { share: offset(share ?? 0), fill: wanting(label) ? "#f3d58c" : "#a5dcb4" });
}

function guidance() {
  if (link.state.tracking) return "Marking can start once the actors have been found.";
  if (!study.classes.length) return "Press N for a stretch to watch, or drag along the ribbon. Then type its label.";
  if (!link.state.teacher) return "The model starts to guess once some video has been read.";
  if (study.classes.filter((label) => recall.has(label)).length < 2) return "Mark a second action, and the model starts to guess.";
  const needy = study.classes.filter((label) => recall.has(label) && wanting(label));
  return `The bars show held-out recall. ${needy.length ? `Mark more of: ${needy.join(", ")}.`
    : "Every label is doing well. Stop when the suggestions no longer surprise you."}`;
}

async function save(name, doing) {
  const say = (textContent, problem) => Object.assign(byId("product"), { textContent, className: problem ? "note problem" : "note" });
  say(doing);
  await link.turn;
  await request(name).then(say, (error) => say(`${error.message}.`, true));
}

const editor = new Editor(study, {
  piece: (film, number, coarse) => request("piece", { film: film.index, number, coarse }),
  keep: (change) => link.send(change),
  obstacle: (bout) => bout.mark && link.reasons.get(identity(bout.mark)),
  allows: (label) => !study.reserved.has(label),
  beside: recallOf,
  fixed: (label) => study.taught.includes(label) && `${label} is a label of the given model, so it keeps its name.`,
  shown({ recording, start }) {
    lists.show();
    byId("guidance").textContent = guidance();
    sessionStorage.place = JSON.stringify([recording.key, start]);
    link.catchUp();
  },
  actions: { next: ["n", () => lists.advance()], find: ["f", () => lists.find().catch(complain)] },
});
const lists = new Lists(editor);
const link = new Link(editor, lists, data.layout, (advice) => {
  recall = new Map(advice.recall);
  Object.assign(lists, { next: advice.suggestions, kinds: advice.kinds });
  lists.prepare();
});
new Regions(editor);
byId("save-model").onclick = () => save("save_model", "Training on every mark…");
byId("save-timeline").onclick = () => save("save_timeline", "Saving…");

// A reload comes back to the same place.
const [key, time] = JSON.parse(sessionStorage.place ?? "[]");
const resumed = study.recordings.find((recording) => recording.key === key);
editor.chooseActor(resumed ?? study.recordings[0], resumed ? time : 0);
link.poll();
