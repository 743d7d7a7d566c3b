// The chain of stated facts behind a fact.

// The fewest stated facts that imply this one, or null.
function chainOf(head, slot, tail) {
  const chain = [];
  for (let step = impliedEnds(slot, HEAD, head).get(tail); step?.from; step = step.from) {
    chain.push([step.from.entity, about.relations[step.by].name, step.entity]);
  }
  return chain.length ? chain.reverse() : null;
}

function chainSection(head, slot, tail) {
  const chain = chainOf(head, slot, tail);
  const { name } = about.relations[slot];
  return chain && el("section", { "data-relation": name },
    el("h2", {}, sentence(head, name, tail)),
    paragraph(chain.length > 1 ? `This follows from ${chain.length} stated facts:` : "The data states this:"),
    el("ol", { class: "chain" }, chain.map((fact) => el("li", {}, el("div", {}, sentence(...fact)),
      data.definitions[fact[2]] ? aside(`${nameOf(fact[2])}: ${data.definitions[fact[2]]}`) : null))));
}

function whyView(one, other) {
  const chains = [[one, other], [other, one]]
    .flatMap(([head, tail]) => about.relations.map((_, slot) => chainSection(head, slot, tail))).filter(Boolean);
  return [
    heading("Why: ", el("bdi", {}, nameOf(one)), " and ", el("bdi", {}, nameOf(other))),
    chains.length ? chains : paragraph("No chain of stated facts leads from either to the other."),
  ];
}
