// Finds entities by any of their names and ids, by words in any order, by a path or by an IRI.
const PLAIN = { ł: "l", ø: "o", đ: "d", ħ: "h", ı: "i", ß: "ss", æ: "ae", œ: "oe" }; // NFKD keeps them
const SENSE = /\.[nvasr]\.\d\d$/; // as in crane.n.05
const [ARROWS, SLASHES] = [/[>›»→]|::/, /[/#=\\|]/];

const unaccented = (text) => text.normalize("NFKD").toLowerCase()
  .replace(/[\u0300-\u036f]/g, "").replace(/[łøđħıßæœ]/g, (letter) => PLAIN[letter]);
const folded = (text) => (/[^ -~]/.test(text) ? unaccented(text) : text.toLowerCase())
  .replaceAll("&", " and ").replace(/[\s_:;,./()'’"–-]+/g, " ").trim();

// Several texts in one, so that one scan finds a whole text, its start, or the start of a word.
const joined = (texts) => (texts.length ? `\n ${texts.map(folded).join("\n ")}\n` : "");

// What can be opened or chosen as a parent, short names first, and then those with many children.
const searched = [...data.names.keys()]
  .filter((entity) => entity < about.shown || entity >= firstNew)
  .map((entity) => ({ entity, length: nameOf(entity).length, children: childCount(entity) }))
  .sort((a, b) => a.length - b.length || b.children - a.children)
  .map(({ entity }) => {
    const own = joined([nameOf(entity).replace(SENSE, ""), data.names[entity]]);
    return { entity, own, all: own + joined(otherNames(entity)) };
  });

function otherNames(entity) {
  return entity < about.shown ? [...data.synonyms[entity], ...data.otherIds[entity]] : [];
}

// The entities in tiers, from those that have the whole text as a name to those that contain it.
function tiersOf(text) {
  const wanted = folded(text);
  const [exact, start] = [`\n ${wanted}\n`, `\n ${wanted}`];
  const words = wanted.split(" ").map((word) => ` ${word}`);
  const hasWords = (texts) => words.every((word) => texts.includes(word));
  const tiers = [[], [], [], [], [], []];
  for (const { entity, own, all } of wanted ? searched : []) {
    if (!hasWords(all)) {
      if (all.includes(wanted)) tiers[5].push(entity);
    } else if (all.includes(exact)) tiers[own.includes(exact) ? 0 : 1].push(entity);
    else tiers[own.includes(start) ? 2 : hasWords(own) ? 3 : 4].push(entity);
  }
  return tiers;
}

// The descendants of some entities, each with how far down it is.
function below(tops) {
  const depths = new Map(tops.flatMap(childrenOf).map((child) => [child, 1]));
  for (const [entity, depth] of depths) {
    for (const child of childrenOf(entity)) if (!depths.has(child)) depths.set(child, depth + 1);
  }
  return depths;
}

// Each step names something below the one before. Those come first whose upper steps are whole
// names, then the better names, and then the nearer.
function alongPath(steps) {
  const [first, ...rest] = steps.map(tiersOf);
  const follow = (nTiers) => rest.reduce((above, tiers) => {
    const depths = below(above.slice(0, nTiers).flat());
    return tiers.map((tier) => tier.filter((one) => depths.has(one)).sort((a, b) => depths.get(a) - depths.get(b)));
  }, first);
  const [strict, loose] = [follow(2), follow(5)];
  return [...strict.slice(0, 2), ...loose.slice(0, 2), ...strict, ...loose].flat();
}

const successorsOf = new Map(data.obsolete);
const obsoleteIds = new Map(data.obsolete.map(([id]) => [folded(id), id]));

// Where an id leads that no entity has as its own. A replacement may be obsolete in its turn.
function entitiesWithId(text) {
  const id = obsoleteIds.get(folded(text));
  if (id === undefined) {
    const entities = data.otherIds.flatMap((ids, entity) => (ids.includes(text) ? [entity] : []));
    return { entities, remark: entities.length ? `${text} is now another id of:` : undefined };
  }
  const live = [...reachedFrom(id, (one) => successorsOf.get(one) ?? [])].filter((one) => !successorsOf.has(one));
  const entities = live.map((one) => numberOf.get(one)).filter((entity) => entity < about.shown);
  return { entities, remark: `${id} is obsolete. In its place, the data names ${live.join(", ") || "nothing"}.` };
}

// Returns the `entities`, the best first, and perhaps a `remark` on how they were found.
function matching(text) {
  const path = text.trim().replace(/^<(.*)>$/, "$1");
  const steps = path.split(ARROWS.test(path) ? ARROWS : SLASHES).filter(folded);
  const isIri = /^\w+:\/\//.test(path);
  const last = steps.at(-1) ?? "";
  const id = [path, last].find((one) => obsoleteIds.has(folded(one)));
  const old = id === undefined ? { entities: [] } : entitiesWithId(id);
  const tiers = tiersOf(path);
  const onPath = steps.length > 1 && !isIri ? alongPath(steps) : [];
  const entities = [...new Set([...tiers.slice(0, 2), old.entities, onPath, ...tiers].flat())];
  if (entities.length || old.remark || steps.length < 2) return { entities, remark: old.remark };
  const remark = `Nothing has that path. Searched for “${last.trim()}” alone.`;
  return { entities: tiersOf(last).flat(), remark: isIri ? undefined : remark };
}
