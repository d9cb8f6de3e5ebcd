// Small helpers. Users' text enters the page only through `element`, as text nodes.

const byId = (id) => document.getElementById(id);

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function setVariables(target, variables) {
  for (const [name, value] of Object.entries(variables)) target.style.setProperty(`--${name}`, value);
  return target;
}

// A click is lost if its button is replaced between the press and the release, so a refill waits.
let pressedOn = null;
const putOff = new Map();
addEventListener("pointerdown", (event) => (pressedOn = event.button ? null : event.target), true);
for (const release of ["pointerup", "pointercancel"]) {
  addEventListener(release, () => {
    pressedOn = null;
    setTimeout(() => putOff.forEach((children, container) => refill(container, children)));
  }, true);
}

/** Replace the children of `container`, and keep the keyboard's focus in it if it was there. */
function refill(container, children) {
  if (container.contains(pressedOn)) {
    putOff.set(container, children);
    return;
  }
  putOff.delete(container);
  const place = [...container.querySelectorAll("button")].indexOf(document.activeElement);
  container.replaceChildren(...children);
  if (place < 0) return;
  const buttons = container.querySelectorAll("button");
  const heir = container.querySelector("[aria-current=true]") ?? buttons[place] ?? buttons[0];
  heir?.focus({ preventScroll: true });
}

/** Seconds as m:ss.t or h:mm:ss.t. */
function clock(seconds) {
  const tenths = Math.round(seconds * 10);
  const [hours, minutes] = [Math.floor(tenths / 36000), Math.floor(tenths / 600) % 60];
  const rest = ((tenths % 600) / 10).toFixed(1).padStart(4, "0");
  return hours ? `${hours}:${String(minutes).padStart(2, "0")}:${rest}` : `${minutes}:${rest}`;
}

const percent = (share) => `${Math.round(100 * share)}%`;
const offset = (share) => `${100 * share}%`;

const stretch = ({ start, end }) => `${clock(start)} – ${clock(end)}`;
const clamp = (value, least, most) => Math.max(least, Math.min(value, most));
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** Show a message until the next one. A `problem` stands out. */
function tell(message, problem = false) {
  Object.assign(byId("message"), { textContent: message, className: problem ? "problem" : "" });
}

/** Ask for a line of text. The answer is null if the user gives none. */
function ask(question, answer = "") {
  const dialog = byId("question");
  byId("asked").textContent = question;
  byId("answer").value = answer;
  dialog.returnValue = "";
  dialog.showModal();
  byId("answer").select();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve((dialog.returnValue === "yes" && byId("answer").value.trim()) || null);
  });
}

/** Follow the drag that `press` may begin. A press that barely moves stays a click. */
function drag(press, move, drop) {
  const target = press.currentTarget;
  const over = new AbortController();
  let moved = false;
  addEventListener("pointermove", (event) => {
    moved ||= Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY) > 3;
    if (!moved) return;
    target.setPointerCapture(press.pointerId);
    move(event);
  }, over);
  addEventListener("pointercancel", () => over.abort(), over);
  addEventListener("pointerup", (event) => {
    over.abort();
    drop(event, moved);
  }, over);
}

/** How far across and down `target` the pointer is, from 0 to 1. */
function pointerIn(target, event) {
  const { x, y, width, height } = target.getBoundingClientRect();
  return [clamp((event.clientX - x) / width, 0, 1), clamp((event.clientY - y) / height, 0, 1)];
}
