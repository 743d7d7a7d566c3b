// The search box, in the header and in the dialog that asks for an entity.
const MORE_RESULTS = 50;

// Says why an entity was found, if its own name does not, and where it is.
function hint(entity, text) {
  const has = (name) => folded(name).includes(folded(text));
  const other = has(nameOf(entity)) ? undefined : otherNames(entity).find(has);
  const parts = [...(other ? [`also ${other}`] : []), ...parentsOf(entity).slice(0, 1).map((one) => `in ${nameOf(one)}`)];
  return parts.map((part) => el("small", {}, ` · ${part}`));
}

// `offers` are listed while nothing is typed, each as an entity and a remark. `ids` are those of
// the field, the list and the count.
function finder({ ids, label, pick, allows = () => true, offers = [] }) {
  const input = el("input", {
    id: ids[0], type: "search", autocomplete: "off", spellcheck: "false", role: "combobox", placeholder: label,
    "aria-label": label, "aria-controls": ids[1], "aria-expanded": false, "aria-autocomplete": "list",
    input: search, focus: search, blur: () => reveal(false), keydown: step,
  });
  const results = el("ul", { id: ids[1], role: "listbox", "aria-label": "Matching entities", tabindex: -1 });
  const found = el("p", { id: ids[2], class: "faint", role: "status" });
  const more = button("Show more", () => listUpTo(results.childElementCount + MORE_RESULTS), { tabindex: -1 });
  const keepOpen = (event) => event.preventDefault(); // a click would take the focus first
  const popup = el("div", { class: "popup", hidden: "", mousedown: keepOpen }, results, el("div", { class: "bar" }, found, more));
  let [matches, remark] = [[], undefined];
  let chosen = 0;

  function reveal(isOpen) {
    popup.hidden = !isOpen;
    input.setAttribute("aria-expanded", isOpen);
  }

  function choose(at) {
    chosen = at < 0 ? results.childElementCount - 1 : at % (matches.length || 1);
    if (chosen >= results.childElementCount) listUpTo(chosen + MORE_RESULTS);
    [...results.children].forEach((item, own) => item.setAttribute("aria-selected", own === chosen));
    input.setAttribute("aria-activedescendant", results.children[chosen]?.id ?? "");
    results.children[chosen]?.scrollIntoView({ block: "nearest" });
  }

  function listUpTo(length) {
    const text = input.value.trim();
    for (let at = results.childElementCount; at < Math.min(length, matches.length); at++) {
      const entity = matches[at];
      results.append(el("li", { id: `${ids[1]}-${at}`, role: "option", click: () => pick(entity) },
        el("bdi", {}, nameOf(entity)), idOf(entity), text ? hint(entity, text) : el("small", {}, ` · ${offers[at][1]}`)));
    }
    more.hidden = length >= matches.length;
    const count = `${whole(matches.length)} found${more.hidden ? "" : `, ${whole(length)} shown`}`;
    found.textContent = matches.length ? [remark, count].join(" ").trim() : remark ?? "No entity on this page has that name.";
    found.hidden = !text;
  }

  function search() {
    const text = input.value.trim();
    const result = text ? matching(text) : { entities: offers.map(([entity]) => entity) };
    [matches, remark] = [result.entities.filter(allows), result.remark];
    results.replaceChildren();
    listUpTo(MORE_RESULTS);
    reveal(text !== "" || matches.length > 0);
    choose(0);
  }

  function step(event) {
    const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!by) return;
    event.preventDefault();
    choose(chosen + by);
  }

  function submit(event) {
    event.preventDefault();
    if (matches.length) pick(matches[chosen]);
  }

  return el("form", { class: "finder", role: "search", submit }, input, popup);
}

// If `objection` returns a sentence about the entity, the dialog shows it and stays open.
function askForEntity(question, pick, { offers, objection = () => null } = {}) {
  const refusal = el("p", { class: "bad", role: "alert" });
  const close = () => {
    dialog.close();
    dialog.remove();
  };
  const form = finder({
    ids: ["other", "others", "others-found"], label: "Search by name or id", offers,
    pick: (entity) => {
      const reason = objection(entity);
      if (reason) return refusal.replaceChildren(reason);
      close();
      pick(entity);
    },
  });
  const escape = (event) => event.key === "Escape" && close(); // the field would only clear itself
  const dialog = el("dialog", { "aria-label": question, close, keydown: escape },
    el("div", { class: "bar" }, el("h2", {}, question), button("Cancel", close)), refusal, form);
  document.body.append(dialog);
  dialog.showModal();
  form.querySelector("input").focus();
}
