// Keeps the page in step with the server, whose file is the only record of the marks.

const POLL_MILLISECONDS = 700;

async function request(name, body = {}) {
  const gone = () => Promise.reject(new Error("logcov label has stopped. Start it again, and open the new address"));
  const response = await fetch(name + location.search, { method: "POST", body: JSON.stringify(body) }).catch(gone);
  if (response.status === 403) return gone();
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

const complain = (error) => tell(`${error.message}.`, true);

class Link {
  /** `onAdvice(advice)` is given the suggestions, the kinds and each label's recall. */
  constructor(editor, lists, layout, onAdvice) {
    Object.assign(this, { editor, lists, layout, onAdvice, study: editor.study, state: {}, reasons: new Map() });
    Object.assign(this, { turn: Promise.resolve(), unsent: 0, version: "" });
    window.onbeforeunload = (event) => (this.unsent ? event.preventDefault() : undefined);
  }

  /** Changes and polls take turns, so that an old answer never replaces a newer one. */
  inTurn(work) {
    this.turn = this.turn.then(work);
    return this.turn;
  }

  async poll() {
    await this.inTurn(() => request("state", { edition: this.state.edition ?? "" })
      .then((state) => this.take(state), (error) => this.say(error.message)));
    if (!this.leaving) setTimeout(() => this.poll(), POLL_MILLISECONDS);
  }

  /** The page already shows the change. If it is refused, the file's marks come back. */
  send({ remove, add }) {
    if (!remove.length && !add.length) return;
    this.unsent += 1;
    this.say("");
    this.inTurn(async () => {
      const state = await request("change", { remove, add }).catch((error) => {
        tell(`Not saved. ${error.message}.`, true);
        Object.assign(this.editor.edits, { done: [], undone: [] });
        return request("state", { edition: "" }).catch(() => ({ ...this.state, problem: error.message }));
      });
      this.unsent -= 1;
      this.take({ ...state, marks: state.marks ?? this.saved });
    });
  }

  take(state) {
    if (state.layout !== this.layout) {
      Object.assign(this, { unsent: 0, leaving: true }); // Another reload would cancel a slow one.
      location.reload();
      return;
    }
    const news = state.marks || state.doing !== this.state.doing;
    this.state = state;
    this.saved = state.marks ?? this.saved ?? [];
    if (state.reasons) this.reasons = new Map(state.reasons.map(([mark, why]) => [identity(mark), why]));
    byId("doing").textContent = state.doing;
    Object.assign(byId("progress"), { hidden: !state.doing, value: state.share });
    this.say(state.problem);
    if (this.unsent) return;
    if (state.marks) this.study.marks = state.marks;
    if (news) this.editor.refresh();
    this.version = `${state.teacher} ${state.edition}`;
    this.catchUp();
  }

  say(problem) {
    const saved = byId("saved");
    saved.textContent = problem || (this.unsent ? "Saving…" : `Marks are saved in ${saved.dataset.file}`);
    saved.classList.toggle("problem", Boolean(problem));
  }

  /** Fetch what is out of date: this actor's guesses, then the advice, then others' on show. */
  async catchUp() {
    if (this.busy) return;
    this.busy = true;
    for (;;) {
      const { version, study } = this;
      const { recording } = this.editor.current;
      const others = study.recordings.filter(({ film, index }) => film === recording.film || this.lists.holds(index));
      const stale = [recording, this.onAdvice, ...others].find((each) => (each.version ?? "") !== version);
      if (!stale) break;
      stale.version = version;
      try {
        if (stale === this.onAdvice) this.onAdvice(await request("advice"));
        else {
          const { bouts, kinds } = await request("guesses", { view: stale.index });
          study.guess(stale, bouts, kinds);
        }
        this.editor.refresh();
      } catch (error) {
        if (!this.state.problem) complain(error);
      }
    }
    this.busy = false;
  }
}
