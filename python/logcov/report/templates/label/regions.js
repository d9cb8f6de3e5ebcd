// Drawing arenas and zones on the picture. Each kind is kept in a table beside the labels.

class Regions {
  constructor(editor) {
    Object.assign(this, { editor, drawn: { arenas: { shapes: [] }, zones: { shapes: [] } } });
    byId("drawing").onclick = () => this.toggle();
    byId("use-arenas").onclick = () => request("use_arenas").then(() => location.reload(), complain);
    byId("canvas").onclick = (event) => event.stopPropagation();
    byId("canvas").onpointerdown = (event) => this.press(event);
  }

  get region() {
    return this.editor.current.recording.film.region;
  }

  toggle() {
    const on = byId("canvas").hidden;
    byId("drawing").ariaPressed = on;
    for (const id of ["canvas", "regions"]) byId(id).hidden = !on;
    for (const id of ["rings", "editor", "lists", "products"]) byId(id).hidden = on;
    byId("follow").checked = !on;
    this.editor.camera.aim();
    if (on) this.update("regions");
  }

  update(name, body) {
    return request(name, body).then((drawn) => (this.drawn = drawn), complain).then(() => this.show());
  }

  show() {
    const { drawn } = this;
    const shapes = Object.entries(drawn).flatMap(([kind, each]) => each.shapes.map((shape) => [kind, ...shape]));
    byId("canvas").replaceChildren(...shapes.map(([kind, name, shape]) => this.outline(kind, name, bounds(shape))));
    refill(byId("shapes"), shapes.map(([kind, name]) => element("li", { className: "row kind" },
      element("span", { className: "name grows" }, name),
      element("span", { className: "note" }, kind.slice(0, -1)),
      element("button", {
        className: "plain",
        ariaLabel: `Remove ${name}`,
        onclick: () => this.update("draw", { kind, name, box: null }),
      }, "✕"))));
    const files = Object.values(drawn).filter((each) => each.shapes.length).map(({ file }) => file);
    byId("shapes-saved").textContent = files.length ? `Saved in ${files.join(" and ")}.` : "";
    byId("use-arenas").disabled = !drawn.arenas.shapes.length;
  }

  outline(kind, name, box) {
    return placeIn(element("div", { className: `region ${kind}` }, element("span", {}, name)), box, this.region);
  }

  press(press) {
    const kind = document.querySelector("[name=shape]:checked").value;
    const { region } = this;
    const point = (event) => pointerIn(byId("canvas"), event).map((share, i) => Math.round(region[i] + share * region[i + 2]));
    const boxTo = (event) => bounds([point(press), point(event)]);
    const draft = this.outline(kind, "", [0, 0, 0, 0]);
    drag(press, (event) => byId("canvas").append(placeIn(draft, boxTo(event), region)), async (event, moved) => {
      const name = moved && await ask(`Name this ${kind.slice(0, -1)}.`, this.drawn[kind].shapes.length + 1);
      draft.remove();
      if (name) this.update("draw", { kind, name, box: boxTo(event) });
    });
  }
}

/** The box around a list of corners. A box is returned as it is. */
function bounds(shape) {
  if (!Array.isArray(shape[0])) return shape;
  const [xs, ys] = [0, 1].map((axis) => shape.map((corner) => corner[axis]));
  const [x, y] = [Math.min(...xs), Math.min(...ys)];
  return [x, y, Math.max(...xs) - x, Math.max(...ys) - y];
}
