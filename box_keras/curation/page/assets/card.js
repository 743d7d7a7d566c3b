// One item of the queue: the fact, the reason, the definitions, and what a decision changes.
function verdictOf({ kind, head, score }) {
  if (kind === "new") return isNew(head) ? "New term" : "In the data already";
  return `${score >= 0.5 ? "Probably" : "Perhaps"} ${kind}`;
}

function meaning(entity) {
  return paragraph(el("b", {}, el("bdi", {}, nameOf(entity))), data.definitions[entity] || el("small", {}, placeOf(entity)));
}

// Stands in for a definition.
function placeOf(entity) {
  const above = [...lineageOf(entity)].slice(1, 4).map(nameOf);
  return `No definition.${above.length ? ` Under: ${above.join("; ")}.` : ""}`;
}

function reason(item) {
  const rivals = item.offers.slice(1, 4).map(({ tail, score }) => `${nameOf(tail)} (${score.toFixed(2)})`);
  return paragraph(item.why, rivals.length > 0 && ` Next likeliest: ${rivals.join("; ")}.`,
    !item.offers.length && " No better parent is on offer.");
}

// Says what a proposed term has in common with the data's entities.
function likenesses({ kind, head }) {
  if (kind !== "new") return [];
  if (!isNew(head)) {
    return notice("The data has this entity, so no term is added. If you mean another thing, place it with an id of its own.");
  }
  const { clash, namesakes } = termOf(head);
  return [clash && notice(`${clash} This term gets another.`),
    namesakes.slice(0, 3).map((id) => notice("The data has an entity of this name: ", link(numberOf.get(id)), "."))];
}

function stateOf(item, outcome) {
  const decision = decisionOn(item);
  if (decision?.verdict !== "accepted") return decision?.verdict ?? "open";
  if (outcome.waiting.has(item.key)) return "waiting";
  if (decision.tail === item.offered) return "accepted";
  return decision.tail === undefined ? "removed" : "changed";
}

function effect(item, state) {
  if (state === "rejected") return paragraph(el("b", {}, "Rejected: "), "nothing changes.");
  const changes = changesOf(item, choiceOn(item)).map(({ action, head, relation, tail }, at) => [
    at ? "; " : "", actionWord(action), " ", head === item.head ? [] : [link(head), " "], relationWord(relation), " ", link(tail)]);
  const title = { open: "If accepted", waiting: "Waiting, and so not applied" }[state] ?? "Accepted";
  return paragraph(el("b", {}, `${title}: `), changes.length ? changes : "nothing changes.");
}

// The id, the parents to leave and the children to take. `amend` gets the part that has changed.
function choiceFields(item, amend) {
  const choice = choiceOn(item);
  const tick = (part, entity, text, isFixed) => {
    const input = el("input", { type: "checkbox", change: () => {
      const others = choiceOn(item)[part].filter((one) => one !== entity);
      amend({ [part]: input.checked ? [...others, entity] : others });
      input.checked = choiceOn(item)[part].includes(entity);
    } });
    Object.assign(input, { checked: choice[part].includes(entity), disabled: isFixed });
    return el("label", {}, input, el("span", {}, text, el("bdi", {}, nameOf(entity))));
  };
  const idField = () => {
    const input = el("input", { type: "text", value: choice.id, spellcheck: "false", input: () => amend({ id: input.value.trim() }) });
    input.disabled = isAccepted(item);
    return el("label", {}, "Id", input);
  };
  const hasId = isNew(item.head) && !isNamedByPath && termOf(item.head).id !== nameOf(item.head);
  return el("div", { class: "fields" }, hasId && idField(),
    presentParents(item).filter((one) => one !== choice.tail)
      .map((parent) => tick("leaves", parent, "Move it out of ", parent === pathParentOf(item.head))),
    childrenOnOffer(item, choice.tail).map((child) => tick("children", child, "Put under it: ", false)));
}

// Another parent brings no children along unseen.
function askForParent(item, pick) {
  const choiceOf = (tail) => ({ ...choiceOn(item), tail, children: tail === item.offered ? item.draft.children : [] });
  askForEntity(`${nameOf(item.head)} ${item.relation} …`, (tail) => pick(choiceOf(tail)), {
    offers: item.offers.map(({ tail, score }) => [tail, `proposed, ${score.toFixed(2)}`]),
    objection: (tail) => objectionTo(item, choiceOf(tail), currentOutcome()),
  });
}

const canOnlyRemove = (item) => item.kind === "wrong" && changesOf(item, item.draft).some(({ action }) => action === "add");

// `actions` has accept, reject, other, remove, amend and clear, each of which takes the item.
function cardParts(item, state, actions) {
  const tails = new Set([item.stated, item.offered, choiceOn(item).tail].filter((one) => one !== undefined));
  const choice = (text, action, shows) => button(text, once(() => action(item)), { "aria-pressed": state === shows });
  return [
    aside(`${verdictOf(item)} · score ${item.score.toFixed(2)}`),
    el("h2", {}, sentence(item.head, item.relation, item.stated ?? item.offered)),
    reason(item), likenesses(item),
    el("div", { class: "meanings" }, [item.head, ...tails].map(meaning)),
    state !== "rejected" && choiceFields(item, (part) => actions.amend(item, part)),
    el("div", { class: "effect" }),
    el("div", { class: "bar" },
      choice("Accept change", actions.accept, "accepted"), choice("Reject change", actions.reject, "rejected"),
      choice("Another parent", actions.other, "changed"),
      canOnlyRemove(item) && choice("Only remove", actions.remove, "removed"),
      state !== "open" && button("Undo", () => actions.clear(item))),
  ];
}

// Only the effect is written anew while the decision stays, so that typing goes on undisturbed.
const shownOn = new WeakMap();
function fillCard(card, item, actions, outcome) {
  const state = stateOf(item, outcome);
  const shown = JSON.stringify([state, decisionOn(item)]);
  if (shownOn.get(card) !== shown) {
    shownOn.set(card, shown);
    const focus = [...card.querySelectorAll("input")].indexOf(document.activeElement);
    card.replaceChildren();
    fill(card, { "data-decision": state }, cardParts(item, state, actions));
    card.querySelectorAll("input")[focus]?.focus();
  }
  card.querySelector(".effect").replaceChildren(effect(item, state), ...warningsOn(item, outcome).map((text) => notice(text)));
  return card;
}
