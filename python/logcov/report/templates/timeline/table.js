// The table that `logcov train` and `logcov add` read.

const COLUMNS = ["video", "label", "start", "end", "crop", "fps", "actor", "tracks", "status", "left_out"];

/** Why `bout` must not be learnt, or null. */
function obstacle(study, bout) {
  if (bout.recording.path === null) return "its recording is not a file";
  if (study.reserved.has(bout.label)) return "its label is not a class";
  const stray = bout.predicted === data.still && data.moving.some((label) => study.nameOf(label) === bout.label);
  if (stray || data.blank.includes(bout.predicted)) return "it has no motion to learn from";
  if (bout.end - bout.start < bout.recording.shortest) return "it is too short to describe";
  const disputed = ([start, end, label]) => label !== bout.label && shared(bout, { start, end }) > data.slack;
  if (!bout.mark && bout.recording.taught.some(disputed)) {
    return "the model was taught another label here, which only you may replace";
  }
  return null;
}

/** A quoted cell that no spreadsheet runs as a formula. The rule is that of `text.protect`. */
function cell(value) {
  const text = String(value ?? "");
  const inert = /^(['\s]*[=+\-@]|'*[\t\r])/.test(text) ? `'${text}` : text;
  return `"${inert.replaceAll('"', '""')}"`;
}

function download(study, bouts, name) {
  const rows = bouts.map((bout) => {
    const { path, name, crop, fps, actor, tracks } = bout.recording;
    const row = { ...bout, video: path ?? name, crop, fps, actor, tracks, status: study.status(bout) };
    row.left_out = obstacle(study, bout);
    return COLUMNS.map((column) => cell(row[column]));
  });
  // Excel needs the byte-order mark to read UTF-8.
  const text = "\ufeff" + [COLUMNS, ...rows].map((row) => `${row.join(",")}\r\n`).join("");
  const href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  element("a", { href, download: name }).click();
}

function offerTables(study) {
  // Whatever the user labelled is in both tables, even if nothing can be learnt from it.
  const { bouts } = study;
  const all = bouts.filter((bout) => bout.mark || !obstacle(study, bout));
  const reviewed = all.filter((bout) => bout.mark);
  const offer = (id, textContent, rows, name) => Object.assign(byId(id), {
    textContent,
    disabled: !rows.length,
    onclick: () => download(study, rows, name),
  });
  offer("download-all", `Download all ${all.length}`, all, "bouts.csv");
  offer("download-reviewed", `Only ${reviewed.length} reviewed`, reviewed, "reviewed-bouts.csv");
  const leftOut = bouts.length - all.length;
  byId("left-out").textContent =
    leftOut ? `Unreviewed bouts that cannot be examples stay out: ${leftOut}.` : "";
}
