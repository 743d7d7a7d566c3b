"""Everything that the page shows, as plain JSON values. The page computes no probability."""

import base64
from collections.abc import Iterable
from typing import Any

import numpy as np

import box_keras
from box_keras.graphs.edges import as_edges
from box_keras.graphs.hierarchy import Hierarchy
from box_keras.graphs.order import reached, top_down
from box_keras.graphs.revisions import has_facts
from box_keras.scoring.all_pairs import AllPairs
from box_keras.scoring.missing import likely_missing
from box_keras.space.boxes import BoxSpace
from box_keras.views.report.lists import Lists, all_lists

_MOST_WRONG, _MOST_MISSING = 500, 100  # for each relation
_LOCAL = "flags", "split_dir"  # a page is passed around, and these settings name folders


def shown_entities(data: Hierarchy, most: int, root: str | None) -> np.ndarray:
    """Returns the entities that get a page, in order. A root brings its ancestors along."""
    if root is None:
        return np.sort(top_down(data.edges(), data.n_entities, most))
    number = data.index.numbers([root])
    above = np.flatnonzero(reached(data.edges(), data.n_entities, number))
    return np.union1d(above, top_down(data.edges(), data.n_entities, most, int(number[0])))


def contents(space: BoxSpace, shown: np.ndarray, root: str | None) -> dict[str, Any]:
    """The shown entities are numbered from 0, and then those that are only mentioned."""
    data, scorer = space.hierarchy, space.scorer
    lists = list(all_lists(scorer, data, space.thresholds, shown))
    tables = [table for name in data.relations for table in _tables(space, name, shown)]
    mentioned = [some.other for some in lists] + [table["pairs"].ravel() for table in tables]
    entities = np.concatenate([shown, np.setdiff1d(np.concatenate(mentioned), shown)])
    number = np.full(data.n_entities, -1)
    number[entities] = np.arange(len(entities))
    stated = number[data.edges()[np.isin(data.edges(), shown).all(axis=1)]]
    boxes = np.stack([space.relation_boxes(name)[shown] for name in data.relations])
    return {
        "about": _about(space, len(shown), root),
        "names": [data.names[one] for one in entities],
        "labels": [data.labels[one] for one in entities],
        "definitions": [data.definitions[one] for one in shown],
        "edges": stated.ravel().tolist(),
        "idle": np.flatnonzero(~has_facts(data)[shown]).tolist(),
        "boxes": base64.b64encode(boxes.astype("<f4").tobytes()).decode(),
        "lists": [_packed(some, shown, number) for some in lists],
        "tables": [table | {"pairs": number[table["pairs"]].tolist()} for table in tables],
    }


def _about(space: BoxSpace, n_shown: int, root: str | None) -> dict[str, Any]:
    data = space.hierarchy
    relations = [
        {"name": name, "threshold": space.thresholds[name], "edges": len(data.edges(name))}
        | {"transitive": name in data.transitive}
        for name in data.relations
    ]
    return {
        "source": data.source,
        "entities": data.n_entities,
        "idle": int((~has_facts(data)).sum()),
        "shown": n_shown,
        "root": root,
        "dim": space.dim,
        "relations": relations,
        "settings": {name: value for name, value in space.settings.items() if name not in _LOCAL},
        "metrics": {"all_pairs": space.metrics.get("all_pairs") or space.evaluate()}
        | space.metrics,
        "version": box_keras.__version__,
    }


def _tables(space: BoxSpace, relation: str, heads: np.ndarray) -> list[Any]:
    """Returns the facts that are wrongly accepted, wrongly rejected, and likely missing."""
    worst = {kind: (as_edges([]), np.empty(0), 0) for kind in ("accepted", "rejected")}
    measure = AllPairs(space.scorer, space.hierarchy, relation, heads)
    for wrong in measure.wrong_pairs(space.thresholds[relation]):
        for kind, mine, sign in ("accepted", ~wrong.truth, -1), ("rejected", wrong.truth, 1):
            pairs, scores, count = worst[kind]
            scores = np.concatenate([scores, wrong.probability[mine]])
            kept = np.argsort(sign * scores, kind="stable")[:_MOST_WRONG]
            pairs = np.concatenate([pairs, wrong.pairs[mine]])
            worst[kind] = pairs[kept], scores[kept], count + int(mine.sum())
    pairs, scores = likely_missing(space.scorer, space.hierarchy, relation, heads, _MOST_MISSING)
    return [
        {"kind": kind, "relation": relation, "pairs": pairs, "p": _short(scores), "count": count}
        for kind, (pairs, scores, count) in (
            worst | {"missing": (pairs, scores, len(pairs))}
        ).items()
    ]


def _packed(lists: Lists, shown: np.ndarray, number: np.ndarray) -> dict[str, Any]:
    return {
        "kind": lists.kind,
        "relation": lists.relation,
        "starts": [*np.searchsorted(lists.owner, shown).tolist(), len(lists.owner)],
        "counts": lists.count[shown].tolist(),
        "other": number[lists.other].tolist(),
        "p": _short(lists.probability),
        "true": lists.is_true.astype(int).tolist(),
    }


def _short(probabilities: Iterable[float]) -> list[float]:
    """Keeps the six digits that `query` prints."""
    return [float(f"{one:.6g}") for one in probabilities]
