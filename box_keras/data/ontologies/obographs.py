"""OBO Graphs JSON: `{"graphs": [{"nodes": [...], "edges": [{"sub", "pred", "obj"}]}]}`."""

from typing import Any

from box_keras.core.errors import InputError
from box_keras.core.messages import quoted
from box_keras.data.draft import Draft
from box_keras.data.lines import clean
from box_keras.data.ontologies import vocabulary as v
from box_keras.data.ontologies.axioms import Axioms
from box_keras.data.ontologies.naming import entity_name
from box_keras.data.spellings import local_name
from box_keras.graphs.hierarchy import IS_A

_BETWEEN_PROPERTIES = ("subPropertyOf", "inverseOf")
_DEPRECATED = (v.DEPRECATED, "owl:deprecated")


def matches(document: Any) -> bool:
    if not isinstance(document, dict):
        return False
    graphs = document.get("graphs", [document])
    first = graphs[0] if isinstance(graphs, list) and graphs else None
    edges = first.get("edges") if isinstance(first, dict) else None
    if isinstance(edges, list) and edges and isinstance(edges[0], dict):
        return "pred" in edges[0] and "sub" in edges[0]
    return "graphs" in document and isinstance(first, dict)


def parse(document: Any) -> Draft:
    """Reads every graph of a document. The format cannot say that a relation is transitive."""
    axioms = Axioms("the edges and logical definitions of its graphs")
    graphs = _objects(document, "graphs") or [document]
    for node in (node for graph in graphs for node in _objects(graph, "nodes")):
        if node.get("type") == "PROPERTY":
            axioms.labels[_required(node, "id")] = _text(node, "lbl")
        else:
            _read_node(axioms.draft, node)
    for graph in graphs:
        _read_header(axioms.draft, graph)
        for edge in _objects(graph, "edges"):
            _read_edge(axioms, edge)
        for definition in _objects(graph, "logicalDefinitionAxioms"):
            _read_definition(axioms, definition)
        _count_the_rest(axioms.draft, graph)
    return axioms.finished()


def _read_header(draft: Draft, graph: dict[str, Any]) -> None:
    values = _values(graph)
    titles = [value for key, value in values if key in v.TITLES]
    versions = [value for key, value in values if key in v.VERSIONS]
    draft.title = draft.title or next(iter(titles), _text(graph, "lbl"))
    draft.version = draft.version or next(iter(versions), _text(graph.get("meta"), "version"))
    draft.dropped[v.IMPORTS] += sum(key == v.OWL + "imports" for key, _ in values)


def _read_node(draft: Draft, node: dict[str, Any]) -> None:
    name, meta, values = entity_name(_required(node, "id")), _meta(node), _values(node)
    draft.annotate(name, _text(node, "lbl"), _text(meta.get("definition"), "val"))
    marks = [meta.get("deprecated"), *(value for key, value in values if key in _DEPRECATED)]
    obsolete = any(map(v.is_true, marks))
    if obsolete or node.get("type") == "CLASS":
        draft.declare(name, obsolete=obsolete)
    draft.dropped[v.INDIVIDUALS] += node.get("type") == "INDIVIDUAL"
    for synonym in _items(meta, "synonyms"):
        draft.add_synonym(name, _text(synonym, "val"))
    for key, value in values:
        if key in (v.ALTERNATIVE_ID, "oboInOwl:hasAlternativeId"):
            draft.add_alternative_id(name, entity_name(value))
        elif key in v.SUCCESSORS:
            draft.add_successor(name, entity_name(value))
        elif key in v.SYNONYMS:
            draft.add_synonym(name, value)
        elif key not in _DEPRECATED:
            draft.dropped[v.ANNOTATIONS] += 1
    for key in ("xrefs", "comments", "subsets"):
        draft.dropped[v.ANNOTATIONS] += len(_items(meta, key))


def _read_edge(axioms: Axioms, edge: dict[str, Any]) -> None:
    head, relation, tail = (_required(edge, key) for key in ("sub", "pred", "obj"))
    if local_name(relation) in _BETWEEN_PROPERTIES or head in axioms.labels:
        axioms.draft.dropped[v.ABOUT_RELATIONS] += 1
    elif head.startswith("_:") or tail.startswith("_:"):
        axioms.draft.dropped[v.NAMELESS] += 1
    elif axioms.admits(dict(_values(edge))):
        if relation == "type" and tail in (v.OWL + "DeprecatedClass", "owl:DeprecatedClass"):
            axioms.draft.declare(entity_name(head), obsolete=True)
        else:
            axioms.stated.append((entity_name(head), relation, entity_name(tail)))


def _read_definition(axioms: Axioms, definition: dict[str, Any]) -> None:
    parts = [(IS_A, clean(str(genus or ""))) for genus in _items(definition, "genusIds")]
    for restriction in _items(definition, "restrictions"):  # null, where it could not be written
        parts.append((_text(restriction, "propertyId"), _text(restriction, "fillerId")))
    head = entity_name(_required(definition, "definedClassId"))
    for relation, tail in parts:
        if relation and tail:
            axioms.defining.append((head, relation, entity_name(tail)))
        else:
            axioms.draft.dropped[v.EXPRESSIONS] += 1


def _count_the_rest(draft: Draft, graph: dict[str, Any]) -> None:
    draft.dropped[v.EQUIVALENCES] += len(_items(graph, "equivalentNodesSets"))
    draft.dropped[v.ABOUT_RELATIONS] += len(_items(graph, "propertyChainAxioms"))
    for axiom in _items(graph, "domainRangeAxioms"):
        draft.dropped[v.NOT_EXISTENTIAL] += len(_items(axiom, "allValuesFromEdges"))
        for key in ("domainClassIds", "rangeClassIds"):
            draft.dropped[v.ABOUT_RELATIONS] += len(_items(axiom, key))


def _meta(owner: dict[str, Any]) -> dict[str, Any]:
    return owner["meta"] if isinstance(owner.get("meta"), dict) else {}


def _values(owner: dict[str, Any]) -> list[tuple[str, str]]:
    """Returns the (property, value) of each annotation of a graph, a node or an edge."""
    items = _items(_meta(owner), "basicPropertyValues")
    return [(_text(item, "pred"), _text(item, "val")) for item in items]


def _items(owner: Any, key: str) -> list[Any]:
    """Returns an optional list. A value that stands alone is a list of one."""
    value = owner.get(key) if isinstance(owner, dict) else None
    return value if isinstance(value, list) else [value] if value else []


def _objects(owner: Any, key: str) -> list[dict[str, Any]]:
    items = (owner.get(key) or []) if isinstance(owner, dict) else None
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise InputError(f"In OBO Graphs, {key!r} is a list of objects. See `format`.")
    return items


def _text(owner: Any, key: str) -> str:
    value = owner.get(key) if isinstance(owner, dict) else None
    return clean(str(value)) if isinstance(value, str | bool) else ""


def _required(owner: dict[str, Any], key: str) -> str:
    if text := _text(owner, key):
        return text
    raise InputError(f"An object of OBO Graphs has no {key!r}: {quoted(str(owner))}. Add it.")
