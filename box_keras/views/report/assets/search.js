// The search box: whole names first, then beginnings, then the rest; short before long.
const MOST_RESULTS = 50;
const PLAIN = { ł: "l", ø: "o", đ: "d", ħ: "h", ı: "i", ß: "ss", æ: "ae", œ: "oe", _: " " }; // NFKD keeps them
const folded = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase()
  .replace(/[łøđħıßæœ_]/g, (letter) => PLAIN[letter]).trim();

function startSearch(open) {
  const [form, input, popup, results, found] =
    ["finder", "search", "popup", "results", "found"].map((id) => document.getElementById(id));
  const texts = data.definitions.map((_, one) => [folded(nameOf(one)), folded(data.names[one])]);
  let matches = [];
  let chosen = 0;

  function matching(wanted) {
    const tiers = [[], [], []];
    texts.forEach((both, entity) => {
      if (both.includes(wanted)) tiers[0].push(entity);
      else if (both.some((text) => text.startsWith(wanted))) tiers[1].push(entity);
      else if (both.some((text) => text.includes(wanted))) tiers[2].push(entity);
    });
    return tiers.flatMap((tier) => tier.sort((a, b) => texts[a][0].length - texts[b][0].length));
  }

  function reveal(isOpen) {
    popup.hidden = !isOpen;
    input.setAttribute("aria-expanded", isOpen);
  }

  function choose(at) {
    chosen = (at + matches.length) % matches.length;
    [...results.children].forEach((item, own) => item.setAttribute("aria-selected", own === chosen));
    input.setAttribute("aria-activedescendant", results.children[chosen]?.id ?? "");
    results.children[chosen]?.scrollIntoView({ block: "nearest" });
  }

  function search() {
    const wanted = folded(input.value);
    const all = wanted ? matching(wanted) : [];
    matches = all.slice(0, MOST_RESULTS);
    results.replaceChildren(...matches.map((entity, at) => {
      const parent = parentsOf[entity].slice(0, 1).map((one) => el("small", {}, ` · in ${nameOf(one)}`));
      return el("li", { id: `result-${at}`, role: "option", click: () => open(entity) },
        el("bdi", {}, nameOf(entity)), idOf(entity), parent);
    }));
    found.textContent = all.length ? `${whole(all.length)} found` : "No entity on this page has that name.";
    reveal(wanted !== "");
    choose(0);
  }

  input.addEventListener("input", search);
  input.addEventListener("focus", search);
  input.addEventListener("blur", () => reveal(false));
  popup.addEventListener("mousedown", (event) => event.preventDefault()); // keeps it open for a click
  input.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    choose(chosen + step);
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    if (matches.length) open(matches[chosen]);
  });
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === input) return;
    event.preventDefault();
    input.focus();
    input.select();
  });
}
