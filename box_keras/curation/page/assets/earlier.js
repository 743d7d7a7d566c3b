// What was decided before: on other pages, in a decisions file, or on earlier versions of the facts.
const stepsOf = (id) => id.split(" > ");
const byLastStep = Map.groupBy(data.names.filter((id) => id.includes(" > ")), (id) => stepsOf(id).at(-1));

// As in `rejected_changes`: an entity that is named by its path gets another id when an ancestor
// moves. It is then the one whose path ends most alike, and of those shares the most steps.
function idNow(id) {
  if (numberOf.has(id)) return id;
  const steps = stepsOf(id).reverse();
  const rivals = (byLastStep.get(steps[0]) ?? []).map((name) => {
    const own = stepsOf(name).reverse();
    const ending = [...own, null].findIndex((step, at) => step !== steps[at]);
    return { name, ending, shared: own.filter((step) => steps.includes(step)).length };
  });
  const compare = (a, b) => b.ending - a.ending || b.shared - a.shared;
  const [best, next] = rivals.sort(compare);
  return next && !compare(best, next) ? undefined : best?.name;
}

// The browser also keeps the reviews of other hierarchies, whose ids may be the same numbers.
function isOfThisData(row) {
  const ends = [[row.head, row.head_label], [row.tail, row.tail_label]].map(([id, label]) => [numberOf.get(idNow(id)), label]);
  return ends.every(([entity]) => entity !== undefined)
    && ends.some(([entity, label]) => label === undefined || label === data.labels[entity]);
}

const formerRows = [...data.review.earlier, ...journal.older.flatMap(storedRows).filter(isOfThisData)]
  .map((row) => ({ ...row, head: idNow(row.head) ?? row.head, tail: idNow(row.tail) ?? row.tail }));

// The rejections that still stand: nothing has been decided about their facts since.
function earlierRejections() {
  const rows = new Map(formerRows.map((row) => [factKey(row), row]));
  for (const row of [...journal.latest.values()].flatMap(storedRows)) rows.delete(factKey(row));
  return [...rows.values()].filter(({ decision }) => decision === "rejected");
}

const reopen = (row) => journal.add({ key: factKey(row), verdict: null, rows: [{ ...row, decision: "" }] });

// A proposal for an entity that is there already, and below the proposed parent.
const isInPlace = (item) => item.kind === "new" && !isNew(item.head) && lineageOf(item.head).has(item.offered);

// The heads that were given no place at all. A new term among them was itself rejected.
function turnedAway() {
  const heads = new Set(earlierRejections().map(({ head }) => head));
  for (const { head, decision } of formerRows) if (decision === "accepted") heads.delete(head);
  return heads;
}

// The items that this page asks about, whether it has an answer yet or not.
function askedItems() {
  const [keys, terms] = [new Set(earlierRejections().map(factKey)), turnedAway()];
  const wasRejected = ({ head, relation, stated: doubted, offered }) => (isNew(head) ? terms.has(data.names[head])
    : keys.has(factKey({ action: doubted === undefined ? "add" : "remove", ...factCells(head, relation, doubted ?? offered) })));
  return queue.filter((item) => decisionOn(item)
    || !(journal.latest.get(item.key)?.verdict || wasRejected(item) || isInPlace(item)));
}

// Each has the `rows` to show, and a function to `undo` it.
function decidedElsewhere() {
  const { waiting } = currentOutcome();
  const onOtherPages = foreignDecisions().filter(({ rows }) => rows.length).map(({ key, verdict, rows }) => ({
    verdict: `${verdict} on another page${waiting.has(key) ? ", and waiting for a new term" : ""}`,
    rows: rows.filter(({ decision }) => decision === verdict),
    undo: () => journal.add({ key, verdict: null }),
  }));
  const before = earlierRejections().map((row) => ({ verdict: "rejected earlier", rows: [row], undo: () => reopen(row) }));
  return [...onOtherPages, ...before];
}

function rowSentence(row) {
  const end = (id, label) => (numberOf.has(id) ? link(numberOf.get(id)) : el("bdi", {}, label || id));
  return el("div", {}, actionWord(row.action), " ", end(row.head, row.head_label), " ", relationWord(row.relation), " ",
    end(row.tail, row.tail_label));
}

function earlierView(redraw) {
  const decided = decidedElsewhere();
  const cells = (one) => [one.rows.map(rowSentence), one.verdict, button("Undo", () => { one.undo(); redraw(); })];
  return el("div", { class: "review" },
    heading("Decided elsewhere"),
    paragraph("These are in your download too, and are not asked again. To be asked about one, undo it."),
    el("div", { class: "bar" }, queueTabs(), button("Download decisions", downloadDecisions)),
    decided.length ? table(["Change", "Decision", ""], decided, cells) : paragraph("Nothing."));
}
