// The selected stretch, and the labels that it can be given.

const LABEL_KEYS = [..."1234567890"].concat([..."1234567890"].map((digit) => `⇧${digit}`));

class Labels {
  constructor(editor) {
    Object.assign(this, { editor, study: editor.study });
    byId("label").onchange = (event) => editor.label(event.target.value);
    byId("naming").onsubmit = (event) => {
      event.preventDefault();
      const label = this.study.spelling(byId("new-label").value);
      byId("new-label").value = "";
      if (label) editor.label(label);
      document.activeElement.blur();
    };
  }

  show(bout) {
    const { study, editor } = this;
    byId("bout-title").textContent = `${bout.index === undefined ? "Selection" : "Bout"} ${stretch(bout)}`;
    const facts = [];
    if (bout.mark) facts.push(`You marked it ${bout.label}.`);
    if (bout.predicted) {
      facts.push(`The model says ${study.nameOf(bout.predicted)}, with ${percent(bout.confidence)} confidence.`);
    } else if (!bout.mark) facts.push(`${bout.kind ? `It is of ${bout.kind}. ` : ""}Give it a label to mark it.`);
    const reason = editor.page.obstacle(bout);
    if (reason) facts.push(`It cannot be an example: ${reason}.`);
    byId("bout-facts").textContent = facts.join(" ");
    byId("confirm").disabled = !editor.acceptable;

    const labels = study.labels.filter((label) => editor.page.allows(label));
    const listed = JSON.stringify(labels);
    if (listed !== this.listed) byId("label").replaceChildren(...labels.map((label) => new Option(label, label)));
    this.listed = listed;
    byId("label").value = bout.label;
    byId("label").disabled = !labels.length;
    refill(byId("labels"), study.classes.map((label, place) => this.row(label, LABEL_KEYS[place])));
  }

  row(label, key) {
    const { study, editor } = this;
    const count = study.marks.filter((mark) => mark.label === label).length;
    const name = swatched(study, label);
    name.classList.add("grows");
    return element("li", { className: "row" },
      element("button", { className: "plain grows", title: `Mark the selection ${label}`, onclick: () => editor.label(label) },
        key ? element("kbd", {}, key) : "", name,
        element("span", { className: "note" }, counted(count, "mark")), editor.page.beside(label)),
      element("button", { className: "plain", title: "Rename or merge", ariaLabel: `Rename ${label}`, onclick: () => this.rename(label) }, "✎"));
  }

  async rename(old) {
    const { study, editor } = this;
    const refusal = editor.page.fixed(old);
    if (refusal) return tell(refusal, true);
    const typed = await ask(`Rename “${old}”. The name of another label merges the two.`, old);
    if (!typed || typed === old) return undefined;
    // A label may be given another spelling of itself.
    const label = study.spelling(typed) === old ? typed : study.spelling(typed);
    if (study.reserved.has(label)) return tell(`${label} is reserved. Choose another name.`, true);
    return editor.edit((edits, bout) => edits.rename(old, label, bout));
  }
}

/** A line in a list of stretches to look at. */
function listedStretch({ study, current }, bout, onclick) {
  const name = swatched(study, bout.label, caption(bout) || "not marked");
  name.classList.add("grows", bout.mark ? "marked" : "guessed");
  const ariaCurrent = bout.recording === current.recording && overlap(bout, current);
  return element("li", {}, element("button", { className: "plain", ariaCurrent, onclick },
    name,
    element("span", { className: "note", title: bout.recording.name }, study.place(bout)),
    element("span", { className: "certainty" }, bout.predicted ? percent(bout.confidence) : "")));
}
