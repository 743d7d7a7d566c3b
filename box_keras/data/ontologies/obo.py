"""What an OBO flat file states, by the format's mapping to OWL."""

from box_keras.data.draft import Draft
from box_keras.data.ontologies import vocabulary as v
from box_keras.data.ontologies.axioms import Axioms
from box_keras.data.ontologies.naming import entity_name
from box_keras.data.ontologies.obo_syntax import HEADER, Clause, stanzas
from box_keras.graphs.hierarchy import IS_A

_SYNONYMS = {"synonym", *(f"{scope}_synonym" for scope in ("exact", "narrow", "broad", "related"))}
_TITLES = {*v.TITLES, "dc:title", "dce:title", "dcterms:title", "dct:title", "terms:title"}
_VERSIONS = {v.VERSIONS[0], "owl:versionInfo"}
_LEFT_OUT = {
    "disjoint_from": v.DISJOINTNESS,
    "equivalent_to": v.EQUIVALENCES,
}
_RELATION_AXIOMS = {
    *("is_a", "inverse_of", "domain", "range", "transitive_over", "holds_over_chain"),
    *("equivalent_to_chain", "equivalent_to", "disjoint_from", "intersection_of", "union_of"),
}


def parse(text: str) -> Draft:
    """Reads the terms. Imports are not followed."""
    axioms = Axioms("the is_a, relationship and intersection_of lines of its terms")
    for kind, id, clauses in stanzas(text):
        if kind == HEADER:
            _read_header(axioms.draft, clauses)
        elif kind == "Term":
            _read_term(axioms, entity_name(id), clauses)
        elif kind == "Typedef":
            _read_typedef(axioms, id, clauses)
        else:
            axioms.draft.dropped[v.INDIVIDUALS if kind == "Instance" else "other stanzas"] += 1
    return axioms.finished()


def _read_header(draft: Draft, clauses: list[Clause]) -> None:
    for clause in clauses:
        if clause.tag == "import":
            draft.dropped[v.IMPORTS] += 1
        elif clause.tag == "owl-axioms" or clause.tag.startswith("treat-xrefs-as-"):
            draft.dropped["owl-axioms and treat-xrefs lines"] += 1
        elif clause.tag in ("data-version", "version"):
            draft.version = clause.text()
        elif clause.tag == "ontology":
            draft.title = draft.title or clause.text()
        elif clause.tag == "property_value" and len(words := clause.value.split(None, 1)) == 2:
            value = clause._replace(value=words[1]).quotation()
            if words[0] in _TITLES:
                draft.title = value
            elif words[0] in _VERSIONS:
                draft.version = draft.version or value


def _read_term(axioms: Axioms, term: str, clauses: list[Clause]) -> None:
    draft = axioms.draft
    draft.declare(term, obsolete=_is_set(clauses, "is_obsolete"))
    for clause in clauses:
        if clause.tag in ("is_a", "relationship", "intersection_of"):
            _read_edge(axioms, term, clause)
        elif clause.tag == "name":
            label = clause.text()
            if draft.labels.get(draft.annotate(term, label)) != label:
                draft.add_synonym(term, label)
        elif clause.tag == "def":
            draft.annotate(term, definition=clause.quotation())
        elif clause.tag in _SYNONYMS:
            draft.add_synonym(term, clause.quotation())
        elif clause.tag == "alt_id":
            for id in clause.words(0)[:1]:
                draft.add_alternative_id(term, entity_name(id))
        elif clause.tag in ("replaced_by", "consider"):
            for id in clause.words(0)[:1]:
                draft.add_successor(term, entity_name(id))
        elif clause.tag not in ("is_obsolete", "union_of"):
            draft.dropped[_LEFT_OUT.get(clause.tag, v.ANNOTATIONS)] += 1
    draft.dropped[v.EXPRESSIONS] += any(clause.tag == "union_of" for clause in clauses)


def _read_edge(axioms: Axioms, term: str, clause: Clause) -> None:
    """A term lies within each part of its intersection: the genus, and each `relation target`."""
    edge = edge_of(clause)
    if "{" not in clause.value or axioms.admits(clause.qualifiers()):
        facts = axioms.defining if clause.tag == "intersection_of" else axioms.stated
        facts.append((term, *edge))


def edge_of(clause: Clause) -> tuple[str, str]:
    """Returns the relation's id and the tail of an is_a, relationship or intersection_of line."""
    words = clause.words(2 if clause.tag == "relationship" else 1)
    relation, tail = (IS_A, words[0]) if clause.tag == "is_a" or len(words) == 1 else words[:2]
    return relation, entity_name(tail)


def _read_typedef(axioms: Axioms, id: str, clauses: list[Clause]) -> None:
    axioms.labels[id] = next((clause.text() for clause in clauses if clause.tag == "name"), "")
    if _is_set(clauses, "is_transitive"):
        axioms.transitive.add(id)
    if _is_set(clauses, "is_symmetric"):
        axioms.symmetric.add(id)
    axioms.draft.dropped[v.ABOUT_RELATIONS] += sum(one.tag in _RELATION_AXIOMS for one in clauses)


def _is_set(clauses: list[Clause], flag: str) -> bool:
    return any(v.is_true(clause.words()[0]) for clause in clauses if clause.tag == flag)
