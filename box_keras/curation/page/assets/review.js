// The review queue, whole or of one kind, worked through by mouse or by key.
const QUEUES = { review: "Review", wrong: "Wrong facts", missing: "Likely missing", new: "New terms" };
const itemsOf = (name, asked) => (name === "review" ? [...asked].sort((a, b) => b.score - a.score)
  : asked.filter(({ kind }) => kind === name));

function auditNotice() {
  if (data.review.audited) return data.review.notes.length ? notice(data.review.notes.join(" ")) : null;
  return notice("The audit was not run, so no wrong or missing facts are listed. Write the page with ",
    el("code", {}, "box-keras report --audit"), ", or in Python with ", el("code", {}, "findings=box_keras.audit(space)"), ".");
}

// An empty list is an answer too, and this says which.
function whyEmpty(name) {
  if (name !== "new" && data.review.outside) {
    return `Nothing to review here. Findings about entities that this page lacks: ${whole(data.review.outside)}.`;
  }
  if (itemsOf(name, queue).length) return "Nothing is left to review.";
  if (name === "new" || !data.review.audited) return "Nothing to review.";
  const what = { review: "wrong or missing", wrong: "wrong", missing: "missing" }[name];
  return `Nothing cleared the audit's score of ${data.review.minScore}, so there is nothing to review: no fact is likely enough to be ${what}.`;
}

function inPlaceNotice() {
  const names = queue.filter(isInPlace).map(({ head }) => nameOf(head));
  return names.length > 0 && aside(`In the data already, below the proposed parent: ${few(names, "terms", 10)}.`);
}

function queueTabs() {
  const [asked, elsewhere] = [askedItems(), decidedElsewhere().length];
  const tab = (name, title, count) => el("a", { href: `#${name}` }, `${title} (${whole(count)})`);
  const names = Object.keys(QUEUES).filter((name) => name !== "new" || itemsOf(name, queue).length);
  return el("nav", { "aria-label": "Queues" },
    names.map((name) => tab(name, name === "review" ? "All" : QUEUES[name], itemsOf(name, asked).length)),
    elsewhere > 0 && tab("earlier", "Decided elsewhere", elsewhere));
}

// What the download will not do as the cards say. A removal that is taken back can leave an
// accepted change in a cycle.
function troubles(outcome) {
  const heads = (isAmiss) => few(outcome.decisions.filter(isAmiss).map(({ rows }) => rows[0].head_label || rows[0].head), "items");
  const closing = heads(({ item }) => item && isAccepted(item) && cycleObjection(item, choiceOn(item), outcome));
  const waiting = heads(({ key }) => outcome.waiting.has(key));
  return [
    closing && `The changes accepted for ${closing} make a cycle, which apply will refuse.`,
    waiting && `The changes for ${waiting} need a new term that is not accepted, and are downloaded as undecided.`,
    !journal.isKept && "This browser does not keep decisions. Download them before you leave.",
  ].filter(Boolean);
}

function keyHelp() {
  const keys = { a: "accept", r: "reject", p: "another parent", x: "only remove", u: "undo", j: "next", k: "previous", d: "download" };
  return el("p", { class: "faint keys" }, Object.entries(keys).map(([key, text]) => [el("kbd", {}, key), ` ${text} \u2003`]));
}

function isInSight(card) {
  const { top, bottom } = card.getBoundingClientRect();
  return bottom > parseFloat(getComputedStyle(card).scrollMarginTop) && top < innerHeight;
}

// Its keys work anywhere on the page, until `signal` says that the view is gone.
function reviewView(name, signal) {
  const items = itemsOf(name, askedItems());
  const cards = el("div");
  const status = el("span", { role: "status" });
  const alerts = el("div", { class: "alerts" });
  const undoButton = button("Undo last", undoLast);
  let outcome = currentOutcome();
  let current = Math.max(items.findIndex((item) => !decisionOn(item)), 0);

  function mark(at) {
    cards.children[current]?.classList.remove("current");
    current = at;
    cards.children[current]?.classList.add("current");
  }

  function goTo(at) {
    if (!items[at]) return;
    lengthen.get(cards)(at + 2);
    mark(at);
    cards.children[at].focus({ preventScroll: true });
    cards.children[at].scrollIntoView({ block: "nearest" });
  }

  function showStatus() {
    alerts.replaceChildren(...troubles(outcome).map((text) => notice(text)));
    status.textContent = `${whole(items.filter(decisionOn).length)} of ${whole(items.length)} decided`;
    undoButton.disabled = lastStep(items) < 0;
  }

  function showDecisions() {
    outcome = currentOutcome();
    [...cards.children].forEach((card, at) => fillCard(card, items[at], actions, outcome));
    showStatus();
  }

  // An item whose choice meets an objection stays as it is, and its card says why.
  function settle(item, verdict, choice = item.draft) {
    const isRefused = verdict === "accepted" && objectionTo(item, choice, outcome);
    if (!isRefused) decide(item, verdict, choice);
    showDecisions();
    goTo(items.indexOf(item));
    if (verdict && !isRefused) goTo(items.findIndex((one, at) => at > current && !decisionOn(one)));
  }

  function amend(item, part) {
    const choice = { ...choiceOn(item), ...part };
    if (!isAccepted(item)) item.draft = choice;
    else if (!objectionTo(item, choice, outcome)) decide(item, "accepted", choice);
    showDecisions();
  }

  function undoLast() {
    const item = undo(items);
    showDecisions();
    goTo(items.indexOf(item));
  }

  const actions = {
    accept: (item) => settle(item, "accepted", choiceOn(item).tail === item.offered ? choiceOn(item) : item.draft),
    reject: (item) => settle(item, "rejected"),
    other: (item) => askForParent(item, (choice) => settle(item, "accepted", choice)),
    remove: (item) => item.kind === "wrong" && settle(item, "accepted", { ...item.draft, tail: undefined }),
    amend,
    clear: (item) => settle(item, null),
  };
  // A key decides nothing unseen: it first brings the card into sight.
  const onCurrent = (action) => once(() => (items.length && isInSight(cards.children[current])
    ? action(items[current]) : goTo(current)));
  document.addEventListener("keydown", onKeys({
    a: onCurrent(actions.accept), r: onCurrent(actions.reject), p: onCurrent(actions.other), x: onCurrent(actions.remove),
    u: once(undoLast), j: () => goTo(current + 1), k: () => goTo(current - 1), d: once(downloadDecisions),
  }), { signal });
  addEventListener("storage", showDecisions, { signal });

  const cardAt = (at) =>
    fillCard(el("article", { class: "card", tabindex: -1, focusin: () => mark(at) }), items[at], actions, outcome);
  const more = showMore(cards, [...items.keys()], cardAt, current + 20);
  mark(current);
  showStatus();
  return el("div", { class: "review" },
    heading(QUEUES[name]),
    paragraph("A score estimates the probability that a fact is wrong, or that it belongs in the data. " +
      `This browser keeps your decisions${journal.isPerFile ? ", but for this file alone" : ""}. Download them for `,
    el("code", {}, "box-keras apply"), " or ", el("code", {}, "extend"), "."),
    name === "new" ? null : auditNotice(), about.shown < about.entities ? partNotice() : null,
    ["review", "new"].includes(name) && inPlaceNotice(), items.length > 0 && keyHelp(),
    el("div", { class: "bar" }, queueTabs(), status, undoButton, button("Download decisions", downloadDecisions), alerts),
    cards,
    items.length ? el("div", { class: "bar" }, more, button("Download this list", () => downloadList(name, items)))
      : el("p", { class: "empty" }, whyEmpty(name)));
}
