// The files that the page hands out, as CSV.

// As `guarded` in messages.py: an apostrophe before what a spreadsheet would run as a formula.
const guarded = (text) => text.replace(/(?:^|(?<=[;\t\r\n]))(?=['" ]*[=+\-@]|'*[\t\r])/g, "'");
const csvCell = (text) => (/[",;\t\r\n]|^ /.test(text) ? `"${text.replaceAll('"', '""')}"` : text);

function download(name, columns, rows) {
  const lines = [columns, ...rows.map((row) => columns.map((column) => guarded(row[column] ?? "")))];
  const text = lines.map((cells) => cells.map(csvCell).join(",") + "\r\n").join("");
  const href = URL.createObjectURL(new Blob(["\ufeff", text], { type: "text/csv" })); // the mark is for Excel
  el("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}

// One row a change. Where two decisions share one, accepting wins. One that waits for a new term is
// left undecided, so that no term enters the data as the mere parent of another.
function decidedRows() {
  const { decisions, placed, waiting } = currentOutcome();
  const rows = new Map();
  for (const { key, rows: own } of decisions) {
    for (const row of own.filter((one) => rows.get(factKey(one))?.decision !== "accepted")) {
      const decision = waiting.has(key) && row.decision === "accepted" ? "" : row.decision;
      rows.set(factKey(row), { ...row, decision, head: placed.get(row.head) ?? row.head, tail: placed.get(row.tail) ?? row.tail });
    }
  }
  return [...rows.values()];
}

// Earlier rejections are handed on, so that the newest file is the only one that an audit needs.
function downloadDecisions() {
  const columns = ["action", "head", "relation", "tail", "decision", "head_label", "tail_label", "definition", "why"];
  const earlier = earlierRejections().map((row) => ({ ...row, why: "Rejected in an earlier review." }));
  download("decisions.csv", columns, [...decidedRows(), ...earlier]);
}

function downloadList(name, items) {
  const columns = ["kind", "head", "relation", "tail", "instead", "head_label", "tail_label", "score", "why"];
  download(`${name}.csv`, columns, items.map(({ kind, head, relation, stated: old, offered, score, why }) => ({
    kind, why, ...factCells(head, relation, old ?? offered), score: probability(score),
    instead: old === undefined ? "" : data.names[offered],
  })));
}
