// What the data becomes with all accepted changes together, and what is amiss in that.

// `placed` has the id of each new term that enters the data, and `waiting` the key of each decision
// that needs another. `byHead` has the accepted changes among this page's entities.
function currentOutcome() {
  const decisions = allDecisions();
  const terms = decisions.filter(({ term }) => term);
  const placed = new Map(terms.map(({ term, id }) => [term, id]));
  const waits = ({ needs }) => needs.some((term) => !placed.has(term));
  for (let size; size !== placed.size;) {
    size = placed.size;
    for (const { term } of terms.filter(waits)) placed.delete(term);
  }
  const changes = decisions.flatMap(({ key, rows }) => rows.filter(({ decision }) => decision === "accepted")
    .map(({ action, head, relation, tail }) => ({ key, action, head: numberOf.get(head), relation, tail: numberOf.get(tail) })));
  const byHead = Map.groupBy(changes.filter(({ tail }) => tail !== undefined), ({ head }) => head);
  const waiting = new Set(decisions.filter(waits).map(({ key }) => key));
  return { decisions, placed, waiting, byHead };
}

const changesByOthers = (item, entity, outcome) =>
  (outcome.byHead.get(entity) ?? []).filter(({ key, relation }) => key !== item.key && relation === item.relation);

// Returns a function from an entity to its tails, once the item has made these changes as well.
function tailsAfter(item, own, outcome) {
  return (entity) => {
    const tails = new Set(otherEnds(slotOf(item.relation), HEAD, entity));
    for (const { action, head, tail } of [...changesByOthers(item, entity, outcome), ...own]) {
      if (head === entity) tails[action === "add" ? "add" : "delete"](tail);
    }
    return [...tails];
  };
}

function cycleObjection(item, choice, outcome) {
  if (!about.relations[slotOf(item.relation)].transitive) return null;
  const own = changesOf(item, choice);
  const tailsOf = tailsAfter(item, own, outcome);
  const closing = own.find((one) => one.action === "add" && reachedFrom(one.tail, tailsOf).has(one.head));
  return closing ? `${nameOf(closing.tail)} is below ${nameOf(closing.head)}, by the data and the accepted changes, ` +
    "so that would make a cycle." : null;
}

// As in ids.py, texts count as one if they differ only in case, spaces, underscores and colons.
const idKey = (text) => text.toLowerCase().replace(/[\s_:]+/g, " ");
const idHolders = new Map(data.review.terms.length ? [
  ...data.obsolete.map(([id]) => [idKey(id), "an obsolete term"]),
  ...data.names.slice(0, firstNew).flatMap((name, entity) =>
    [name, data.labels[entity], ...data.otherIds[entity] ?? []].map((text) => [idKey(text), nameOf(entity)])),
] : []);

function idObjection(item, { id }, outcome) {
  if (!isNew(item.head)) return null;
  const { like } = termOf(item.head);
  const isUnlike = /\s/.test(id) || (like.includes(":") && !id.includes(":"));
  if (!id || (needsIds && isUnlike)) return `It needs an id, in the manner of ${like}.`;
  const rival = outcome.decisions.find((one) => one.term && one.key !== item.key && idKey(one.id) === idKey(id));
  const holder = rival ? "another new term" : idHolders.get(idKey(id));
  return holder && `The id ${id} is taken by ${holder}. Give it another.`;
}

function isRejectedTerm(term) {
  const decision = decisionOn(queue.find(({ head }) => head === term));
  return decision ? decision.verdict === "rejected" : turnedAway().has(data.names[term]);
}

// Why the choice cannot be accepted, if it cannot: `apply` would refuse it.
function objectionTo(item, choice, outcome) {
  const { tail } = choice;
  if (tail === undefined) return null;
  if (tail === item.head) return "An entity cannot be its own parent.";
  if (tail === item.stated) return "That is the fact in doubt. Reject the item to keep it.";
  const rejected = newTermsIn(item, choice).find(isRejectedTerm);
  if (rejected) return `You rejected the new term ${nameOf(rejected)}. Choose a place without it, or accept it after all.`;
  if (isPathList && childrenOf(tail).some((one) => one !== item.head && nameOf(one) === nameOf(item.head))) {
    return `${nameOf(tail)} has a child of that name, and two entities cannot have the same path.`;
  }
  return cycleObjection(item, choice, outcome) ?? idObjection(item, choice, outcome);
}

// What a curator should know of an item, in view of the other decisions.
function warningsOn(item, outcome) {
  const choice = choiceOn(item);
  const own = changesOf(item, choice);
  const shared = changesByOthers(item, item.head, outcome).filter((one) => own.some((its) => its.tail === one.tail))
    .map((one) => `Another item that you accepted ${one.action}s ${one.relation} ${nameOf(one.tail)}.`);
  if (decisionOn(item)?.verdict === "rejected") return shared;
  const parents = slotOf(item.relation) ? null : tailsAfter(item, own, outcome)(item.head);
  const unplaced = newTermsIn(item, choice).filter((term) => !outcome.placed.has(data.names[term]) && !isRejectedTerm(term));
  return [
    objectionTo(item, choice, outcome), ...shared,
    ...unplaced.map((term) => `${nameOf(term)} is a new term too, and is not accepted yet. This counts only once it is.`),
    parents?.length === 0 && `That leaves ${nameOf(item.head)} without a parent.`,
    parents?.length > 1 && (pathParentOf(item.head) !== undefined
      ? "A path without an id has one parent, so apply will refuse this second one."
      : isPathList && "With a second parent, it and its whole branch will be in the list of paths twice."),
  ].filter(Boolean);
}
