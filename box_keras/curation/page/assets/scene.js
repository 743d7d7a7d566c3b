// Which boxes surround an entity's, in which dimensions, and where their edges go.
const ROLES = {
  named: "#0b63a8", parent: "#59636e", child: "#13795b", sibling: "#8a6500", related: "#8e3fa3",
};
const WORTH = { named: 100, parent: 12, child: 4, related: 3, sibling: 2 }; // of having one in the picture
// The share of a box that may be drawn inside an unrelated one, and the share that is aimed at.
const [MOST_COVERED, USUALLY_COVERED] = [0.8, 0.7];
const MOST_GROWTH = 2.2; // of a picture's area, for that aim. More would crowd its small boxes

// The boxes that could be drawn, the most telling first.
function neighbourhood(entity) {
  const roles = new Map([[entity, "named"]]);
  const add = (some, role, most) => {
    for (const one of some.filter((one) => boxRows[0].has(one) && !roles.has(one)).slice(0, most)) roles.set(one, role);
  };
  const parents = parentsOf(entity);
  add([...parents, ...parents.flatMap(parentsOf)], "parent", 3);
  add(busiestFirst(childrenOf(entity)), "child", 8);
  add(busiestFirst(parents.flatMap(childrenOf)), "sibling", 4);
  const boxes = [...roles].map(([one, role]) => ({ entity: one, role, slot: 0, text: nameOf(one) }));
  for (let slot = 1; slot < about.relations.length; slot++) {
    const implied = listOf("tails", slot, entity).rows.map(({ other }) => other);
    const tail = [...otherEnds(slot, HEAD, entity), ...implied].find((one) => boxRows[slot].has(one));
    if (tail === undefined) continue;
    boxes.push({ entity: tail, role: "related", slot, text: `${about.relations[slot].name} ${nameOf(tail)}` });
  }
  return relate(boxes.map((box, at) => {
    const { lower, upper } = boxOf(box.entity, box.slot);
    return {
      ...box, lower, upper,
      size: upper.reduce((sum, end, d) => sum + Math.log(end - lower[d] + 1e-30), 0),
      outward: { related: 100, parent: at, named: 0 }[box.role] ?? -at,
      text: [...box.text].length > 36 ? [...box.text].slice(0, 35).join("") + "…" : box.text,
    };
  }));
}

const ALL_DIMS = [...Array(about.dim).keys()];
const isWithin = (a, b, dims) => dims.every((d) => b.lower[d] <= a.lower[d] && a.upper[d] <= b.upper[d]);
const areApart = (a, b, dims) => dims.some((d) => a.upper[d] <= b.lower[d] || b.upper[d] <= a.lower[d]);

// Gives each box those that it is `inside` in all dimensions, those that it is `apart` from, and
// those in which it `belongs`: with soft edges, the model accepts more than lies inside.
function relate(boxes) {
  for (const box of boxes) {
    const others = boxes.filter((other) => other !== box);
    const accepted = about.relations.map((_, slot) => (box.slot ? []
      : [...statedFacts(slot, HEAD, box.entity), ...listOf("tails", slot, box.entity).rows].filter(({ p }) => holds(slot, p))));
    box.inside = new Set(others.filter((other) => isWithin(box, other, ALL_DIMS)));
    box.apart = new Set(others.filter((other) => areApart(box, other, ALL_DIMS)));
    box.belongs = new Set(others.filter((other) => box.inside.has(other)
      || accepted[other.slot].some((row) => row.other === other.entity)));
  }
  return boxes;
}

// Keeps each box, unless it `misleads` about an earlier one that is kept, or that one about it.
function keptOf(boxes, misleads) {
  const kept = [];
  for (const box of boxes) if (!kept.some((other) => misleads(box, other) || misleads(other, box))) kept.push(box);
  return kept;
}

const pairsOf = (some) => some.flatMap((a, at) => some.slice(at + 1).map((b) => [a, b]));
const seemingOverlaps = (boxes, dims) => pairsOf(boxes).filter(([a, b]) => a.apart.has(b) && !areApart(a, b, dims));

// The boxes that these dimensions do not nest falsely.
const projected = (boxes, dims) => keptOf(boxes, (a, b) => !a.belongs.has(b) && !b.inside.has(a) && isWithin(a, b, dims));

function bestDims(boxes) {
  const rated = (dims) => {
    const kept = projected(boxes, dims);
    return { dims, worth: kept.reduce((sum, { role }) => sum + WORTH[role], 0) - seemingOverlaps(kept, dims).length / 2 };
  };
  const bestFirst = (choices) => choices.map(rated).sort((a, b) => b.worth - a.worth).map(({ dims }) => dims);
  const rivals = bestFirst(ALL_DIMS.map((d) => [d])).slice(0, 20).flat();
  return bestFirst(pairsOf(rivals))[0] ?? [0, 0];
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

// Of equal boxes, the one that should hold the other comes first, and is drawn around it.
function rectangles(some, [across, down], scale) {
  const boxes = [...some].sort((a, b) => b.size - a.size || b.outward - a.outward);
  const linear = (d) => boxes.map((box) => [box.lower[d], box.upper[d]]);
  const isRank = scale === "rank";
  const xs = isRank ? rankedIntervals(boxes, across, (box) => 7 * box.text.length + 10, 6) : linear(across);
  const ys = isRank ? rankedIntervals(boxes, down, () => 20, 18) : linear(down);
  return boxes.map((box, at) => ({ box, x: xs[at], y: ys[at] }));
}

const lengthOf = ([start, end]) => end - start;
const sharedPart = (a, b) => Math.max(Math.min(a[1], b[1]) - Math.max(a[0], b[0]), 0) / (lengthOf(a) || 1);

// The share of one rectangle that lies in another, or 0 if either belongs in the other.
const falseCover = (a, b) => (a.box.belongs.has(b.box) || b.box.belongs.has(a.box) ? 0
  : sharedPart(a.x, b.x) * sharedPart(a.y, b.y));

// On the rank scale, gaps are free. This widens one just inside an edge with which `a` sticks out
// of `b`, until that is plain to see. The order of the edges stays. Returns by what factor the
// picture has grown, which is at most `room`.
function pullOut(placed, a, b, room) {
  const growth = falseCover(a, b) / USUALLY_COVERED - 1;
  const ways = ["x", "y"].flatMap((axis) => {
    const [by, span] = [growth * lengthOf(a[axis]), Math.max(...placed.map((one) => one[axis][1]))];
    const edges = [a[axis][0] < b[axis][0] && a[axis][0] + 1, a[axis][1] > b[axis][1] && a[axis][1] - 1];
    return edges.filter(Boolean).map((place) => ({ axis, by, place, factor: 1 + by / span }));
  });
  const [best] = ways.filter(({ factor }) => factor <= room).sort((one, other) => one.factor - other.factor);
  if (!best) return 1;
  for (const one of placed) one[best.axis] = one[best.axis].map((edge) => (edge > best.place ? edge + best.by : edge));
  return best.factor;
}

// The rectangles to draw, the outermost first. None lies mostly inside an unrelated one.
function arranged(boxes, dims, scale) {
  const placed = rectangles(boxes, dims, scale);
  const rectangleOf = new Map(placed.map((one) => [one.box, one]));
  const pairs = pairsOf(boxes.map((box) => rectangleOf.get(box))).flatMap(([a, b]) => [[a, b], [b, a]]);
  let room = MOST_GROWTH;
  for (let round = 0; scale === "rank" && round < 3; round++) { // one pull may undo another
    for (const [a, b] of pairs) if (falseCover(a, b) > MOST_COVERED) room /= pullOut(placed, a, b, room);
  }
  const kept = keptOf(boxes, (a, b) => falseCover(rectangleOf.get(a), rectangleOf.get(b)) > MOST_COVERED);
  return kept.length < boxes.length ? arranged(kept, dims, scale) : placed;
}
