"""The review queue: an audit's findings and the proposals for new terms, in one form."""

import hashlib
import itertools
import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from box_keras.core.errors import InputError
from box_keras.core.messages import quoted
from box_keras.curation.audit.findings import MIN_SCORE
from box_keras.curation.lists.decisions import Decision
from box_keras.curation.lists.ids import Ids
from box_keras.curation.lists.proposals import Proposal
from box_keras.data.paths import JOINER
from box_keras.graphs.hierarchy import Hierarchy

_MOST_FINDINGS = 200  # of each kind: as many as an audit keeps in its cache


class Audited(Protocol):
    """What `audit` returns."""

    @property
    def notes(self) -> Sequence[str]: ...
    def doubtful(self, limit: int) -> Sequence[Any]: ...
    def missing(self, *, limit: int) -> Sequence[Any]: ...


class Item(NamedTuple):
    """One question for a curator, by ids.

    Attributes:
        kind: `wrong`, `missing`, or `new` for a proposal, whose head may be an entity already.
        stated: The tail of the stated fact that is in doubt.
        offers: The tails that are proposed, the best first, each with its `score` and the
            `children` that would move.
    """

    kind: str
    head: str
    relation: str
    stated: str | None
    offers: list[dict[str, Any]]
    score: float
    why: str

    def ids(self) -> Iterator[str]:
        yield self.head
        if self.stated is not None:
            yield self.stated
        for offer in self.offers:
            yield from (offer["tail"], *offer["children"])


class Review:
    """The findings about the shown entities, all proposals, and what was decided earlier."""

    def __init__(
        self,
        data: Hierarchy,
        shown: np.ndarray,
        findings: Audited | None,
        proposals: Sequence[Proposal],
        earlier: Sequence[Decision],
    ) -> None:
        self._earlier = [one for one in earlier if one.is_accepted is not None]
        self._data, self._findings, self._ids = data, findings, Ids(data)
        self._needs_ids, self._is_named_by_path = self._ids.are_needed(), self._ids.are_paths()
        self._number = {name: at for at, name in enumerate(data.names)}
        found = [] if findings is None else list(_found(findings))
        if unknown := [name for item in found for name in item.ids() if name not in self._number]:
            raise InputError(
                f"A finding names {quoted(unknown[0])}, which this model lacks. Audit it anew."
            )
        heads = set(shown.tolist())
        self._items = [item for item in found if self._number[item.head] in heads]
        self._n_outside = len(found) - len(self._items)
        self._terms: list[dict[str, Any]] = []
        self._items += self._proposed(proposals)

    def entities(self) -> np.ndarray:
        """Returns the entities that the items name. A new term is none."""
        ids = {name for item in self._items for name in item.ids()}
        ids.update(name for term in self._terms for name in term["namesakes"])
        return np.array([self._number[name] for name in ids if name in self._number], dtype=int)

    def contents(self) -> dict[str, Any]:
        return {
            "digest": _digest(self._data),
            "audited": self._findings is not None,
            "minScore": MIN_SCORE,
            "notes": [] if self._findings is None else list(self._findings.notes),
            "outside": self._n_outside,
            "terms": self._terms,
            "needsIds": self._needs_ids,
            "isNamedByPath": self._is_named_by_path,
            "isPathList": self._data.format == "paths",
            "items": [item._asdict() for item in self._items],
            "earlier": [
                {"action": one.action, "head": one.head, "tail": one.tail}
                | {"relation": one.relation or self._data.relations[0]}
                | {"decision": "accepted" if one.is_accepted else "rejected"}
                for one in self._earlier
            ],
        }

    def _proposed(self, proposals: Sequence[Proposal]) -> Iterator[Item]:
        heads = {one.id: self._head(one, proposals) for one in proposals}
        # Where a term has a taken id, other rows mean the entity that has it.
        named = {id: head for id, head in heads.items() if id not in self._number}
        for one in proposals:
            offers = [
                _offer(named.get(parent, parent), score or 0, (named.get(x, x) for x in children))
                for _, parent, score, children, *_ in one.positions
            ]
            why = "Placed by its name" + " and definition" * bool(one.definition) + "."
            relation = self._data.relations[0]
            yield Item("new", heads[one.id], relation, None, offers, offers[0]["score"], why)

    def _head(self, term: Proposal, proposals: Sequence[Proposal]) -> str:
        """Returns the entity that a term is already, or else records it as new.

        A new term has a `name` that no entity has, and the `id` that it can keep or else `""`.
        Another id is to be `like` its parent's, as an ontology may import terms of other prefixes.
        """
        ids, clash = self._ids, self._ids.clash(term.label, term.id)
        id = term.label if clash else term.id
        if entity := ids.entity_of(term.label, id):
            return entity
        name = f"{term.label} ({term.id})" if ids.holders(term.id) else term.id
        if ids.holders(id) and self._is_named_by_path:
            path = term.positions[0].parent + JOINER + term.label
            id = name if ids.holders(path) else path
        elif ids.holders(id) or (id == term.label and self._needs_ids):
            id = ""
        namesakes = [one for one in ids.holders(term.label) if one in self._number]
        parents = (x.parent for one in itertools.chain([term], proposals) for x in one.positions)
        like = next((one for one in parents if one in self._number), self._data.names[0])
        self._terms.append(
            {"name": name, "label": term.label, "definition": term.definition}
            | {"id": id, "clash": clash, "namesakes": namesakes}
            | {"like": like, "highest": ids.highest_like(like) if self._needs_ids else None}
        )
        return name


def _found(findings: Audited) -> Iterator[Item]:
    for one in findings.doubtful(_MOST_FINDINGS):
        offers = [] if one.instead is None else [_offer(one.instead, one.score)]
        yield Item("wrong", one.head, one.relation, one.tail, offers, float(one.score), one.why)
    for one in findings.missing(limit=_MOST_FINDINGS):
        offers = [_offer(one.tail, one.score)]
        yield Item("missing", one.head, one.relation, None, offers, float(one.score), one.why)


def _offer(tail: str, score: float, children: Iterable[str] = ()) -> dict[str, Any]:
    return {"tail": tail, "score": float(score), "children": list(children)}


def _digest(data: Hierarchy) -> str:
    """The browser keeps decisions under this, so pages of the same facts share them."""
    digest = hashlib.sha256(json.dumps([data.names, data.relations]).encode())
    for name in data.relations:
        digest.update(data.edges(name).tobytes())
    return digest.hexdigest()
