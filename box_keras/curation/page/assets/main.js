// Shows the view that the address names, so that bookmarks work, and Back returns to the same place.
const main = document.getElementById("main");
const pageTitle = document.getElementById("title").textContent;
let visit; // aborted when another view is shown

function decoded(part) {
  try {
    return decodeURIComponent(part);
  } catch {
    return part; // a garbled address
  }
}

// A bookmark may have an id that has since become obsolete, or another entity's alternative id.
function notFoundView(id) {
  const { entities, remark } = entitiesWithId(id);
  return [heading("Not on this page"), paragraph(remark ?? "No entity here has that id. Try the search."),
    el("ul", {}, entities.map((entity) => el("li", {}, link(entity))))];
}

function viewAt(name, parts) {
  const [one, other] = parts.map((id) => numberOf.get(id));
  if (Object.hasOwn(QUEUES, name)) return reviewView(name, visit.signal);
  if (name === "earlier") return earlierView(() => { leave(); arrive(); });
  if (name === "errors") return errorsView();
  if (name === "entity" && one < about.shown) return entityView(one);
  if (name === "why" && one !== undefined && other !== undefined) return whyView(one, other);
  return parts.length ? notFoundView(parts[0]) : overview();
}

function showView() {
  const [name, ...parts] = (location.hash.slice(1) || "overview").split("/");
  visit?.abort();
  visit = new AbortController();
  document.querySelector("dialog")?.remove(); // it belongs to the view that is left
  main.replaceChildren();
  fill(main, {}, [viewAt(name, parts.map(decoded))]);
  for (const tab of document.querySelectorAll("nav a")) {
    const isAbove = tab.hash === "#review" && !main.contains(tab) && main.querySelector(".review");
    if (tab.hash === `#${name}` || isAbove) tab.setAttribute("aria-current", "page");
    else tab.removeAttribute("aria-current");
  }
  const title = main.querySelector("h1");
  document.title = [...new Set([title.textContent, pageTitle])].join(" · ");
  title.focus();
  scrollTo(0, 0);
}

// For each entry of the history that was left: its lists' lengths, its focus, and how far down it was.
const places = new Map();
const pagedLists = () => [...main.querySelectorAll(".paged")];
const stops = () => [...main.querySelectorAll("a, .card")];
let entry;

function leave() {
  const lengths = pagedLists().map((list) => list.childElementCount);
  places.set(entry, { lengths, focus: stops().indexOf(document.activeElement), top: scrollY });
}

function arrive() {
  entry = history.state ?? `${performance.timeOrigin} ${places.size}`;
  history.replaceState(entry, "");
  showView();
  if (!places.has(entry)) return;
  const { lengths, focus, top } = places.get(entry);
  pagedLists().forEach((list, at) => lengthen.get(list)(lengths[at]));
  stops()[focus]?.focus();
  scrollTo(0, top);
}

function openEntity(entity) {
  if (location.hash === addressOf(entity)) showView();
  else location.hash = addressOf(entity);
}

const search = finder({
  ids: ["search", "results", "found"], label: "Search by name, id or path (press /)",
  pick: openEntity, allows: (entity) => entity < about.shown,
});
document.querySelector("header").append(search);
document.addEventListener("keydown", onKeys({ "/": () => { search[0].focus(); search[0].select(); } }));
history.scrollRestoration = "manual";
addEventListener("hashchange", () => { leave(); arrive(); });
arrive();
