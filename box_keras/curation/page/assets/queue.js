// The queue's items, and what a choice on one does to the data.
const { needsIds, isNamedByPath, isPathList } = data.review;
const isNew = (entity) => entity >= firstNew;
const termOf = (entity) => data.review.terms[entity - firstNew];

const queue = data.review.items.map((item) => ({
  ...item,
  head: numberOf.get(item.head),
  stated: numberOf.get(item.stated),
  offered: numberOf.get(item.offers[0]?.tail),
  offers: item.offers.map(({ tail, score, children }) => (
    { tail: numberOf.get(tail), score, children: children.map((id) => numberOf.get(id)) })),
}));

// Another page may have placed a different term with the same id. This one then needs its own name.
data.review.terms.forEach(({ name, label }, at) => {
  if (!journal.steps.some(({ rows }) => rows?.some((row) => row.head === name && row.head_label !== label))) return;
  data.names[firstNew + at] = `${label} (${name})`;
  numberOf.delete(name);
  numberOf.set(data.names[firstNew + at], firstNew + at);
});

for (const item of queue) {
  const tail = item.kind === "new" ? null : data.names[item.stated ?? item.offered];
  item.key = JSON.stringify([item.kind, data.names[item.head], item.relation, tail]);
}
const itemOf = new Map(queue.map((item) => [item.key, item]));

const isStated = (head, relation, tail) => otherEnds(slotOf(relation), HEAD, head).includes(tail);
const childrenOnOffer = (item, tail) => item.offers.find((offer) => offer.tail === tail)?.children ?? [];
const newTermsIn = (item, { tail, children }) => [tail, ...children].filter((one) => isNew(one) && one !== item.head);

// The parents that the head may leave for the item's tail.
const presentParents = (item) => (item.kind === "wrong" || slotOf(item.relation) ? [] : parentsOf(item.head));

// An entity that is named by its path has room for only this parent.
const pathParentOf = (entity) => parentsOf(entity).find((one) => data.names[entity].startsWith(`${data.names[one]} > `));

// A choice has the head's new `tail`, if any, the parents that it `leaves`, the `children` that go
// under it, and a new term's `id`. This is the one that a card shows at first.
function offeredChoice(item, id) {
  const parents = presentParents(item);
  const moves = parents.length === 1 && (isPathList || pathParentOf(item.head) !== undefined);
  return { tail: item.offered, leaves: moves ? parents : [], children: childrenOnOffer(item, item.offered), id };
}

function changesOf({ head, relation, stated: doubted }, { tail, leaves, children }) {
  const change = (action, from, to) => (to !== undefined && isStated(from, relation, to) === (action === "remove")
    ? [{ action, head: from, relation, tail: to }] : []);
  const move = (entity, old, parent) => [
    ...old.filter((one) => one !== parent).flatMap((one) => change("remove", entity, one)), ...change("add", entity, parent)];
  const leftBy = (child) => (isPathList && parentsOf(child).length === 1 ? parentsOf(child) : [tail]);
  return [...move(head, [doubted, ...leaves], tail), ...children.flatMap((child) => move(child, leftBy(child), head))];
}

// Takes the first id after the data's highest that is not `taken`. It is "" if ids have no numbers.
function takeId({ highest }, taken) {
  if (!highest) return "";
  const [prefix, digits] = highest;
  for (let number = BigInt(digits) + 1n; ; number++) {
    const id = prefix + String(number).padStart(digits.length, "0");
    if (taken.has(id)) continue;
    taken.add(id);
    return id;
  }
}
