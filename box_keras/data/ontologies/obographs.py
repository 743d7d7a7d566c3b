"""OBO Graphs JSON: `{"graphs": [{"nodes": [...], "edges": [{"sub", "pred", "obj"}]}]}`."""

from typing import Any

from box_keras.data.draft import Draft
from box_keras.data.lines import clean
from box_keras.data.ontologies.naming import entity_name, property_names
from box_keras.errors import InputError
from box_keras.messages import quoted

_BETWEEN_PROPERTIES = ("subPropertyOf", "inverseOf")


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
    draft = Draft("the edges of its graphs", directed=True)
    graphs = _objects(document, "graphs") or [document]
    properties = {}
    for node in (node for graph in graphs for node in _objects(graph, "nodes")):
        name, meta = _required(node, "id"), node.get("meta")
        if node.get("type") == "PROPERTY":
            properties[name] = _text(node, "lbl")
            continue
        meta = meta if isinstance(meta, dict) else {}
        texts = entity_name(name), _text(node, "lbl"), _text(meta.get("definition"), "val")
        obsolete = meta.get("deprecated") in (True, "true")
        if obsolete or node.get("type") == "CLASS":
            draft.declare(*texts, obsolete=obsolete)
        else:
            draft.annotate(*texts)
    facts = [
        tuple(_required(edge, key) for key in ("sub", "pred", "obj"))
        for graph in graphs
        for edge in _objects(graph, "edges")
    ]
    names = property_names(dict.fromkeys(relation for _, relation, _ in facts), properties)
    for head, relation, tail in facts:
        if relation not in _BETWEEN_PROPERTIES and head not in properties:
            draft.add(entity_name(head), names[relation], entity_name(tail))
    return draft


def _objects(owner: Any, key: str) -> list[dict[str, Any]]:
    items = (owner.get(key) or []) if isinstance(owner, dict) else None
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise InputError(f"In OBO Graphs, {key!r} is a list of objects. See --format.")
    return items


def _text(owner: Any, key: str) -> str:
    value = owner.get(key) if isinstance(owner, dict) else None
    return clean(value) if isinstance(value, str) else ""


def _required(owner: dict[str, Any], key: str) -> str:
    if text := _text(owner, key):
        return text
    raise InputError(f"An OBO Graphs node or edge has no {key!r}: {quoted(str(owner))}. Add it.")
