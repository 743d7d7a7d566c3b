// Which boxes surround an entity's, in which dimensions, and where their edges go.
const ROLES = {
  named: "#0b63a8", parent: "#59636e", child: "#13795b", sibling: "#8a6500", related: "#8e3fa3",
};

function neighbourhood(entity) {
  const roles = new Map([[entity, "named"]]);
  const add = (some, role, most) => {
    for (const one of some.filter((one) => !roles.has(one)).slice(0, most)) roles.set(one, role);
  };
  const parents = parentsOf[entity];
  add([...parents, ...parents.flatMap((one) => parentsOf[one])], "parent", 3);
  add(busiestFirst(childrenOf[entity]), "child", 8);
  add(busiestFirst(parents.flatMap((one) => childrenOf[one])), "sibling", 4);
  const boxes = [...roles].map(([one, role]) => ({ entity: one, role, slot: 0, text: nameOf(one) }));
  for (const lists of data.lists.filter((some) => some.kind === "tails" && slotOf(some.relation))) {
    const row = rowsOf(lists, entity).find(({ other }) => other < about.shown);
    if (!row) continue;
    const text = `${lists.relation} ${nameOf(row.other)}`;
    boxes.push({ entity: row.other, role: "related", slot: slotOf(lists.relation), text });
  }
  for (const box of boxes) {
    Object.assign(box, boxOf(box.entity, box.slot));
    box.size = box.upper.reduce((sum, end, d) => sum + Math.log(end - box.lower[d] + 1e-30), 0);
    box.text = [...box.text].length > 36 ? [...box.text].slice(0, 35).join("") + "…" : box.text;
  }
  // Of equal boxes, the one that should hold the other comes first, and is drawn around it.
  const outward = boxes.map((box, at) => ({ related: 100, parent: at, named: 0 })[box.role] ?? -at);
  const order = [...boxes.keys()].sort((a, b) => boxes[b].size - boxes[a].size || outward[b] - outward[a]);
  return order.map((at) => boxes[at]);
}

// For each way in which two boxes differ (apart, or not nested), the dimensions that show it.
function differences(boxes) {
  const dims = [...Array(about.dim).keys()];
  const found = boxes.flatMap((a, at) => boxes.slice(at + 1).flatMap((b) => {
    const weight = a.role === "named" || b.role === "named" ? 4 : 1;
    const apart = dims.map((d) => a.upper[d] <= b.lower[d] || b.upper[d] <= a.lower[d]);
    const out = dims.map((d) => b.lower[d] < a.lower[d] || b.upper[d] > a.upper[d]);
    return [{ weight, shows: apart, pair: [a, b] }, { weight, shows: out, pair: [a, b] }];
  }));
  return found.filter(({ shows }) => shows.includes(true));
}

const hiddenBy = (found, dims) => found.filter(({ shows }) => !dims.some((d) => shows[d]));

function bestDims(found) {
  const cost = (dims) => hiddenBy(found, dims).reduce((sum, { weight }) => sum + weight, 0);
  const alone = Array.from({ length: about.dim }, (_, d) => [cost([d]), d]);
  const rivals = alone.sort((a, b) => a[0] - b[0]).slice(0, 32).map(([, d]) => d);
  const pairs = rivals.flatMap((a, at) => rivals.slice(at + 1).map((b) => [cost([a, b]), a, b]));
  return pairs.length ? pairs.sort((a, b) => a[0] - b[0])[0].slice(1) : [0, 0];
}

// Keeps only the order of the edges. Where edges coincide, ends come before starts, and the
// smaller box is further in.
function rankedIntervals(boxes, d, least, gapAfterStart) {
  const edges = boxes.flatMap((box, at) => [
    { at, isStart: true, key: [box.lower[d], 1, at] },
    { at, isStart: false, key: [box.upper[d], box.upper[d] > box.lower[d] ? 0 : 2, -at] },
  ]);
  edges.sort(({ key: a }, { key: b }) => a[0] - b[0] || a[1] - b[1] || a[2] - b[2]);
  const intervals = boxes.map(() => []);
  let place = 0;
  let previous = null;
  for (const edge of edges) {
    place += previous?.isStart ? gapAfterStart : 6;
    if (!edge.isStart) place = Math.max(place, intervals[edge.at][0] + least(boxes[edge.at]));
    intervals[edge.at].push(place);
    previous = edge;
  }
  return intervals;
}

function rectangles(boxes, [across, down], scale) {
  const linear = (d) => boxes.map((box) => [box.lower[d], box.upper[d]]);
  const isRank = scale === "rank";
  const xs = isRank ? rankedIntervals(boxes, across, (box) => 7 * box.text.length + 10, 6) : linear(across);
  const ys = isRank ? rankedIntervals(boxes, down, () => 20, 18) : linear(down);
  return boxes.map((box, at) => ({ box, x: xs[at], y: ys[at] }));
}
