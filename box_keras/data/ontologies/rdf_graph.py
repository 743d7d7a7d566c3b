"""`Graph`: the triples that can matter to a hierarchy, by predicate, and a count of the others."""

import collections
import functools
import sys
from collections.abc import Iterable, Iterator
from typing import Any

from pyoxigraph import BlankNode, Literal, NamedNode

from box_keras.data import limits
from box_keras.data.lines import clean
from box_keras.data.ontologies import vocabulary as v
from box_keras.data.ontologies.vocabulary import OWL, RDF, RDFS, SKOS_XL

VALUES = (RDF + "value", SKOS_XL + "literalForm")
"""What gives the text of a note or a label that is a resource of its own."""

AT_LEAST = tuple(
    OWL + name
    for name in ("qualifiedCardinality", "minQualifiedCardinality", "cardinality", "minCardinality")
)
TEXTS = {*v.LABELS, *v.DEFINITIONS, *v.SYNONYMS, *v.TITLES, *v.VERSIONS}
TEXTS |= {v.ALTERNATIVE_ID, *v.SUCCESSORS}

_KEPT_LITERALS = {*TEXTS, *VALUES, *AT_LEAST, v.DEPRECATED}
_LEFT_OUT = {
    space + name: kind
    for kind, space, names in [
        (v.DISJOINTNESS, OWL, "disjointWith disjointUnionOf members"),
        (v.ABOUT_RELATIONS, RDFS, "subPropertyOf domain range"),
        (v.ABOUT_RELATIONS, OWL, "equivalentProperty propertyChainAxiom propertyDisjointWith"),
        (v.ABOUT_RELATIONS, OWL, "hasKey"),
        (v.ANNOTATIONS, RDFS, "seeAlso isDefinedBy"),
        ("sameAs and differentFrom axioms", OWL, "sameAs differentFrom distinctMembers"),
    ]
    for name in names.split()
}
# On a blank node these are parts of an expression, which is counted where it is used.
_LEFT_OUT_IF_NAMED = {
    OWL + "inverseOf": v.ABOUT_RELATIONS,
    **{OWL + name: v.EXPRESSIONS for name in ("unionOf", "complementOf", "oneOf")},
}
_OF_NO_USE = {OWL + name for name in ("annotatedSource", "annotatedProperty", "annotatedTarget")}


class Graph:
    """A blank node is its id after `_:`.

    Attributes:
        links: For each predicate, its (subject, object) pairs.
        literals: For each predicate, its (subject, text, language). No language is `""`.
        left_out: How many statements of each kind are in neither.
    """

    def __init__(self, quads: Iterable[Any]) -> None:
        self.links: dict[str, list[tuple[str, str]]] = collections.defaultdict(list)
        self.literals: dict[str, list[tuple[str, str, str]]] = collections.defaultdict(list)
        self.left_out: collections.Counter[str] = collections.Counter()
        for count, quad in enumerate(quads):
            limits.check(count, 5 * limits.MAX_ROWS, "triples")
            subject, predicate, value = _node(quad.subject), quad.predicate.value, quad.object
            if predicate in _LEFT_OUT:
                self.left_out[_LEFT_OUT[predicate]] += 1
            elif predicate in _LEFT_OUT_IF_NAMED:
                self.left_out[_LEFT_OUT_IF_NAMED[predicate]] += not is_blank(subject)
            elif not isinstance(value, Literal):
                if predicate not in _OF_NO_USE:
                    self.links[predicate].append((subject, _node(value)))
            elif predicate in _KEPT_LITERALS:
                language = sys.intern((value.language or "").lower())
                self.literals[predicate].append((subject, clean(value.value), language))
            else:
                self.left_out[v.ANNOTATIONS] += not is_blank(subject)

    @functools.cached_property
    def _notes(self) -> set[str]:
        """The nodes that only annotate an axiom."""
        return set(self.typed(OWL + "Axiom", RDF + "Statement"))

    def typed(self, *kinds: str) -> list[str]:
        return [node for node, kind in self.links[RDF + "type"] if kind in kinds]

    def named_links(self, predicate: str) -> Iterator[tuple[str, str]]:
        """Yields the links between IRIs, and counts the others as left out."""
        for ends in self.links[predicate]:
            if not any(map(is_blank, ends)):
                yield ends
            elif not all(map(is_blank, ends)) and ends[0] not in self._notes:
                self.left_out[v.NAMELESS] += 1


def is_blank(node: str) -> bool:
    return node.startswith("_:")


def _node(term: Any) -> str:
    if isinstance(term, NamedNode):
        return sys.intern(term.value)
    return f"_:{term.value if isinstance(term, BlankNode) else ''}"
