// Plays a film, which comes in pieces of `film.seconds` or, if that is null, in one.
//
// A piece has the true time of each frame in `times`, and its millisecond in the copy in `stamps`.
// Every seek goes through the two, so the frame on show is always the one that logcov means.

const SPEEDS = [0.25, 0.5, 1, 2, 4, 8];
const COARSE_SPEED = 4;
const MOST_AHEAD = 3; // Browsers make six requests at once, and marks must not wait behind video.
const PIECES_KEPT = 12;

class Player {
  /** `fetchPiece(film, number, coarse)` gives a piece. `onTime(seconds, free)` follows the playhead. */
  constructor(fetchPiece, onTime) {
    Object.assign(this, { fetchPiece, onTime, pieces: new Map(), playing: false, time: 0, bout: null });
    byId("speed").append(...SPEEDS.map((speed) => new Option(`${speed}×`, speed, false, speed === 1)));
    byId("speed").onchange = () => this.hasten(0);
    byId("position").oninput = (event) => this.seek(event.target.valueAsNumber);
  }

  get speed() {
    return SPEEDS[byId("speed").selectedIndex];
  }

  hasten(steps) {
    byId("speed").selectedIndex = clamp(byId("speed").selectedIndex + steps, 0, SPEEDS.length - 1);
    if (this.piece) this.piece.video.playbackRate = this.speed;
  }

  /** Stop playing at the end of `bout`. From there, playing goes on freely. */
  holdTo(bout) {
    this.bout = bout;
  }

  toggle() {
    if (this.playing) this.pause();
    else this.play();
  }

  play() {
    this.playing = true;
    byId("play").textContent = "Pause";
    this.go(this.time, false);
  }

  pause() {
    this.playing = false;
    byId("play").textContent = "Play";
    this.piece?.video.pause();
    // The video may have run on a little since it was last looked at, or may be a coarse piece.
    return this.go(this.time, false);
  }

  /** Show the frame at `time`, and give the time at which that frame begins. */
  seek(time, free = true) {
    this.bout = null;
    return this.go(time, free);
  }

  async step(direction) {
    if (this.playing) await this.pause();
    if (this.sought) return;
    const from = this.frameTime;
    if (direction < 0) await this.seek(await this.seek(from - INSTANT, false), false);
    // One frame can outlast several pieces.
    else while (await this.seek(this.piece.times[this.frame + 1], false) === from) {
      if (this.time >= this.film.end - 2 * INSTANT || this.sought) break;
    }
  }

  get frameTime() {
    return this.sought ? this.time : this.piece.times[this.frame];
  }

  async go(time, free) {
    const { film } = this;
    time = this.time = clamp(time, film.start, film.end - INSTANT);
    const sought = this.sought = {};
    this.piece?.video.pause();
    this.onTime(time, free);
    byId("screen").classList.add("waiting");
    const number = this.numberAt(film, time);
    const piece = await this.load(film, number).catch((error) => {
      if (this.sought === sought) tell(`The video cannot be played. ${error.message}`, true);
    });
    if (this.sought !== sought || !piece) return time;
    const { times, stamps, video } = piece;
    const frame = clamp(leading(times, (each) => each <= time + 1e-6) - 1, 0, times.length - 2);
    const into = 1000 * (time - Math.max(times[frame], piece.start));
    const stamp = stamps[frame] + clamp(into, 0.5, stamps[frame + 1] - stamps[frame] - 0.5);
    // A piece that is played from its start needs no seek, which would be seen as a jolt.
    if (!(this.playing && stamp < 1 && video.currentTime < 0.001)) video.currentTime = stamp / 1000;
    this.piece?.video.removeAttribute("id");
    video.id = "video";
    Object.assign(this, { piece, frame, sought: null });
    byId("screen").classList.remove("waiting");
    this.onTime(time, false);
    if (this.playing) this.roll();
    const ahead = this.playing ? Math.min(MOST_AHEAD, 1 + this.speed) : 1;
    const end = Math.min(piece.end + ahead * this.secondsOf(film), this.bout?.end ?? Infinity);
    this.prepare(film, piece.end, end);
    return times[frame];
  }

  roll() {
    const { video } = this.piece;
    video.playbackRate = this.speed;
    video.play().catch(() => {}); // A newer choice interrupts this one, and `onerror` reports failures.
    video.ontimeupdate = () => this.follow(); // A tab in the background gets no animation frames.
    cancelAnimationFrame(this.request);
    const everyFrame = () => {
      this.follow();
      if (this.playing) this.request = requestAnimationFrame(everyFrame);
    };
    this.request = requestAnimationFrame(everyFrame);
  }

  follow() {
    if (!this.playing || this.sought) return;
    const { times, stamps, video, start, end } = this.piece;
    if (video.seeking || video.readyState === video.HAVE_NOTHING) return;
    const stamp = 1000 * video.currentTime;
    const over = video.ended || stamp >= stamps.at(-1);
    const frame = this.frame = clamp(leading(stamps, (each) => each <= stamp) - 1, 0, times.length - 2);
    const time = Math.max(times[frame], start) + (stamp - stamps[frame]) / 1000;
    this.time = over ? end : Math.min(time, times[frame + 1] - INSTANT);
    const last = Math.min(this.bout?.end ?? Infinity, this.film.end);
    if (this.time >= last - 1e-6) {
      Object.assign(this, { time: last - SLIVER / 2, bout: null });
      this.pause();
    } else if (over) this.go(end, !this.bout);
    else this.onTime(this.time, !this.bout);
  }

  /** Coarse pieces lack frames, so they are only raced through, and never shown at rest. */
  secondsOf(film) {
    return (this.playing && this.speed >= COARSE_SPEED && film.coarseSeconds) || film.seconds;
  }

  numberAt(film, time) {
    return film.seconds ? Math.floor((time + 1e-6) / this.secondsOf(film)) : 0;
  }

  /** Fetch the first pieces of a stretch before they are needed. */
  prepare(film, start, end) {
    const first = this.numberAt(film, start);
    const last = Math.min(this.numberAt(film, Math.min(end, film.end) - INSTANT), first + MOST_AHEAD - 1);
    for (let number = first; number <= last; number++) this.load(film, number).catch(() => {});
  }

  load(film, number) {
    const coarse = this.secondsOf(film) !== film.seconds;
    const key = `${film.index} ${number} ${coarse}`;
    const coming = this.pieces.get(key) ?? this.fetchPiece(film, number, coarse).then(withVideo, (error) => {
      this.pieces.delete(key);
      throw error;
    });
    this.pieces.delete(key);
    this.pieces.set(key, coming);
    for (const [old, stale] of [...this.pieces].slice(0, -PIECES_KEPT)) {
      this.pieces.delete(old);
      stale.then(({ video }) => (video.remove(), URL.revokeObjectURL(video.src)), () => {});
    }
    return coming;
  }
}

function withVideo(piece) {
  const video = element("video", { muted: true, playsInline: true, preload: "auto", src: seekable(piece.address) });
  video.onerror = () => (byId("video-problem").hidden = false);
  byId("films").append(video);
  return { ...piece, video };
}

/** Browsers limit the length of a data address, and seek badly in one. A blob has neither fault. */
function seekable(address) {
  if (!address.startsWith("data:")) return address;
  const text = atob(address.slice(address.indexOf(",") + 1));
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return URL.createObjectURL(new Blob([bytes], { type: "video/webm" }));
}
