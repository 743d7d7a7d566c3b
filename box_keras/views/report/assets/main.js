// Shows the view that the address names, so that Back and bookmarks work.
function currentView() {
  const [kind, name] = location.hash.slice(1).split("/");
  if (kind !== "entity") return kind === "wrong" ? wrongFacts() : kind === "missing" ? missingFacts() : overview();
  let entity;
  try {
    entity = numberOf.get(decodeURIComponent(name));
  } catch {
    // A garbled address names no entity.
  }
  if (entity !== undefined) return entityView(entity);
  return [heading("Not on this page"), paragraph("No entity here has that id. Try the search.")];
}

function showView() {
  const main = document.getElementById("main");
  main.replaceChildren(...currentView().filter(Boolean));
  for (const tab of document.querySelectorAll("nav a")) {
    if (tab.hash === (location.hash || "#overview")) tab.setAttribute("aria-current", "page");
    else tab.removeAttribute("aria-current");
  }
  return main.querySelector("h1");
}

function goOn() {
  showView().focus();
  scrollTo(0, 0);
}

addEventListener("hashchange", goOn);
startSearch((entity) => {
  if (location.hash === addressOf(entity)) goOn();
  else location.hash = addressOf(entity);
});
showView();
