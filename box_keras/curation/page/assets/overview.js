// The first view: what the data is, what is not on the page, and how far to trust it.
function partNotice() {
  if (about.boxed === about.entities) return null;
  const part = about.root === null ? "the upper levels" : `the branch of ${about.root}`;
  const plain = about.shown - about.boxed;
  return notice(`This page has the boxes of ${whole(about.boxed)} of ${whole(about.entities)} entities, from ${part}. `,
    plain ? [`Another ${whole(plain)} have their texts and the data's facts. For their boxes, raise `,
      el("code", {}, "--max_entities"), ". "] : null,
    about.shown < about.entities ? "Others are named without a link, and no finding about them is listed." : null);
}

function trust(measures) {
  const sum = (key) => measures.reduce((total, row) => total + row[key], 0);
  const [right, added, lost] = ["true_positives", "false_positives", "false_negatives"].map(sum);
  const checked = measures[0].heads < about.entities ? `Checked on ${whole(measures[0].heads)} entities, the` : "The";
  return added + lost
    ? `${checked} model misses ${whole(lost)} of the ${whole(right + lost)} facts that the data states or implies, ` +
      `and accepts ${whole(added)} others, so trust the data wherever this page says that they differ.`
    : `${checked} model accepts exactly what the data states or implies, so trust it as far as you trust the data.`;
}

// What the source has and the model lacks, and then what the model has and this page lacks.
function leftOut() {
  const cells = ([what, count]) => [what, count === null ? "not counted" : whole(count)];
  const counted = (title, rows) => rows.length > 0 && table([title, "Count"], rows, cells);
  const cut = [
    [about.root === null ? "entities of the lower levels" : `entities outside the branch of ${about.root}, or too deep in it`,
      about.entities - about.shown],
    ["boxes and probabilities of the lower levels", about.shown - about.boxed],
  ].filter(([, count]) => count);
  return [
    about.leftOut === null && paragraph("This model does not record what was left out of its data, such as other relations. ",
      el("code", {}, "box-keras describe"), " lists that for any file."),
    counted("In the source, but not in the model", about.leftOut ?? []), counted("In the model, but not on this page", cut),
    about.leftOut?.length === 0 && !cut.length && paragraph("Nothing."),
  ];
}

function measurements({ all_pairs: allPairs, test, holdout }) {
  const shares = (row) => [row.f1, row.precision, row.recall].map(percent);
  return [
    section("How well it holds the data",
      paragraph(`Each entity is a box in ${about.dim} dimensions, with soft edges. The probability of a fact is the ` +
        "share of the first box that lies in the second, and the model accepts it from the relation's threshold " +
        "up. Precision is the share of accepted facts that the data implies, and recall the share of implied " +
        "facts that are accepted. F1 joins the two; 100 is perfect."),
      table(["Relation", "Stated facts", "Threshold", "F1", "Precision", "Recall"],
        about.relations.map(({ name, edges, threshold, transitive }) => [
          transitive ? `${name} (transitive)` : name, whole(edges), probability(threshold), ...shares(allPairs[name])]))),
    test ? section("How well it predicts",
      paragraph("Measured on facts that it never saw, each against ten false ones."),
      table(["Relation", "F1", "Precision", "Recall"],
        Object.entries(test).map(([name, row]) => [name, ...shares(row)]))) : null,
    holdout ? section("How well it predicts withheld parents",
      table(["Ranking", "Mean reciprocal rank"],
        ["boxes", "popularity"].map((name) => [name, holdout[name].mrr.toFixed(3)]))) : null,
  ];
}

function overview() {
  const { extension } = about.metrics;
  const isRoot = (one) => !statedRows(0, HEAD, one).length && !idle.has(one);
  const roots = busiestFirst([...Array(about.shown).keys()].filter(isRoot));
  return [
    heading(about.title || "Overview"),
    paragraph(about.release ? `Version ${about.release}. ` : null,
      `${whole(about.entities)} entities${about.source ? ` from ${about.source}` : ""}. `,
      about.idle ? `Entities that no fact names: ${whole(about.idle)}.` : null),
    extension ? paragraph("This model extends an earlier one. " +
      `New entities: ${whole(extension.added)}. Retired entities: ${whole(extension.retired)}.`) : null,
    el("p", { id: "trust" }, trust(Object.values(about.metrics.all_pairs))),
    partNotice(),
    section("To review", auditNotice(), queueTabs(), data.review.audited && !queue.length && paragraph(whyEmpty("review"))),
    section("Start at the top",
      table(["Entity", "Children"], roots, (one) => [link(one), whole(childCount(one))], 12),
      roots.some((one) => bare.has(one)) ? aside(`“Defined elsewhere”: ${BARE}`) : null),
    section("Left out", leftOut()),
    measurements(about.metrics),
    section("Settings", table(["Setting", "Value"], [...Object.entries(about.settings), ["box-keras", about.version]],
      ([name, value]) => [name, el("bdi", {}, String(value))], 40)),
  ];
}
