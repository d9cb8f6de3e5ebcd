// The table that `logcov train` and `logcov add` read.

const COLUMNS = ["video", "label", "start", "end", "crop", "fps", "actor", "status", "left_out"];

/** Why `bout` must not be learnt, or null. */
function obstacle(review, bout) {
  if (bout.recording.path === null) return "its recording is not a file";
  if (review.reserved.has(bout.label)) return "its label is not a class";
  if (review.blank.includes(bout.predicted)) return "it has no motion to learn from";
  if (bout.end - bout.start < bout.recording.shortest) return "it is too short to describe";
  if (!bout.reviewed && bout.recording.disputed.includes(bout.index)) {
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

function download(review, bouts, name) {
  const rows = bouts.map((bout) => {
    const { path, name, crop, fps, actor } = bout.recording;
    const row = { ...bout, video: path ?? name, crop, fps, actor, status: status(bout) };
    row.left_out = obstacle(review, bout);
    return COLUMNS.map((column) => cell(row[column]));
  });
  // Excel needs the byte-order mark to read UTF-8.
  const text = "\ufeff" + [COLUMNS, ...rows].map((row) => `${row.join(",")}\r\n`).join("");
  const href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  element("a", { href, download: name }).click();
}

function offerTables(review) {
  // Whatever the user labelled is in both tables, even if nothing can be learnt from it.
  const all = review.bouts.filter((bout) => bout.reviewed || !obstacle(review, bout));
  const reviewed = all.filter((bout) => bout.reviewed);
  const offer = (id, textContent, bouts, name) => Object.assign(byId(id), {
    textContent,
    disabled: !bouts.length,
    onclick: () => download(review, bouts, name),
  });
  offer("download-all", `Download all ${all.length}`, all, "bouts.csv");
  offer("download-reviewed", `Only ${reviewed.length} reviewed`, reviewed, "reviewed-bouts.csv");
  const leftOut = review.bouts.length - all.length;
  byId("left-out").textContent =
    leftOut ? `Unreviewed bouts that cannot be examples stay out: ${leftOut}.` : "";
}
