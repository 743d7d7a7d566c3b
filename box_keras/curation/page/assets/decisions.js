// What the curator has decided about the items, and the rows of the decisions file that say so.
const idsOf = (entities) => entities.map((entity) => data.names[entity]);
const factKey = ({ action, head, relation, tail }) => JSON.stringify([action, head, relation, tail]);
const factCells = (head, relation, tail) => ({
  head: data.names[head], relation, tail: data.names[tail], head_label: data.labels[head], tail_label: data.labels[tail],
});

// Each item's `draft` is the choice on its card, until that is decided.
const takenIds = new Set([...journal.steps, ...data.review.terms].map(({ id }) => id));
for (const item of queue) {
  const idOfTerm = () => journal.steps.findLast(({ key, id }) => id && key === item.key)?.id
    || termOf(item.head).id || takeId(termOf(item.head), takenIds);
  item.draft = offeredChoice(item, isNew(item.head) ? idOfTerm() : undefined);
}

// The verdict and the choice. It is null too if the choice names an entity that this page lacks.
function decisionOn(item) {
  const step = journal.latest.get(item.key);
  if (!step?.verdict) return null;
  const tail = numberOf.get(step.tail);
  const numbers = (ids) => ids?.map((id) => numberOf.get(id));
  const leaves = numbers(step.leaves) ?? presentParents(item).filter((one) => one === pathParentOf(item.head));
  const children = numbers(step.children) ?? childrenOnOffer(item, tail);
  if ([...leaves, ...children, step.tail ? tail : null].includes(undefined)) return null;
  return { verdict: step.verdict, tail, leaves, children, id: step.id ?? item.draft.id };
}

const isAccepted = (item) => decisionOn(item)?.verdict === "accepted";
const choiceOn = (item) => (isAccepted(item) ? decisionOn(item) : item.draft);

// A decision's `rows`, the new `term` that it places, and the other new terms that it `needs`.
// Whatever it does not take of the offer is rejected.
function recordOf(item, { verdict, ...choice }) {
  const offer = changesOf(item, { tail: item.offered, leaves: [], children: [] });
  const taken = verdict === "accepted" ? changesOf(item, choice) : [];
  const isTaken = (change) => taken.some((one) => factKey(one) === factKey(change));
  const row = (decision) => ({ action, head, relation, tail }) => ({
    action, decision, ...factCells(head, relation, tail), definition: isNew(head) ? data.definitions[head] : undefined,
    why: head === item.head && tail === choice.tail && tail !== item.offered ? "Chosen in review." : item.why,
  });
  return {
    rows: [...offer.filter((one) => !isTaken(one)).map(row("rejected")), ...taken.map(row("accepted"))],
    term: taken.length && isNew(item.head) ? data.names[item.head] : undefined,
    needs: taken.length ? idsOf(newTermsIn(item, choice)) : [],
    id: choice.id,
  };
}

function decide(item, verdict, choice) {
  const record = verdict && recordOf(item, { ...choice, verdict });
  const chosen = verdict === "accepted"
    && { tail: data.names[choice.tail], leaves: idsOf(choice.leaves), children: idsOf(choice.children) };
  journal.add({ key: item.key, verdict, ...chosen, ...record });
}

// The decisions that other pages of these facts have stored, and no card here shows.
function foreignDecisions() {
  const isShown = ({ key }) => itemOf.has(key) && decisionOn(itemOf.get(key));
  return [...journal.latest.values()].filter((step) => step.verdict && !isShown(step))
    .map((step) => ({ needs: [], ...step, rows: storedRows(step) }));
}

// Every decision on these facts, with its key and its record. Those of this page have their `item`.
const allDecisions = () => [
  ...queue.filter(decisionOn).map((item) => ({ key: item.key, item, ...recordOf(item, decisionOn(item)) })), ...foreignDecisions()];

const lastStep = (items) => journal.steps.findLastIndex(({ key }) => items.includes(itemOf.get(key)));

// Takes back the last step that concerns these items, and returns its item.
function undo(items) {
  let item;
  journal.change((steps) => {
    if (lastStep(items) >= 0) item = itemOf.get(steps.splice(lastStep(items), 1)[0].key);
  });
  return item;
}
