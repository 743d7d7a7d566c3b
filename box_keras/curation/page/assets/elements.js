// Builds elements. A string only ever becomes a text node, so no name is read as markup.
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else node.setAttribute(name, value);
  }
  node.append(...children.flat(Infinity).filter((child) => child !== null && child !== false));
  return node;
}
const el = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);
const shape = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const heading = (...text) => el("h1", { tabindex: -1 }, ...text);
const paragraph = (...text) => el("p", {}, ...text);
const aside = (...text) => el("p", { class: "faint" }, ...text);
const notice = (...text) => el("p", { class: "notice" }, ...text);
const section = (title, ...children) => el("section", {}, el("h2", {}, title), ...children);
const button = (text, click, more = {}) => el("button", { type: "button", click, ...more }, text);

const whole = (count) => count.toLocaleString("en");
const few = (texts, many, most = 3) => (texts.length > most ? `${whole(texts.length)} ${many}` : texts.join("; "));
const percent = (value) => value.toFixed(2);
function probability(value) {
  const p = Number(value.toPrecision(6)); // the digits that `query` prints
  return p > 0 && p < 1e-4 ? p.toExponential() : String(p);
}

const address = (view, ...entities) =>
  "#" + [view, ...entities.map((one) => encodeURIComponent(data.names[one]))].join("/");
const addressOf = (entity) => address("entity", entity);

function idOf(entity) {
  if (bare.has(entity)) return [" ", el("small", {}, "defined elsewhere")];
  const differs = entity < firstNew && nameOf(entity) !== data.names[entity];
  return differs ? [" ", el("small", { class: "id" }, el("bdi", {}, data.names[entity]))] : [];
}

function link(entity) {
  const name = el("bdi", {}, nameOf(entity));
  const named = entity < about.shown ? el("a", { href: addressOf(entity) }, name) : name;
  return el("span", {}, named, idOf(entity));
}

const actionWord = (action) => el("span", { class: action }, action);
const relationWord = (relation) => el("span", { class: "relation" }, relation);
const sentence = (head, relation, tail) => [link(head), " ", relationWord(relation), " ", link(tail)];

// Fills `body` with `first` rows, and with more at each press of the button that it returns.
// `lengthen.get(body)(length)` does the same from a script.
const lengthen = new WeakMap();
function showMore(body, rows, elementOf, first) {
  const more = button("", () => {
    const from = body.childElementCount;
    showUpTo(from + 200);
    body.children[from].querySelector("a")?.focus();
  });
  function showUpTo(length) {
    for (const row of rows.slice(body.childElementCount, length)) body.append(elementOf(row));
    more.textContent = `Show more (${whole(rows.length - body.childElementCount)} left)`;
    more.hidden = body.childElementCount === rows.length;
  }
  body.classList.add("paged");
  lengthen.set(body, showUpTo);
  showUpTo(first);
  return more;
}

// On a narrow screen, a table of more than three columns shows each row as a block of named cells.
function table(headings, rows, cellsOf = (row) => row, first = 25) {
  const body = el("tbody");
  const cell = (content, at) => el("td", { "data-heading": headings[at] }, content);
  const more = showMore(body, rows, (row) => el("tr", {}, cellsOf(row).map(cell)), first);
  const head = el("thead", {}, el("tr", {}, headings.map((text) => el("th", { scope: "col" }, text))));
  return el("div", { class: "table" }, el("table", headings.length > 3 ? { class: "wide" } : {}, head, body), more);
}

// Ignores the repeats of a held key and the second click of a double click.
const once = (action) => (event) => event.repeat || event.detail > 1 || action();

// Calls the action that a key names, unless the key is typed into a field or is the browser's.
const onKeys = (actions) => (event) => {
  const isTaken = event.ctrlKey || event.metaKey || event.altKey
    || event.target.closest("input:not([type=checkbox]), select, dialog");
  if (isTaken || !Object.hasOwn(actions, event.key)) return;
  event.preventDefault();
  actions[event.key](event);
};
