// The zoomable picture of an entity's box among its neighbours.
const WIDTH = Math.max(Math.min(innerWidth - 32, 780), 300); // so that its text keeps its size on a phone
const [HEIGHT, MARGIN, ZOOM_STEP] = [Math.min(WIDTH, 480), 14, 1.5];
const TREMOR = 6; // pixels

function picture(entity) {
  const boxes = neighbourhood(entity);
  const dims = bestDims(boxes);
  const caption = el("div");
  const svg = shape("svg", {
    viewBox: `0 0 ${WIDTH} ${HEIGHT}`, tabindex: 0, role: "group",
    "aria-label": `The box of ${nameOf(entity)} among its neighbours`,
  });
  let scale = "rank";
  let placed, view; // the rectangles, and the span of each axis that is in sight

  function fit(some) {
    view = ["x", "y"].map((axis, at) => {
      const ends = some.flatMap((one) => one[axis]);
      const [low, high] = [Math.min(...ends), Math.max(...ends)];
      const room = ((high - low || 1) * MARGIN) / [WIDTH, HEIGHT][at];
      return [low - room, high + room];
    });
    draw();
  }

  function layOut() {
    placed = arranged(projected(boxes, dims), dims, scale);
    const drawn = boxes.filter((box) => placed.some((one) => one.box === box));
    caption.replaceChildren(legend(drawn), tally(entity, drawn), caveats(drawn, boxes, dims, scale), softEdges(drawn) || "");
    fit(placed);
  }

  // Zooms by `factor` about a point, then shifts. Both are shares of the view.
  function move(factor, centre = [0.5, 0.5], shift = [0, 0]) {
    const moved = view.map(([low, high], at) => {
      const size = (high - low) / factor;
      const start = low + centre[at] * (high - low - size) + shift[at] * size;
      return [start, start + size];
    });
    if (moved.every(([low, high]) => high - low > 1e-9 && high - low < 1e12)) view = moved;
    draw();
  }

  function draw() {
    const pixel = (at, size) => (value) =>
      Math.min(Math.max(((value - view[at][0]) / (view[at][1] - view[at][0])) * size, -9), size + 9);
    const drawn = placed.map(({ box, x, y }) => (
      { box, x: x.map(pixel(0, WIDTH)), y: y.map(pixel(1, HEIGHT)) }));
    svg.replaceChildren(...drawn.map(outline), ...labels(drawn));
  }

  const toEntity = () => fit(placed.filter(({ box }) => box.role === "named"));
  const keys = {
    "+": () => move(ZOOM_STEP), "=": () => move(ZOOM_STEP), "-": () => move(1 / ZOOM_STEP),
    0: () => fit(placed), 1: toEntity,
    ArrowLeft: () => move(1, undefined, [-0.1, 0]), ArrowRight: () => move(1, undefined, [0.1, 0]),
    ArrowUp: () => move(1, undefined, [0, -0.1]), ArrowDown: () => move(1, undefined, [0, 0.1]),
  };
  listen(svg, keys, move);

  const choice = (id, text, options, chosen, change) => el("label", {}, `${text} `, el("select",
    { id, change: (event) => { change(event.target.value); layOut(); } },
    options.map((one) => el("option", one === chosen ? { selected: "" } : {}, String(one)))));
  const controls = el("div", { class: "controls" },
    choice("across", "Across", ALL_DIMS, dims[0], (value) => { dims[0] = Number(value); }),
    choice("down", "Down", ALL_DIMS, dims[1], (value) => { dims[1] = Number(value); }),
    choice("scale", "Scale", ["rank", "linear"], scale, (value) => { scale = value; }),
    button("+", keys["+"], { "aria-label": "Zoom in" }), button("−", keys["-"], { "aria-label": "Zoom out" }),
    button("This box", toEntity), button("All boxes", keys[0]));
  layOut();
  return el("section", { class: "picture" },
    el("h2", {}, "Its box ", el("small", {}, `in two of ${about.dim} dimensions`)),
    controls, svg, caption, aside("Hold Ctrl and scroll to zoom, and drag to move. Keys: + − 0 1 and the arrows."));
}

// Says how many of the entity's relatives are drawn.
function tally(entity, drawn) {
  const siblings = new Set(parentsOf(entity).flatMap(childrenOf));
  siblings.delete(entity);
  const phrase = (some, one, many) => {
    const count = drawn.filter((box) => !box.slot && some.includes(box.entity)).length;
    if (some.length < 2) return some.length && `${count ? "" : "not "}its ${one}`;
    return `${count < some.length ? `${count || "none"} of ` : ""}its ${whole(some.length)} ${many}`;
  };
  const counts = [phrase(parentsOf(entity), "parent", "parents"), phrase(childrenOf(entity), "child", "children"),
    phrase([...siblings], "sibling", "siblings")].filter(Boolean);
  return aside(counts.length > 0 && `Drawn: ${counts.join(", ")}.`);
}

function softEdges(drawn) {
  const outside = drawn.flatMap((box) => drawn.filter((other) => box.belongs.has(other) && !box.inside.has(other))
    .map((other) => `${box.text} in ${other.text}`));
  return (about.isTrained || outside.length > 0) && aside("A trained model's edges are soft, and the lines mark where they fade. " +
    "So a box may stick out of another, or lie just beside it, while the model accepts the fact. ",
  outside.length > 0 && `Accepted, though not wholly inside: ${few(outside, "pairs of boxes")}. `,
  "Go by the probabilities in the lists.");
}

function caveats(drawn, wanted, dims, scale) {
  const omitted = wanted.filter((box) => !drawn.includes(box)).map((box) => box.text);
  const pairs = seemingOverlaps(drawn, dims).filter(([a, b]) => !a.belongs.has(b) && !b.belongs.has(a))
    .map(([a, b]) => `${a.text} and ${b.text}`);
  return aside(`A box drawn inside another lies inside it in every dimension${about.isTrained ? ", or the model accepts that" : ""}. `,
    omitted.length ? `Not drawn, because in two dimensions they would overlap boxes that they are not related to: ${few(omitted, "boxes")}. ` : null,
    pairs.length ? `Apart, though they seem to overlap: ${few(pairs, "pairs of boxes")}. ` : null,
    scale === "rank" ? "The rank scale keeps only the order of the edges: size means nothing." : null);
}

function outline({ box, x, y }) {
  const colour = ROLES[box.role];
  return shape("rect", {
    x: x[0], y: y[0], width: Math.max(x[1] - x[0], 2), height: Math.max(y[1] - y[0], 2),
    "data-role": box.role, "data-id": data.names[box.entity], "data-relation": about.relations[box.slot].name,
    fill: colour, "fill-opacity": box.role === "named" ? 0.14 : box.slot ? 0 : 0.05, stroke: colour,
    "stroke-width": box.role === "named" ? 2.5 : 1, "stroke-dasharray": box.slot ? "6 3" : "none",
  }, shape("title", {}, box.text));
}

// A label stands in its box's top left corner, or lower if that is taken; with no room it waits
// for a closer view.
function labels(drawn) {
  const taken = [];
  const namedFirst = [...drawn].sort((a, b) => (b.box.role === "named") - (a.box.role === "named"));
  return namedFirst.flatMap(({ box, x, y }) => {
    if (x[1] < 0 || y[1] < 0 || x[0] > WIDTH || y[0] > HEIGHT) return [];
    const width = 6.5 * box.text.length;
    const left = Math.min(Math.max(x[0], 0) + 4, WIDTH - width);
    const isFree = (top) => taken.every((other) =>
      Math.abs(other.top - top) >= 12 || other.left > left + width || other.right < left);
    let top = Math.max(y[0], 0) + 13;
    while (!isFree(top)) if ((top += 6) > y[1]) return [];
    taken.push({ top, left, right: left + width });
    const weight = box.role === "named" ? "bold" : "normal";
    const text = shape("text", { x: left, y: top, fill: ROLES[box.role], "font-weight": weight }, box.text);
    return [box.entity < about.shown ? shape("a", { href: addressOf(box.entity), tabindex: -1 }, text) : text];
  });
}

function legend(boxes) {
  const words = { named: "this entity", parent: "ancestor", related: "things with that relation (dashed)" };
  const used = Object.keys(ROLES).filter((role) => boxes.some((box) => box.role === role));
  return aside(used.map((role) =>
    el("span", { style: `color: ${ROLES[role]}; margin-right: 14px; display: inline-block` }, `■ ${words[role] ?? role}`)));
}

function listen(svg, keys, move) {
  const share = (x, y) => {
    const frame = svg.getBoundingClientRect();
    return [x / frame.width, y / frame.height];
  };
  svg.addEventListener("keydown", onKeys(keys));
  svg.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    const { left, top } = svg.getBoundingClientRect();
    move(1.2 ** -Math.sign(event.deltaY), share(event.clientX - left, event.clientY - top));
  }, { passive: false });
  // A drag redraws the labels, and so loses a click on one. It begins only past a hand's tremor.
  let last;
  svg.addEventListener("pointerdown", (event) => { last = event; });
  svg.addEventListener("dragstart", (event) => event.preventDefault());
  svg.addEventListener("pointermove", (event) => {
    if (event.buttons !== 1) last = undefined;
    if (!last) return;
    const [x, y] = [last.clientX - event.clientX, last.clientY - event.clientY];
    if (last.type === "pointerdown" && Math.hypot(x, y) < TREMOR) return;
    svg.setPointerCapture(event.pointerId);
    last = event;
    move(1, undefined, share(x, y));
  });
}
