// Each action has a key, and is the click of the button with its name, if there is one.

function bindKeys(editor, more) {
  const { player, study } = editor;
  const neighbour = (direction) => {
    const { recording: { bouts }, start, end } = editor.current;
    const beyond = (bout) => (direction > 0 ? bout.end > end + SLIVER : bout.start < start - SLIVER);
    editor.choose(bouts[direction > 0 ? "find" : "findLast"](beyond));
  };
  const split = (edits, bout) => {
    const time = player.frameTime;
    return edits.split(time > bout.start && time < bout.end ? bout : editor.boutAt(bout.recording, time), time);
  };
  const nextActor = () => {
    const { recordings } = study;
    editor.chooseActor(recordings[(editor.current.recording.index + 1) % recordings.length]);
  };
  const actions = {
    play: [" ", () => player.toggle()],
    again: ["p", () => editor.choose(editor.settled)],
    before: ["arrowleft", () => neighbour(-1)],
    after: ["arrowright", () => neighbour(1)],
    "step-back": [",", () => player.step(-1)],
    "step-on": [".", () => player.step(1)],
    slower: ["<", () => player.hasten(-1)],
    faster: [">", () => player.hasten(1)],
    "zoom-out": ["-", () => editor.ribbon.zoom(2)],
    "zoom-in": ["+ =", () => editor.ribbon.zoom(0.5)],
    actor: ["a", nextActor],
    whole: ["v", () => byId("follow").click()],
    "start-here": ["i", () => editor.begin()],
    "end-here": ["o", () => editor.edit((edits, bout) => edits.reshape(bout, bout.start, player.frameTime))],
    split: ["s", () => editor.edit(split)],
    merge: ["m", () => editor.edit((edits, bout) => edits.merge(bout))],
    confirm: ["c", () => editor.acceptable && editor.label(editor.current.label)],
    reset: ["delete backspace", () => editor.label(null)],
    menu: ["l", () => byId("label").focus()],
    typing: ["t", () => byId("new-label").focus()],
    undo: ["z", () => editor.edit((edits) => edits.undo())],
    redo: ["y", () => editor.edit((edits) => edits.redo())],
    help: ["?", () => byId("keys").showModal()],
    ...more,
  };
  const byKey = new Map();
  for (const [name, [keys, action]] of Object.entries(actions)) {
    if (byId(name)) byId(name).onclick = action;
    for (const key of keys === " " ? [keys] : keys.split(" ")) byKey.set(key, action);
  }

  const actionOf = (event) => {
    const key = event.key.toLowerCase();
    if (event.ctrlKey || event.metaKey) {
      return ["z", "y"].includes(key) && byKey.get(event.shiftKey ? "y" : key);
    }
    if (event.altKey || (event.target.type === "range" && key.startsWith("arrow"))) return null;
    // By the key's place, since some keyboards need Shift for digits.
    const digit = /^(?:Digit|Numpad)(\d)$/.exec(event.code)?.[1];
    if (!digit) return byKey.get(key);
    const label = study.classes[LABEL_KEYS.indexOf(event.shiftKey && key !== digit ? `⇧${digit}` : digit)];
    return label === undefined ? byKey.get(key) : () => editor.label(label);
  };
  document.onkeydown = (event) => {
    if (event.target.closest("dialog")) return;
    if (event.target.matches("[type=text], #label")) {
      if (event.key === "Escape") event.target.blur();
      return;
    }
    const action = !(event.target.matches("select") && event.key.startsWith("Arrow")) && actionOf(event);
    if (!action) return;
    event.preventDefault();
    action();
  };
}
