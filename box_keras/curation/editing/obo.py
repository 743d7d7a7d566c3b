"""Changes to an OBO flat file."""

import re

from box_keras.curation.editing.changes import Changes
from box_keras.curation.editing.document import Document
from box_keras.curation.editing.table import Spellings
from box_keras.data.ontologies.axioms import Axioms
from box_keras.data.ontologies.naming import entity_name, property_names
from box_keras.data.ontologies.obo import edge_of
from box_keras.data.ontologies.obo_syntax import Clause, stanzas
from box_keras.graphs.hierarchy import IS_A

_EDGES = ("is_a", "relationship", "intersection_of")
_AFTER = ("is_obsolete", "replaced_by", "consider", "created_by", "creation_date")
_AFTER_IS_A = ("intersection_of", "union_of", "equivalent_to", "disjoint_from", "relationship")
_ID = re.compile(r"(?:\\.|[^\s!{])+")
_DEFINING = "It is part of a logical definition, on line {:,}. Change that in an ontology editor."


def edit_obo(document: Document, changes: Changes, spellings: Spellings) -> None:
    """A new line goes where the format's order of tags has it, and a new term after the last."""
    terms: dict[str, list[Clause]] = {}
    labels, spelt, end = {}, {}, 0
    for kind, id, clauses in stanzas("\n".join(document.lines.values()), with_ids=True):
        if kind == "Term":
            terms.setdefault(entity_name(id), []).extend(clauses)
            written = next(one.value for one in clauses if one.tag == "id")
            spelt[entity_name(id)], end = _ID.findall(written)[0], clauses[-1].number
        elif kind == "Typedef":
            labels[id] = next((one.text() for one in clauses if one.tag == "name"), "")
    used = (edge_of(one)[0] for some in terms.values() for one in some if one.tag in _EDGES)
    names = property_names(dict.fromkeys(used), labels)
    ids = {name: id for id, name in reversed(names.items())}
    alternatives = dict(zip(changes.after.names, changes.after.alternative_ids, strict=True))
    fresh: dict[str, list[str]] = {id: [] for id in changes.alone if id not in terms}
    for move in changes.moves():
        if move.row.head not in terms and re.search(r"[\s!{]", move.row.head):
            raise move.row.refusal(
                "A term in OBO needs an id, such as ABC:0001. Write one as head."
            )
        freed = []
        for head, name, tail in spellings(move.old) if move.old else ():
            for clause in (one for one in terms.get(head, []) if one.tag in _EDGES):
                relation, target = edge_of(clause)
                is_fact = Axioms("").admits(clause.qualifiers())
                if is_fact and names[relation] == name and target in (tail, *alternatives[tail]):
                    if move.old and clause.tag == "intersection_of":
                        raise move.old.refusal(_DEFINING.format(clause.number))
                    freed.append((head, clause.number))
                    del document.lines[clause.number]
        if not move.new:
            continue
        head, name, tail = spellings(move.new)[0]
        line = "is_a: " if ids[name] == IS_A else f"relationship: {ids[name]} "
        line += spelt.get(tail, tail)
        line += f" ! {_escaped(changes.label(tail))}" * bool(changes.label(tail))
        if freed and freed[0][0] == head:
            document.lines[freed[0][1]] = line
        elif head in terms:
            later = _AFTER + _AFTER_IS_A * (ids[name] == IS_A)
            document.insert(max(x.number for x in terms[head] if x.tag not in later), line)
        else:
            fresh.setdefault(head, []).append(line)
    while document.lines.get(end + 1, "").startswith("!"):
        end += 1
    for id in {**changes.new, **fresh}:
        definition = changes.new[id].definition if id in changes.new else ""
        texts = [f"name: {_escaped(changes.label(id))}"] * bool(changes.label(id))
        texts += [f'def: "{_escaped(definition)}" []'] * bool(definition)
        document.insert(end, "", "[Term]", f"id: {id}", *texts, *sorted(fresh.get(id, [])))


def _escaped(text: str) -> str:
    return re.sub(r'([\\"!{])', r"\\\1", " ".join(text.split()))
