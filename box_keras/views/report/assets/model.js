// The page's contents, and questions about them. An entity is a number; those below
// `about.shown` have a page and boxes.
const data = JSON.parse(document.getElementById("data").textContent);
const about = data.about;
const numberOf = new Map(data.names.slice(0, about.shown).map((name, entity) => [name, entity]));
const nameOf = (entity) => data.labels[entity] || data.names[entity];
const slotOf = (relation) => about.relations.findIndex((one) => one.name === relation);
const idle = new Set(data.idle); // no fact names them
const childCounts = data.lists.find(({ kind }) => kind === "children").counts;

const corners = (() => {
  const text = atob(data.boxes);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new Float32Array(bytes.buffer);
})();

const parentsOf = data.definitions.map(() => []);
const childrenOf = data.definitions.map(() => []);
for (let at = 0; at < data.edges.length; at += 2) {
  parentsOf[data.edges[at]].push(data.edges[at + 1]);
  childrenOf[data.edges[at + 1]].push(data.edges[at]);
}

function boxOf(entity, slot) {
  const start = (slot * about.shown + entity) * 2 * about.dim;
  const corner = (at) => corners.subarray(start + at * about.dim, start + (at + 1) * about.dim);
  return { lower: corner(0), upper: corner(1) };
}

function rowsOf(lists, entity) {
  const rows = [];
  for (let at = lists.starts[entity]; at < lists.starts[entity + 1]; at++) {
    rows.push({ other: lists.other[at], p: lists.p[at], isTrue: lists.true[at] === 1 });
  }
  return rows;
}

const busiestFirst = (some) => [...some].sort((a, b) => childCounts[b] - childCounts[a]);
