// An entity's view: its texts, its facts by relation and direction, and its picture.
const BARE = "the data refers to this id but gives it no name, as with a term imported from another ontology.";
const TITLES = new Map([ // of the lists that have the entity as their head, and as their tail
  ["has_part", ["Has as a part", "Things that have it as a part"]],
  ["part_of", ["Is part of", "Things that are part of it"]],
]);
const LISTS = [["tails", "missed_tails"], ["heads", "missed_heads"]]; // likewise
const byName = new Intl.Collator("en", { numeric: true }).compare;

function listTitle(slot, end) {
  const { name } = about.relations[slot];
  return (slot ? TITLES.get(name) ?? [name, `${name}, in reverse`] : ["Parents and ancestors", "Children"])[end];
}

function remarks(row, slot, end, entity) {
  if (!row.isTrue) return el("span", { class: "bad" }, "not in the data");
  const ends = end === HEAD ? [entity, row.other] : [row.other, entity];
  const origin = row.isStated ? el("b", {}, slot || end === TAIL ? "stated" : "direct parent")
    : el("a", { href: address("why", ...ends) }, "why?");
  const isRejected = row.p !== undefined && !holds(slot, row.p);
  return [origin, isRejected ? el("span", { class: "bad" }, " rejected") : null];
}

// Every stated fact, and then the nearest of those that follow or that the model adds.
function factList(slot, end, entity) {
  const { name } = about.relations[slot];
  const own = statedFacts(slot, end, entity).sort((a, b) => byName(nameOf(a.other), nameOf(b.other)));
  const lists = entity < about.boxed ? LISTS[end].map((kind) => listOf(kind, slot, entity))
    : [unscoredList(slot, end, entity)];
  const rows = own.concat(...lists.map((list) => list.rows));
  const count = lists.reduce((sum, list) => sum + list.count, own.length);
  if (slot && !count) return null;
  const cut = count > rows.length ? `; the stated and the nearest ${whole(rows.length - own.length)} others are listed` : "";
  const isPartial = slot > 0 && end === TAIL && entity >= about.boxed && about.shown < about.entities;
  const cells = (row) => [link(row.other), row.p === undefined ? "" : probability(row.p), remarks(row, slot, end, entity)];
  return el("section", { "data-kind": LISTS[end][0], "data-relation": name },
    el("h2", {}, `${listTitle(slot, end)} `,
      el("small", {}, `${end === HEAD ? `this ${name} …` : `… ${name} this`} (${isPartial ? "at least " : ""}${whole(count)}${cut})`)),
    count ? table(["Entity", "Probability", "Remark"], rows, cells, Math.min(Math.max(own.length, 15), 200))
      : paragraph("None."));
}

// Without the model's answers, the list has what the stated facts imply. Descendants are in no list.
function unscoredList(slot, end, entity) {
  const direct = new Set([entity, ...otherEnds(slot, end, entity)]);
  const implied = slot || end === HEAD ? [...impliedEnds(slot, end, entity).keys()] : [];
  const rows = implied.filter((one) => !direct.has(one)).map((other) => ({ other, isTrue: true }));
  return { rows, count: rows.length };
}

function entityView(entity) {
  const also = (title, texts) => (texts.length ? aside(`${title}: ${texts.join("; ")}`) : null);
  const askWhy = () => askForEntity(`How is ${nameOf(entity)} related to …`,
    (other) => { location.hash = address("why", entity, other); });
  const lists = about.relations.map((_, slot) => [HEAD, TAIL].map((end) => factList(slot, end, entity)));
  return [
    heading(el("bdi", {}, nameOf(entity)), idOf(entity)),
    data.definitions[entity] ? paragraph(data.definitions[entity]) : null,
    also("Synonyms", data.synonyms[entity]), also("Other ids", data.otherIds[entity]),
    bare.has(entity) ? notice(`Defined elsewhere: ${BARE}`) : null,
    idle.has(entity) ? notice("No fact names this entity: it is retired, or stands alone in the data. " +
      "The place of its box means nothing.") : null,
    paragraph(button("How is it related to …", askWhy)),
    el("div", { class: "columns" }, el("div", {}, lists),
      entity < about.boxed ? picture(entity) : section("Its box", partNotice())),
  ];
}
