// The review page: the editor, with its marks kept in the browser.

// Chromium silently keeps nothing for a page that touches storage, or listens to it, before the browser
// has registered the page (DOMStorageContextWrapper::IsRequestValid). Reading the cookies waits for that.
try {
  void document.cookie;
} catch {
  // A sandboxed frame has neither.
}

const data = JSON.parse(byId("data").textContent);
const study = new Study(data);

function restore() {
  try {
    const { marks = [], renamed = [] } = JSON.parse(localStorage.getItem(data.key)) ?? {};
    Object.assign(study, { marks, renamed: new Map(renamed) });
    study.classes = study.classes.map((label) => study.nameOf(label));
  } catch {
    // Storage is off. `keep` sees to that.
  }
}

const editor = new Editor(study, {
  piece: async (film) => ({ ...film, address: document.querySelectorAll(".video-address")[film.index].textContent }),
  keep() {
    try {
      localStorage.setItem(data.key, JSON.stringify({ marks: study.marks, renamed: [...study.renamed] }));
    } catch {
      window.onbeforeunload = (event) => event.preventDefault(); // A reload would lose the marks.
    }
  },
  obstacle: (bout) => obstacle(study, bout),
  allows: () => true,
  beside: () => "",
  fixed: () => null,
  shown() {
    queue.turnTo(queue.page);
    offerTables(study);
  },
  actions: { next: ["n", () => queue.advance()] },
});
const queue = new Queue(editor, data.unknown);

// The page may be open in another tab too.
window.onstorage = (event) => event.key === data.key && (restore(), editor.refresh());
restore();
study.lay();
editor.cue(study.bouts[0]);
