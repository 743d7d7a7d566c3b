// Builds elements. A string only ever becomes a text node, so no name is read as markup.
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else node.setAttribute(name, value);
  }
  node.append(...children.flat().filter((child) => child !== null && child !== false));
  return node;
}
const el = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);
const shape = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const whole = (count) => count.toLocaleString("en");
const percent = (value) => value.toFixed(2);
const probability = (p) => (p > 0 && p < 1e-4 ? p.toExponential() : String(p));
const addressOf = (entity) => "#entity/" + encodeURIComponent(data.names[entity]);

function idOf(entity) {
  const differs = nameOf(entity) !== data.names[entity];
  return differs ? [" ", el("small", {}, el("bdi", {}, data.names[entity]))] : [];
}

function link(entity) {
  const name = el("bdi", {}, nameOf(entity));
  const named = entity < about.shown ? el("a", { href: addressOf(entity) }, name) : name;
  return el("span", {}, named, idOf(entity));
}

// Shows `first` rows, and more at each press of a button.
function table(headings, rows, cellsOf = (row) => row, first = 25) {
  const body = el("tbody");
  const more = el("button", { type: "button", click: () => show(200)?.querySelector("a")?.focus() });
  function show(count) {
    const from = body.childElementCount;
    for (const row of rows.slice(from, from + count)) {
      body.append(el("tr", {}, cellsOf(row).map((cell) => el("td", {}, cell))));
    }
    more.textContent = `Show more (${whole(rows.length - body.childElementCount)} left)`;
    more.hidden = body.childElementCount === rows.length;
    return body.children[from];
  }
  show(first);
  const head = el("thead", {}, el("tr", {}, headings.map((text) => el("th", { scope: "col" }, text))));
  return el("div", { class: "table" }, el("table", {}, head, body), more);
}
