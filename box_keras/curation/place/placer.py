"""`Placer`."""

import os
import warnings
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import networkx as nx
import numpy as np

from box_keras.core import checks
from box_keras.core.errors import DataWarning, InputError
from box_keras.curation.parents.evidence import NEW, Candidates
from box_keras.curation.parents.ranker import in_one_thread
from box_keras.curation.parents.structure import among
from box_keras.curation.parents.texts import Encoder, Progress
from box_keras.curation.place import batch
from box_keras.curation.place.habits import Habits
from box_keras.curation.place.site import Site, Visitor
from box_keras.space.base import Space
from box_keras.space.boxes import BoxSpace
from box_keras.text.encoder import TextEncoder
from box_keras.text.files import DEFAULT_ENCODER
from box_keras.text.terms import Term, spoken, words

_LEAST_PEER = 0.1  # the probability below which another new term is not proposed


class Position(NamedTuple):
    """A place for a term: under a parent, and perhaps over some of that parent's children.

    Attributes:
        parent: An entity's id, or that of another new term.
        probability: That it is the term's direct parent.
        children: If it is, the probability that each of its children belongs under the term, the
            likeliest first. For a new parent, these are the children of its likeliest old one.
        is_leaf: And the probability that none does.
    """

    parent: str
    probability: float
    children: dict[str, float]
    is_leaf: float


class _Offer(NamedTuple):
    """One term's possible parents among the entities, and their probabilities."""

    id: str
    visitor: Visitor
    habits: Habits
    found: Candidates
    chances: np.ndarray


class Placer:
    """Proposes parents for new terms, from their names and definitions.

    It learns from the hierarchy itself, by taking entities out and finding their places again,
    with the evidence and the ranker of `audit`.

    >>> facts = [("violin", "string instrument"), ("cello", "string instrument")]
    >>> facts += [("flute", "wind instrument"), ("oboe", "wind instrument")]
    >>> placer = Placer(fit(Hierarchy.from_edges(facts)))
    >>> (positions,) = placer.positions([("viola", "a string instrument that is bowed")])
    >>> positions[0].parent
    'string instrument'

    Args:
        space: A model of boxes.
        encoder: What `TextEncoder` takes, or any function from a list of texts to unit vectors.
        seed: Picks the entities to learn from, and the first weights.
        progress: Called with a stage's name, and its steps done and to do.
    """

    @in_one_thread
    def __init__(
        self,
        space: Space,
        encoder: str | os.PathLike[str] | Encoder = DEFAULT_ENCODER,
        seed: int = 0,
        *,
        progress: Progress | None = None,
    ) -> None:
        if not isinstance(space, BoxSpace):
            raise InputError(f"Placing needs a model of boxes. Received: {type(space).__name__}")
        self._hierarchy, self._seed = space.hierarchy, checks.whole("seed", seed, least=0)
        data, self._progress = self._hierarchy, progress or (lambda *_: None)
        if not len(data.edges()):
            raise InputError(f"The model has no {data.relations[0]} fact to learn from.")
        if not callable(encoder):
            encoder = TextEncoder(encoder, lambda *done: self._progress("texts", *done))
        self._encoder = encoder
        self._vectors: dict[str, np.ndarray] = {}
        self._site = Site(data, self._encode, seed)
        self._habits: dict[bool, Habits] = {}

    @in_one_thread
    def positions(
        self, terms: Iterable[str | tuple[str, ...]], limit: int | None = 5
    ) -> list[list[Position]]:
        """Returns each term's likeliest positions first: `limit` of them, or with `None` all.

        A parent may be another of the terms, though never so as to close a cycle.

        Args:
            terms: Each is a name, (name, definition) or (name, definition, id).
        """
        limit = None if limit is None else checks.whole("limit", limit)
        offers = list(self._offers(terms))
        peers = self._peers(offers) if len(offers) > 1 else [[]] * len(offers)
        positions = []
        for offer, new in zip(offers, peers, strict=True):
            chances = offer.chances * (1 - sum(one.probability for one in new))
            best = _likeliest(chances)[:limit]
            old = [self._position(offer, offer.found.entities[at], chances[at]) for at in best]
            positions.append(sorted(old + new, key=lambda one: -one.probability)[:limit])
        return positions

    def _position(self, offer: _Offer, parent: int, chance: float) -> Position:
        names, found = self._hierarchy.names, self._site.children(offer.visitor, parent)
        if len(found.entities) == 1:
            return Position(names[parent], float(chance), {}, 1.0)
        *moves, is_leaf = offer.habits.children(found).tolist()
        children = {names[found.entities[at]]: moves[at] for at in _likeliest(np.array(moves))}
        return Position(names[parent], float(chance), children, min(is_leaf, 1 - max(moves)))

    def _peers(self, offers: list[_Offer]) -> list[list[Position]]:
        """Of two facts that would close a cycle, the likelier stays."""
        newcomers = [
            batch.Newcomer(query.reading.term, len(named_by), found.entities, chances)
            for _, (query, named_by), _, found, chances in offers
        ]
        is_new = [one.visitor.query.entity == NEW for one in offers]
        names = [words(one.term.name) for one in newcomers]
        pairs = []
        for at, found in enumerate(batch.peers(newcomers, self._encode)):
            chances = offers[at].habits.peers(found)[:-1].tolist()
            for chance, peer in zip(chances, found.entities.tolist(), strict=False):
                if (
                    chance >= _LEAST_PEER
                    and is_new[at]
                    and is_new[peer]
                    and names[at] != names[peer]
                ):
                    pairs.append((chance, at, peer))
            self._progress("batch", at + 1, len(offers))
        graph = nx.empty_graph([one.id for one in offers], nx.DiGraph)
        peers: list[list[Position]] = [[] for _ in offers]
        for chance, at, peer in sorted(pairs, reverse=True):
            if not nx.has_path(graph, offers[peer].id, offers[at].id):
                graph.add_edge(offers[at].id, offers[peer].id)
                above = offers[peer].found.entities[offers[peer].chances.argmax()]
                position = self._position(offers[at], above, chance)
                peers[at].append(position._replace(parent=offers[peer].id))
        return peers

    def _offers(self, terms: Iterable[str | tuple[str, ...]]) -> Iterator[_Offer]:
        given = [_checked(term) for term in ([terms] if isinstance(terms, str) else terms)]
        if not given:
            return
        ids = [id or name for name, _, id in given]
        asked = [Term(spoken(name), definition) for name, definition, _ in given]
        visitors = self._site.visitors(asked, np.array([self._entity(id) for id in ids]))
        for done, (id, visitor) in enumerate(zip(ids, visitors, strict=True), 1):
            habits = self._habits_for(bool(visitor.query.reading.term.definition))
            found = self._site.parents(visitor)
            chances = habits.parents(found) * (1 - 1e-9)  # rounding must not take their sum past 1
            chances[among(found.entities, self._site.evidence.hidden(visitor.query.entity))] = 0
            self._progress("terms", done, len(ids))
            yield _Offer(id, visitor, habits, found._replace(columns={}), chances)

    def _entity(self, name: str) -> int:
        """If the term is an entity already, neither it nor a descendant can be its parent."""
        data = self._hierarchy
        if name not in data.index.own:
            return NEW
        entity = int(data.index.numbers([name])[0])
        if among(self._site.texts.live, self._site.evidence.hidden(entity)).all():
            raise InputError(f"{name!r} is the hierarchy's root, so no entity can be its parent.")
        warnings.warn(
            f"{name!r} is in the hierarchy already. If you mean something else, give it an id.",
            DataWarning,
            stacklevel=5,
        )
        return entity

    def _habits_for(self, is_defined: bool) -> Habits:
        """Terms with a definition and terms without are weighed differently."""
        if is_defined not in self._habits:
            self._habits[is_defined] = Habits(
                self._hierarchy, is_defined, self._encode, self._seed, self._progress
            )
        return self._habits[is_defined]

    def _encode(self, texts: Sequence[str]) -> np.ndarray:
        """Every rehearsal reads the same texts, so each is encoded once."""
        if new := [text for text in dict.fromkeys(texts) if text not in self._vectors]:
            self._vectors |= zip(new, np.asarray(self._encoder(new), np.float32), strict=True)
        return np.array([self._vectors[text] for text in texts])


def _likeliest(chances: np.ndarray) -> np.ndarray:
    return np.argsort(-chances, kind="stable")[: np.count_nonzero(chances)]


def _checked(term: str | tuple[str, ...]) -> list[str]:
    """Returns the name, the definition and the id."""
    parts = list(term) if isinstance(term, tuple | list) else [term]
    if not (
        0 < len(parts) <= 3 and all(isinstance(one, str) for one in parts) and parts[0].strip()
    ):
        raise InputError(f"A term is a name, or a (name, definition) pair. Received {term!r}.")
    return [one.strip() for one in [*parts, "", ""][:3]]
