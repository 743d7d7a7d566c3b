// The four views. Each returns the elements of the main area, a heading first.
const heading = (...text) => el("h1", { tabindex: -1 }, ...text);
const paragraph = (text) => el("p", {}, text);
const section = (title, ...children) => el("section", {}, el("h2", {}, title), ...children);

function notice() {
  if (about.shown === about.entities) return null;
  const part = about.root === null ? "the upper levels" : `the branch of ${about.root}`;
  return el("p", { class: "notice" }, `This page shows ${whole(about.shown)} of ` +
    `${whole(about.entities)} entities, from ${part}. Others are named without a link, and ` +
    "facts about them are not listed as wrong or missing.");
}

function overview() {
  const { all_pairs: allPairs, test, holdout, extension } = about.metrics;
  const shares = (row) => [row.f1, row.precision, row.recall].map(percent);
  const roots = busiestFirst([...parentsOf.keys()].filter((one) => !parentsOf[one].length && !idle.has(one)));
  const heads = whole(Object.values(allPairs)[0].heads);
  return [
    heading("Overview"),
    paragraph(`${whole(about.entities)} entities${about.source ? ` from ${about.source}` : ""}, ` +
      `each a box in ${about.dim} dimensions. The probability of a fact is the share of the first ` +
      "entity's box that lies in the second's. Edges are soft, so a box that is only near another " +
      "gets a share too. The model accepts a fact whose probability reaches the relation's threshold."),
    extension ? paragraph("This version extends an earlier one. " +
      `New entities: ${whole(extension.added)}. Retired entities: ${whole(extension.retired)}.`) : null,
    about.idle ? paragraph(`Entities that no fact names: ${whole(about.idle)}.`) : null,
    notice(),
    section("How well it holds the data",
      paragraph(`Measured by asking about ${heads} entities against every other. Precision is the ` +
        "share of accepted facts that the data implies, and recall the share of implied facts " +
        "that are accepted. F1 joins the two; 100 is perfect."),
      table(["Relation", "Stated facts", "Threshold", "F1", "Precision", "Recall"],
        about.relations.map(({ name, edges, threshold, transitive }) => [
          transitive ? `${name} (transitive)` : name, whole(edges),
          probability(Number(threshold.toPrecision(6))), ...shares(allPairs[name])]))),
    test ? section("How well it predicts",
      paragraph("Measured on facts that it never saw, each against ten false ones."),
      table(["Relation", "F1", "Precision", "Recall"],
        Object.entries(test).map(([name, row]) => [name, ...shares(row)]))) : null,
    holdout ? section("How well it predicts withheld parents",
      table(["Ranking", "Mean reciprocal rank"],
        ["boxes", "popularity"].map((name) => [name, holdout[name].mrr.toFixed(3)]))) : null,
    section("Start at the top", table(["Entity", "Children"], roots,
      (one) => [link(one), whole(childCounts[one])], 12)),
    section("Settings", table(["Setting", "Value"],
      [...Object.entries(about.settings), ["box-keras", about.version]],
      (row) => row.map(String), 40)),
  ];
}

const FACT_TABLES = {
  accepted: "Accepted, but not in the data",
  rejected: "In the data, but rejected",
  missing: "Best-scoring facts that the data lacks",
};

function factTables(...kinds) {
  return data.tables.filter(({ kind }) => kinds.includes(kind)).map((facts) => {
    const { kind, relation, pairs, p, count } = facts;
    const cut = count > pairs.length ? `, of which the worst ${pairs.length} are listed` : "";
    const cells = (at) => [link(pairs[at][0]), relation, link(pairs[at][1]), probability(p[at])];
    return el("section", { "data-kind": kind, "data-relation": relation },
      el("h2", {}, `${FACT_TABLES[kind]} `, el("small", {}, `${relation}: ${whole(count)}${cut}`)),
      count ? table(["Entity", "Relation", "Entity", "Probability"], [...pairs.keys()], cells)
        : paragraph("None."));
  });
}

const wrongFacts = () => [
  heading("Wrong facts"),
  paragraph("Where the model and the data disagree, the model's surest mistakes first."),
  notice(), ...factTables("accepted", "rejected"),
];

const missingFacts = () => [
  heading("Likely missing facts"),
  paragraph("These are hints for a person to judge. A model made by the default recipe copies " +
    "its data and does not predict, so its hints are weak: mostly boxes that happen to lie close."),
  notice(), ...factTables("missing"),
];

function listTitle({ kind, relation }) {
  if (kind === "children") return "Children";
  if (kind.startsWith("missed")) return FACT_TABLES.rejected;
  if (!slotOf(relation)) return "Ancestors";
  const isForward = kind === "tails";
  if (relation === "has_part") return isForward ? "Parts" : "Wholes";
  if (relation === "part_of") return isForward ? "Wholes" : "Parts";
  return relation;
}

function listSection(lists, entity) {
  const { kind, relation } = lists;
  const rows = rowsOf(lists, entity);
  const count = lists.counts[entity];
  if (!count && (kind === "missed" || slotOf(relation))) return null;
  const isForward = kind === "tails" || kind === "missed";
  const sentence = isForward ? `this ${relation} …` : `… ${relation} this`;
  const cut = count > rows.length ? `, of which the nearest ${whole(rows.length)} are listed` : "";
  const least = Number(about.relations[slotOf(relation)].threshold.toPrecision(6));
  const remark = ({ p, isTrue }) => (!isTrue ? "not in the data" : p < least ? "rejected" : "");
  const cells = (row) => [link(row.other), probability(row.p), el("span", { class: "bad" }, remark(row))];
  return el("section", { "data-kind": kind, "data-relation": relation },
    el("h2", {}, `${listTitle(lists)} `, el("small", {}, `${sentence} (${whole(count)}${cut})`)),
    count ? table(["Entity", "Probability", "Remark"], rows, cells, 15) : paragraph("None."));
}

const entityView = (entity) => [
  heading(el("bdi", {}, nameOf(entity)), idOf(entity)),
  data.definitions[entity] ? paragraph(data.definitions[entity]) : null,
  idle.has(entity) ? el("p", { class: "notice" }, "No fact names this entity: it is retired, or " +
    "stands alone in the data. The place of its box means nothing.") : null,
  el("div", { class: "columns" },
    el("div", {}, data.lists.map((lists) => listSection(lists, entity))), picture(entity)),
];
