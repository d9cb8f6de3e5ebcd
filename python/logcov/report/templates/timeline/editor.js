// The label of the current bout.

class Editor {
  /** `relabel(label)` gives the current bout a label, or with null the model's again. */
  constructor(review, relabel) {
    this.review = review;
    const [choice, typed] = [byId("label"), byId("new-label")];
    choice.onchange = byId("confirm").onclick = () => relabel(choice.value);
    byId("reset").onclick = () => relabel(null);
    byId("naming").onsubmit = (event) => {
      event.preventDefault();
      const label = review.spelling(typed.value);
      typed.value = "";
      if (!label) return;
      relabel(label);
      byId("confirm").focus();
    };
  }

  show(bout) {
    byId("bout-title").textContent = `Bout ${stretch(bout)}`;
    const facts = [`The model says ${bout.predicted}, with ${percent(bout.confidence)} confidence.`];
    if (bout.reviewed) facts.push(`You ${status(bout)} it.`);
    const reason = obstacle(this.review, bout);
    if (reason) facts.push(`It cannot be an example: ${reason}.`);
    byId("bout-facts").textContent = facts.join(" ");

    const choice = byId("label");
    const { labels } = this.review;
    if (choice.length !== labels.length) {
      choice.replaceChildren(...labels.map((label) => new Option(label, label)));
    }
    choice.value = bout.label;
  }
}
