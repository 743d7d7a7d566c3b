"""Everything that the page shows, as plain JSON values. The page computes no probability."""

import base64
from typing import Any

import numpy as np

import box_keras
from box_keras.curation.page.lists import Lists, all_lists, probabilities
from box_keras.curation.page.review import Review
from box_keras.curation.page.selection import Selection
from box_keras.data import wordnet
from box_keras.graphs.edges import as_edges
from box_keras.graphs.hierarchy import Hierarchy
from box_keras.graphs.revisions import has_facts
from box_keras.scoring.all_pairs import AllPairs
from box_keras.space.boxes import BoxSpace
from box_keras.training.settings import FAITHFUL

_MOST_ERRORS = 500  # of each kind, for each relation
_LOCAL = "flags", "split_dir"  # a page is passed around, and these settings name folders


def contents(space: BoxSpace, chosen: Selection, review: Review) -> dict[str, Any]:
    """The page numbers the entities from 0, in the order of `Selection.named`."""
    data, boxed, asked = space.hierarchy, chosen.boxed, review.entities()
    lists = list(all_lists(space.scorer, data, space.thresholds, boxed))
    errors = [table for name in data.relations for table in _errors(space, name, boxed)]
    mentioned = [asked, *(some.other for some in lists), *(one["pairs"].ravel() for one in errors)]
    entities = chosen.named(data, mentioned)
    number = np.full(data.n_entities, -1)
    number[entities] = np.arange(len(entities))
    return {
        "about": _about(space, chosen),
        **_texts(data, entities, chosen.shown, asked),
        "idle": np.flatnonzero(~has_facts(data)[chosen.shown]).tolist(),
        "stated": [_stated(space, name, number) for name in data.relations],
        "boxes": _boxes(space, chosen, number),
        "obsolete": list(data.obsolete.items()),
        "lists": [_packed(some, boxed, number) for some in lists],
        "errors": [table | {"pairs": number[table["pairs"]].tolist()} for table in errors],
        "review": review.contents(),
    }


def _about(space: BoxSpace, chosen: Selection) -> dict[str, Any]:
    data = space.hierarchy
    relations = [
        {"name": name, "threshold": space.thresholds[name], "edges": len(data.edges(name))}
        | {"transitive": name in data.transitive}
        for name in data.relations
    ]
    settings = {name: value for name, value in space.settings.items() if name not in _LOCAL}
    return {
        "source": data.source,
        "title": data.title,
        "release": data.version,
        "leftOut": _left_out(data, settings.pop("left_out", None)),
        "entities": data.n_entities,
        "idle": int((~has_facts(data)).sum()),
        "boxed": len(chosen.boxed),
        "shown": len(chosen.shown),
        "root": chosen.root,
        "dim": space.dim,
        "isTrained": settings.get("recipe") != FAITHFUL,
        "relations": relations,
        "settings": settings,
        "metrics": {"all_pairs": space.metrics.get("all_pairs") or space.evaluate()}
        | space.metrics,
        "version": box_keras.__version__,
    }


def _left_out(data: Hierarchy, counts: dict[str, int] | None) -> list[Any] | None:
    """Returns what the source has and the model lacks, with its count if that is known."""
    if not data.source.startswith(wordnet.PREFIX):
        return None if counts is None else list(counts.items())
    return [
        *(counts or {}).items(),
        ("other synsets of WordNet, with their facts", wordnet.N_SYNSETS - data.n_entities),
        ("facts of WordNet's other relations", None),
    ]


def _boxes(space: BoxSpace, chosen: Selection, number: np.ndarray) -> dict[str, Any]:
    """Each box, with its entity and its relation's slot. A neighbour has only its own box."""
    data = space.hierarchy
    owners = [np.union1d(chosen.boxed, chosen.neighbours(data))]
    owners += [chosen.boxed] * (len(data.relations) - 1)
    boxes = [space.relation_boxes(name)[owners[slot]] for slot, name in enumerate(data.relations)]
    return {
        "entities": column(number[np.concatenate(owners)]),
        "slots": column(np.repeat(range(len(owners)), list(map(len, owners)))),
        "corners": column(np.concatenate(boxes)),
    }


def _texts(
    data: Hierarchy, entities: np.ndarray, shown: np.ndarray, asked: np.ndarray
) -> dict[str, Any]:
    """Of an entity that is neither shown nor asked about, the file has only the name."""
    named, is_defined = entities.tolist(), np.isin(entities, [*shown, *asked])
    has_text = np.array([any(texts) for texts in zip(data.labels, data.definitions, strict=True)])
    is_bare = ~has_text[entities] & (np.mean(list(map(bool, data.labels))) > 0.9)
    lemmas = wordnet.read_synonyms() if data.source.startswith(wordnet.PREFIX) else {}
    return {
        "names": [data.names[one] for one in named],
        "labels": [data.labels[one] for one in named],
        "definitions": [
            data.definitions[one] if is_told else ""
            for one, is_told in zip(named, is_defined, strict=True)
        ],
        "synonyms": [lemmas.get(data.names[one], data.synonyms[one]) for one in shown.tolist()],
        "otherIds": [data.alternative_ids[one] for one in shown.tolist()],
        "bare": np.flatnonzero(is_bare).tolist(),
    }


def _stated(space: BoxSpace, relation: str, number: np.ndarray) -> dict[str, Any]:
    edges = space.hierarchy.edges(relation)
    edges = edges[(number[edges] >= 0).all(axis=1)]
    scores = probabilities(space.scorer, space.hierarchy.fact_nodes(edges, relation))
    return {"pairs": column(number[edges]), "p": column(scores)}


def _errors(space: BoxSpace, relation: str, heads: np.ndarray) -> list[Any]:
    """Returns the facts that the model wrongly accepts, and those that it wrongly rejects."""
    worst = {kind: (as_edges([]), np.empty(0), 0) for kind in ("accepted", "rejected")}
    measure = AllPairs(space.scorer, space.hierarchy, relation, heads)
    for wrong in measure.wrong_pairs(space.thresholds[relation]):
        for kind, mine, sign in ("accepted", ~wrong.truth, -1), ("rejected", wrong.truth, 1):
            pairs, scores, count = worst[kind]
            scores = np.concatenate([scores, wrong.probability[mine]])
            kept = np.argsort(sign * scores, kind="stable")[:_MOST_ERRORS]
            pairs = np.concatenate([pairs, wrong.pairs[mine]])
            worst[kind] = pairs[kept], scores[kept], count + int(mine.sum())
    return [
        {"kind": kind, "relation": relation, "pairs": pairs, "p": scores.tolist(), "count": count}
        for kind, (pairs, scores, count) in worst.items()
    ]


def _packed(lists: Lists, boxed: np.ndarray, number: np.ndarray) -> dict[str, Any]:
    return {
        "kind": lists.kind,
        "relation": lists.relation,
        "starts": column(np.append(np.searchsorted(lists.owner, boxed), len(lists.owner))),
        "counts": column(lists.count[boxed]),
        "other": column(number[lists.other]),
        "p": column(lists.probability),
        "true": column(lists.is_true),
    }


_MOST_VALUES = 2**16


def column(array: np.ndarray) -> dict[str, Any]:
    """Packs floats, or whole numbers from 0. Floats that repeat become places in `values`."""
    flat = array.ravel()
    if flat.dtype.kind != "f":
        return _encoded(flat, np.min_scalar_type(int(flat.max(initial=0))))
    values = np.unique(flat)
    if len(values) > _MOST_VALUES:
        return _encoded(flat, np.dtype(np.float32))
    return column(np.searchsorted(values, flat)) | {"values": values.tolist()}


def _encoded(flat: np.ndarray, dtype: np.dtype) -> dict[str, Any]:
    raw = flat.astype(dtype.newbyteorder("<")).tobytes()
    return {"type": dtype.name, "base64": base64.b64encode(raw).decode()}
