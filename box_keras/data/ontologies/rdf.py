"""What RDF triples say about a hierarchy: RDFS classes, OWL restrictions and SKOS concepts."""

import collections
import sys
from collections.abc import Iterable, Iterator
from typing import Any

from pyoxigraph import BlankNode, Literal, NamedNode

from box_keras.data import limits
from box_keras.data.draft import Draft
from box_keras.data.lines import clean
from box_keras.data.ontologies.naming import entity_name, property_names
from box_keras.data.ontologies.rdf_syntax import BASE
from box_keras.data.spellings import local_name, meaning
from box_keras.graphs.hierarchy import IS_A

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
SKOS = "http://www.w3.org/2004/02/skos/core#"
SKOS_XL = "http://www.w3.org/2008/05/skos-xl#"

_SUBCLASS = RDFS + "subClassOf"
_ENTITY_TYPES = (OWL + "Class", RDFS + "Class", SKOS + "Concept")
_OBSOLETE_CLASS = "http://www.geneontology.org/formats/oboInOwl#ObsoleteClass"
_CONJUNCTS = (OWL + "intersectionOf", RDF + "first", RDF + "rest")
_READ = {_SUBCLASS, RDF + "type", OWL + "onProperty", OWL + "someValuesFrom", *_CONJUNCTS}
_STATED = {_SUBCLASS: False, SKOS + "broader": False, SKOS + "narrower": True}
_INFERRED = {SKOS + "broaderTransitive": False, SKOS + "narrowerTransitive": True}

# The properties that give a text, the preferred one first.
_LABELS = (SKOS + "prefLabel", RDFS + "label", SKOS_XL + "literalForm")
_DEFINITIONS = (
    "http://purl.obolibrary.org/obo/IAO_0000115",
    SKOS + "definition",
    "http://purl.org/dc/terms/description",
    RDFS + "comment",
    SKOS + "scopeNote",
)

_Fact = tuple[str, str, str]


def parse(quads: Iterable[Any]) -> Draft:
    """Reads the triples of all graphs. Nothing is inferred, and no import is followed."""
    graph = _Graph(quads)
    graph.links[_SUBCLASS] = list(_conjuncts(graph))
    draft = Draft("its subclass axioms, existential restrictions and SKOS links", directed=True)
    dead = graph.deprecated | graph.typed(OWL + "DeprecatedClass") | {_OBSOLETE_CLASS}
    dead.update(child for child, parent in graph.links[_SUBCLASS] if parent == _OBSOLETE_CLASS)
    declared = [iri for iri, kind in graph.links[RDF + "type"] if kind in _ENTITY_TYPES]
    facts = [*_is_a_facts(graph), *_restriction_facts(graph, draft)]
    entities = dict.fromkeys(iri for iri in declared if not _is_blank(iri))
    entities.update(dict.fromkeys(iri for head, _, tail in facts for iri in (head, tail)))
    facts += _plain_facts(graph, entities if facts else None)

    labels = graph.labels()
    names = property_names(dict.fromkeys(relation for _, relation, _ in facts), labels)
    ends = dict.fromkeys(iri for head, _, tail in facts for iri in (head, tail))
    named = {iri: entity_name(iri.removeprefix(BASE)) or iri for iri in {**entities, **ends}}
    _add_local_names(labels, named)
    has_entry = set(declared)
    for iri, name in named.items():
        draft.annotate(name, labels.get(iri, ""), graph.definition(iri))
        if iri in has_entry or iri in dead:
            draft.declare(name, obsolete=iri in dead)
    for head, relation, tail in facts:
        draft.add(named[head], names[relation], named[tail])
    transitive = graph.typed(OWL + "TransitiveProperty")
    symmetric = graph.typed(OWL + "SymmetricProperty") | {SKOS + "related"}
    draft.transitive = {name for iri, name in names.items() if iri in transitive}
    draft.symmetric = {name for iri, name in names.items() if iri in symmetric}
    return draft


class _Graph:
    """The few kinds of triple that matter. A blank node is its id after `_:`."""

    def __init__(self, quads: Iterable[Any]) -> None:
        self.links: dict[str, list[tuple[str, str]]] = collections.defaultdict(list)
        self.deprecated: set[str] = set()
        self._labels: dict[str, tuple[int, int, str, str]] = {}
        self._definitions: dict[str, tuple[int, int, str, str]] = {}
        for count, quad in enumerate(quads):
            limits.check(count, 5 * limits.MAX_ROWS, "triples")
            predicate, value = quad.predicate.value, quad.object
            if isinstance(value, Literal):
                self._add_text(_node(quad.subject), predicate, value)
            elif predicate in _READ or not predicate.startswith((RDF, RDFS, OWL)):
                self.links[predicate].append((_node(quad.subject), _node(value)))

    def typed(self, kind: str) -> set[str]:
        return {iri for iri, its_kind in self.links[RDF + "type"] if its_kind == kind}

    def labels(self) -> dict[str, str]:
        for iri, label in self.links.get(SKOS_XL + "prefLabel", ()):
            if label in self._labels:
                self._labels[iri] = min(self._labels[label], self._labels.get(iri, (9, 0, "", "")))
        return {iri: best[-1] for iri, best in self._labels.items()}

    def definition(self, iri: str) -> str:
        return self._definitions[iri][-1] if iri in self._definitions else ""

    def _add_text(self, subject: str, predicate: str, literal: Any) -> None:
        if predicate == OWL + "deprecated" and literal.value.strip().lower() in ("true", "1"):
            self.deprecated.add(subject)
        for properties, texts in ((_LABELS, self._labels), (_DEFINITIONS, self._definitions)):
            if predicate in properties:
                language = (literal.language or "en").lower()
                foreign = language.partition("-")[0] != "en"
                text = (foreign, properties.index(predicate), language, clean(literal.value))
                texts[subject] = min(text, texts.get(subject, text))


def _node(term: Any) -> str:
    if isinstance(term, NamedNode):
        return sys.intern(term.value)
    return f"_:{term.value if isinstance(term, BlankNode) else ''}"


def _is_blank(node: str) -> bool:
    return node.startswith("_:")


def _named_links(graph: _Graph, predicate: str) -> Iterator[tuple[str, str]]:
    return (ends for ends in graph.links[predicate] if not any(map(_is_blank, ends)))


def _conjuncts(graph: _Graph) -> Iterator[tuple[str, str]]:
    """Yields the subclass axioms, with `x subClassOf (A and B)` as one for A and one for B."""
    inside = collections.defaultdict(list)
    for predicate in _CONJUNCTS:
        for node, part in graph.links[predicate]:
            if _is_blank(node) and part != RDF + "nil":
                inside[node].append(part)
    steps = 0
    for head, parent in graph.links[_SUBCLASS]:
        pending, seen = [parent], set()
        while pending:
            steps += 1
            limits.check(steps, 5 * limits.MAX_ROWS, "parts of class expressions")
            if (node := pending.pop()) not in inside:
                yield head, node
            elif node not in seen:
                seen.add(node)
                pending += reversed(inside[node])


def _is_a_facts(graph: _Graph) -> list[_Fact]:
    """Returns the stated links, or if there are none, SKOS's transitive ones."""
    for predicates in (_STATED, _INFERRED):
        facts = dict.fromkeys(
            (tail, IS_A, head) if downward else (head, IS_A, tail)
            for predicate, downward in predicates.items()
            for head, tail in _named_links(graph, predicate)
        )
        if facts:
            return list(facts)
    return []


def _restriction_facts(graph: _Graph, draft: Draft) -> Iterator[_Fact]:
    """Yields `x R y` for each `x subClassOf (R some y)`."""
    properties = dict(graph.links[OWL + "onProperty"])
    fillers = dict(graph.links[OWL + "someValuesFrom"])
    for head, parent in graph.links[_SUBCLASS]:
        fact = (head, properties.get(parent, "_:"), fillers.get(parent, "_:"))
        if not any(map(_is_blank, fact)):
            yield fact
        elif _is_blank(head) or _is_blank(parent):
            draft.dropped["other class expressions"] += 1


def _plain_facts(graph: _Graph, entities: dict[str, None] | None) -> Iterator[_Fact]:
    """Yields the other triples between `entities`: a link to a web page is no hierarchy."""
    annotations = graph.typed(OWL + "AnnotationProperty")
    for predicate in list(graph.links):
        if predicate in _READ or predicate in _STATED or predicate in _INFERRED:
            continue
        if predicate not in annotations or not meaning(predicate):
            for head, tail in _named_links(graph, predicate):
                if entities is None or (head in entities and tail in entities):
                    yield head, predicate, tail


def _add_local_names(labels: dict[str, str], named: dict[str, str]) -> None:
    """Labels an entity that has no label by its IRI's end, where that is no other's label."""
    ends = {iri: local_name(iri) for iri in named if iri not in labels and entity_name(iri) == iri}
    uses = collections.Counter([*ends.values(), *(labels[iri] for iri in named if iri in labels)])
    labels.update((iri, end) for iri, end in ends.items() if uses[end] == 1)
