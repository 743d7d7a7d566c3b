// The page's contents, and questions about them. An entity is a number. Those below `about.boxed`
// have boxes and lists, those below `about.shown` a page, and the others only a name.
const data = JSON.parse(document.getElementById("data").textContent);
const about = data.about;
const idle = new Set(data.idle); // no fact names them
const bare = new Set(data.bare); // they have no text, where nearly all others have a label

// The new terms are numbered last.
const firstNew = data.names.length;
for (const { name, label, definition } of data.review.terms) {
  data.names.push(name);
  data.labels.push(label);
  data.definitions.push(definition);
}

const numberOf = new Map();
data.names.forEach((name, entity) => numberOf.set(name, entity));
const nameOf = (entity) => data.labels[entity] || data.names[entity];
const slotOf = (relation) => about.relations.findIndex((one) => one.name === relation);
const holds = (slot, p) => p >= Math.fround(about.relations[slot].threshold);

// For each relation, the rows of the stated facts by their head and by their tail.
const [HEAD, TAIL] = [0, 1];
const stated = data.stated.map((facts) => {
  const pairs = read(facts.pairs);
  const rows = [new Map(), new Map()];
  pairs.forEach((entity, at) => {
    const own = rows[at % 2];
    if (!own.has(entity)) own.set(entity, []);
    own.get(entity).push(at >> 1);
  });
  return { pairs, rows, p: facts.p };
});

// The stated facts that have the entity at this end: their rows, and their other ends.
const statedRows = (slot, end, entity) => stated[slot].rows[end].get(entity) ?? [];
const otherEnds = (slot, end, entity) =>
  statedRows(slot, end, entity).map((row) => stated[slot].pairs[2 * row + 1 - end]);

const parentsOf = (entity) => otherEnds(0, HEAD, entity);
const childrenOf = (entity) => otherEnds(0, TAIL, entity);
const childCount = (entity) => statedRows(0, TAIL, entity).length;
const busiestFirst = (some) => [...some].sort((a, b) => childCount(b) - childCount(a));

function reachedFrom(entity, next) {
  const found = new Set([entity]);
  for (const one of found) next(one).forEach((other) => found.add(other));
  return found;
}
const lineageOf = (entity) => reachedFrom(entity, parentsOf);

// Walks the containment graph of graphs/joint.py from an entity at this end of a fact, the nearest
// first. A step goes along the first relation, or along the one that is asked: once, or any number
// of times if it is transitive. Returns the last step to each other end that the facts imply.
function impliedEnds(slot, end, start) {
  const reached = [new Map(), new Map()]; // before and after a step along the asked relation
  const steps = [{ entity: start, side: 0 }];
  reached[0].set(start, steps[0]);
  for (const from of steps) {
    const goesAlong = slot && (!from.side || about.relations[slot].transitive);
    for (const by of goesAlong ? [slot, 0] : [0]) {
      const side = by ? 1 : from.side;
      for (const entity of otherEnds(by, end, from.entity).filter((one) => !reached[side].has(one))) {
        steps.push({ entity, side, by, from });
        reached[side].set(entity, steps.at(-1));
      }
    }
  }
  return reached[slot ? 1 : 0];
}

// For each relation, the row of each entity's box. Beyond `about.boxed`, only some have one.
const boxRows = about.relations.map(() => new Map());
const boxSlots = read(data.boxes.slots);
read(data.boxes.entities).forEach((entity, row) => boxRows[boxSlots[row]].set(entity, row));

function boxOf(entity, slot) {
  const start = boxRows[slot].get(entity) * 2 * about.dim;
  const corners = read(data.boxes.corners, start, start + 2 * about.dim);
  return { lower: corners.slice(0, about.dim), upper: corners.slice(about.dim) };
}

function statedFacts(slot, end, entity) {
  const others = otherEnds(slot, end, entity);
  return statedRows(slot, end, entity).map((row, at) => (
    { other: others[at], p: readOne(stated[slot].p, row), isTrue: true, isStated: true }));
}

// One of the lists that lists.py describes, and its length before the cut.
function listOf(kind, slot, entity) {
  const lists = data.lists.find((some) => some.kind === kind && slotOf(some.relation) === slot);
  if (!lists || entity >= about.boxed) return { rows: [], count: 0 };
  const span = read(lists.starts, entity, entity + 2);
  const [others, p, truth] = [lists.other, lists.p, lists.true].map((one) => read(one, ...span));
  const rows = Array.from(others, (other, at) => ({ other, p: p[at], isTrue: truth[at] === 1 }));
  return { rows, count: readOne(lists.counts, entity) };
}
